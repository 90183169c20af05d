package serp

import (
	"bytes"
	"context"
	"fmt"
	"html/template"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

// canned is a backend that the page has no reason to trust.
type canned struct {
	answer packsearch.Results
	site   packsearch.Site
	err    error
}

func (c *canned) Search(context.Context, packsearch.Query) (packsearch.Results, error) {
	return c.answer, c.err
}
func (c *canned) Suggest(context.Context, string, string) ([]string, error) { return nil, c.err }
func (c *canned) Sites(context.Context) ([]packsearch.Site, error)          { return nil, c.err }
func (c *canned) Site(context.Context, string) (packsearch.Site, error)     { return c.site, c.err }

func typical() *canned {
	c := &canned{site: packsearch.Site{Name: "example.gov"}, answer: packsearch.Results{Total: 1234, Counts: map[string][]packsearch.FacetValue{}}}
	for i := range 10 {
		c.answer.Results = append(c.answer.Results, packsearch.Result{
			URL: fmt.Sprint("https://www.example.gov/travel/ferries/schedule-", i), Title: fmt.Sprint("Ferry schedule for route ", i), Type: "html",
			Snippet: fmt.Sprintf("Ferry %d leaves the harbor %x times a day, and takes cars, bicycles and dogs. Tickets are sold at the dock, on board and "+
				"by phone, and you can have a refund until the day before you travel", i, i*7919),
			TitleHighlights: []packsearch.Range{{Start: 0, End: 5}}, SnippetHighlights: []packsearch.Range{{Start: 0, End: 5}}, Changed: time.Unix(1e9, 0),
		})
		for _, kind := range []string{"host", "tags"} {
			c.answer.Counts[kind] = append(c.answer.Counts[kind], packsearch.FacetValue{ID: fmt.Sprint(kind, i), Count: 100})
		}
	}
	return c
}

const search = "/search?site=example.gov&q=ferry"

func get(handler http.Handler, target string, encoding ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, target, nil)
	r.Header["Accept-Encoding"] = encoding
	handler.ServeHTTP(w, r)
	return w
}

func TestScriptURLsNeverRender(t *testing.T) {
	for _, bad := range []string{"javascript:alert(1)", " JaVaScRiPt:alert(1)", "java\tscript:alert(1)", "javascript://a.gov/%0Aalert(1)", "data:text/html,alert(1)", "//alert(1)"} {
		links := []packsearch.Link{{Title: "Link", URL: bad}}
		w := get(New(&canned{
			site: packsearch.Site{Home: bad, Logo: bad, HeaderLinks: links, FooterLinks: links, Colors: map[string]string{"primary": "red}</style>alert(1)"}},
			answer: packsearch.Results{Total: 1, Redirect: bad, BestBets: links, Results: []packsearch.Result{
				{URL: bad, Title: "Shown without a link", SectionURL: bad, Section: "Part", Image: bad},
			}},
		}, nil), search)
		require.Equal(t, http.StatusOK, w.Code)
		assert.Contains(t, w.Body.String(), "<h3>Shown without a link</h3>")
		assert.NotRegexp(t, "alert|Zgotmpl", w.Body.String())
	}
}

func TestHighlights(t *testing.T) {
	ranges := []packsearch.Range{{Start: -1, End: 1}, {Start: 0, End: 1}, {Start: 0, End: 2}, {Start: 2, End: 3}, {Start: 4, End: 7}, {Start: 7, End: 99}}
	assert.Equal(t, template.HTML("<mark>a</mark> é<mark>&lt;b&gt;</mark>!"), marked("a é<b>!", ranges))
}

func TestReadableURLs(t *testing.T) {
	assert.Equal(t, "a.gov/guía de año", readable("a.gov/gu%C3%ADa%20de%20a%C3%B1o"))
	for _, kept := range []string{"a.gov/%E2%80%AEfdp.exe", "a.gov/%FF", "a.gov/100%", "a.gov/%0A"} {
		assert.Equal(t, kept, readable(kept))
	}
}

func TestSlots(t *testing.T) {
	for last := 1; last < 20; last++ {
		for current := 1; current <= last; current++ {
			got := slots(current, last)
			require.Len(t, got, min(last, 7))
			require.Subset(t, got, []int{1, max(current-1, 1), current, min(current+1, last), last})
			for i := 1; i < len(got); i++ {
				require.True(t, got[i] == 0 && got[i+1] > got[i-1]+2 || got[i-1] == 0 || got[i] == got[i-1]+1, got)
			}
		}
	}
}

func TestLanguagesHaveTheSameMessages(t *testing.T) {
	require.NotEmpty(t, catalog["en"])
	require.Equal(t, slices.Sorted(maps.Keys(catalog["en"])), slices.Sorted(maps.Keys(catalog["es"])))
	for name, english := range catalog["en"] {
		assert.Equal(t, strings.Count(english, "%"), strings.Count(catalog["es"][name], "%"), name)
	}
}

func TestUnderAPrefix(t *testing.T) {
	backend := typical()
	backend.site.Logo = "data:image/svg+xml;base64,PHN2Zy8+"
	handler := New(backend, &Options{Prefix: "/help/", Site: "example.gov"})
	links := regexp.MustCompile(`(?:href|src|action|data-suggest)="(/[^"]*)"`).FindAllStringSubmatch(get(handler, "/help/search?q=ferry").Body.String(), -1)
	require.Greater(t, len(links), 10)
	for _, link := range links {
		assert.Equal(t, http.StatusOK, get(handler, strings.ReplaceAll(link[1], "&amp;", "&")).Code, link[1])
	}
	logo := get(handler, "/help/search/logo?site=example.gov")
	assert.Equal(t, "<svg/>", logo.Body.String())
	assert.Contains(t, logo.Header().Get("Content-Security-Policy"), "sandbox")
}

func TestWeight(t *testing.T) {
	handler, total := New(typical(), nil), 0
	for _, target := range []string{search, "/search/page.css", "/search/typeahead.js"} {
		w := get(handler, target, "gzip")
		require.Equal(t, "gzip", w.Header().Get("Content-Encoding"))
		total += w.Body.Len()
	}
	assert.Less(t, total, 30_000)
}

func TestQueriesAreNotLogged(t *testing.T) {
	var log bytes.Buffer
	w := get(New(&canned{err: io.ErrUnexpectedEOF}, &Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}), search)
	assert.Equal(t, http.StatusInternalServerError, w.Code)
	assert.NotContains(t, w.Body.String(), "EOF")
	assert.Contains(t, log.String(), "EOF")
	assert.NotContains(t, log.String(), "ferry")
}

func TestALookIsSoonReplacedAndOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := typical()
		handler := New(backend, nil)
		get(handler, search)
		backend.site.Title = "Harbor Office"
		time.Sleep(lookLifetime)
		assert.Contains(t, get(handler, search).Body.String(), "Harbor Office")
		backend.err = packsearch.ErrUnavailable
		time.Sleep(lookLifetime)
		w := get(handler, search)
		assert.Equal(t, http.StatusServiceUnavailable, w.Code)
		assert.Contains(t, w.Body.String(), "Harbor Office")
	})
}

func BenchmarkPage(b *testing.B) {
	handler := New(typical(), nil)
	for _, encoding := range []string{"identity", "gzip"} {
		b.Run(encoding, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				get(handler, search, encoding)
			}
		})
	}
}
