package features

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/facet/explore"
)

const facetSet = "networks"

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		var answer packsearch.FacetResults
		look := func(q packsearch.FacetQuery) {
			q.Name = facetSet
			answer, w.err = w.searcher().Facet(w.ctx, q)
		}
		s.Step(`^a facet set with the flags "(.*)":$`, w.publishFacets)
		s.Step(`^I try to build a facet set with the flags "(.*)":$`, func(flags string, table *godog.DocString) {
			w.err = w.publishFacets(flags, table)
		})
		s.Step(`^I look for a (\w+) with "(.*)"$`, func(kind, filter string) {
			look(packsearch.FacetQuery{Kind: kind, Filter: filterOfPairs(filter)})
		})
		s.Step(`^I look for a (\w+) named "(.*)"$`, func(kind, text string) { look(packsearch.FacetQuery{Kind: kind, Text: text}) })
		s.Step(`^I look for (\d+) values of (\w+) after the first (\d+)$`, func(limit int, kind string, offset int) {
			look(packsearch.FacetQuery{Kind: kind, Limit: limit, Offset: offset})
		})
		s.Step(`^I am offered (.+)$`, func(values string) { w.requireValues(values, answer.Values) })
		s.Step(`^there are (\d+) values in all$`, func(total int) { require.Equal(w.T, total, answer.Total) })

		s.Step(`^I keep only the pages with "(.*)"$`, func(filter string) { w.query.Filter = filterOfPairs(filter) })
		s.Step(`^I search within the pages with "(.*)"$`, func(filter string) { w.query.Within = filterOfPairs(filter) })
		s.Step(`^I count the pages by (.+)$`, func(kinds string) { w.query.Count = list(kinds) })
		s.Step(`^I want the newest pages first$`, func() { w.query.ByDate = true })
		s.Step(`^the counts by (\S+) are (.+)$`, func(kind, values string) { w.requireValues(values, w.answer.Counts[kind]) })

		e := &explorer{world: w}
		s.Step(`^I open the explorer$`, func() { e.open("") })
		s.Step(`^I type "(.*)" in the explorer's (\w+) picker$`, e.submit)
		s.Step(`^I follow the explorer's link "(.*)"$`, e.follow)
		s.Step(`^the explorer's (\w+) picker lists "(.*)"$`, e.requireList)
	})
}

func (w *world) publishFacets(flags string, table *godog.DocString) error {
	values := url.Values{}
	for pair := range slices.Chunk(strings.Fields(flags), 2) {
		values.Add(pair[0], pair[1])
	}
	schema, err := facet.ParseSchema(values["--kind"], values["--parent"], nil, values.Get("--weight"))
	require.NoError(w.T, err)
	set, err := facet.Read(w.ctx, strings.NewReader(table.Content), schema)
	if err == nil {
		_, err = set.Publish(w.ctx, w.bucket, facetSet)
	}
	return err
}

// filterOfPairs reads "type:pdf, tags:boats".
func filterOfPairs(pairs string) packsearch.Filter {
	filter := packsearch.Filter{}
	for _, pair := range list(pairs) {
		kind, value, _ := strings.Cut(pair, ":")
		filter[kind] = append(filter[kind], value)
	}
	return filter
}

// requireValues compares values with "nyc 70, lon 27" or "nothing".
func (w *world) requireValues(want string, values []packsearch.FacetValue) {
	require.NoError(w.T, w.err)
	var got []string
	for _, value := range values {
		got = append(got, fmt.Sprint(value.ID, " ", value.Count))
	}
	require.Equal(w.T, want, cmp.Or(strings.Join(got, ", "), "nothing"))
}

// An explorer uses the page of a facet set as a browser without JavaScript does.
type explorer struct {
	*world
	page *html.Node
}

func (e *explorer) open(link string) {
	link, _, _ = strings.Cut(link, "#")
	response := httptest.NewRecorder()
	explore.New(e.searcher(), nil).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/facets/"+facetSet+link, nil))
	require.Equal(e.T, http.StatusOK, response.Code)
	e.page, e.err = html.Parse(response.Body)
	require.NoError(e.T, e.err)
}

// An element is what the explorer's steps need of one.
type element struct {
	*html.Node
	text       string
	attributes map[string]string
}

func (e *explorer) elements(within *html.Node, tag string) (found []element) {
	for n := range within.Descendants() {
		if n.Type != html.ElementNode || n.Data != tag {
			continue
		}
		text, attributes := "", map[string]string{}
		for inner := range n.Descendants() {
			if inner.Type == html.TextNode {
				text += inner.Data
			}
		}
		for _, a := range n.Attr {
			attributes[a.Key] = a.Val
		}
		found = append(found, element{n, strings.Join(strings.Fields(text), " "), attributes})
	}
	return found
}

func (e *explorer) labelled(tag, text string) element {
	all := e.elements(e.page, tag)
	i := slices.IndexFunc(all, func(found element) bool { return found.text == text })
	require.GreaterOrEqual(e.T, i, 0, "there is no %s %q", tag, text)
	return all[i]
}

func (e *explorer) follow(text string) { e.open(e.labelled("a", text).attributes["href"]) }

func (e *explorer) submit(text, kind string) {
	form := url.Values{}
	for _, input := range e.elements(e.labelled("h2", kind).Parent, "input") {
		if input.attributes["type"] == "search" {
			input.attributes["value"] = text
		}
		form.Add(input.attributes["name"], input.attributes["value"])
	}
	e.open("?" + form.Encode())
}

func (e *explorer) requireList(kind, want string) {
	var got []string
	for _, item := range e.elements(e.labelled("h2", kind).Parent, "li") {
		got = append(got, item.text)
	}
	require.Equal(e.T, list(want), got)
}
