package features

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/route/api"
	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp"
	"github.com/packsearch/packsearch/serp/searchgov"
)

// A visit is a browser without JavaScript, or a program that reads JSON. It follows no redirect.
type visit struct {
	*world
	header   http.Header
	today    time.Time
	response *httptest.ResponseRecorder
	page     *html.Node
}

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		v := &visit{world: w, header: http.Header{}}
		s.Step(`^(\d+) numbered pages about (\w+)$`, func(n int, topic string) {
			var pages []packsearch.Page
			for i := range n {
				pages = append(pages, packsearch.Page{URL: urlOf(fmt.Sprintf("/n%04d", i+1)), Title: topic})
			}
			w.put(pages...)
		})
		s.Step(`^today is (\S+)$`, func(day string) { v.today = w.date(day).Add(12 * time.Hour) })
		s.Step(`^the backend is down$`, func() { w.backend = serve.New(w.bucket, nil) })
		s.Step(`^my request has the header (\S+): (.+)$`, v.header.Set)
		s.Step(`^I visit (\S+)$`, v.get)
		s.Step(`^I click "(.*)"$`, func(text string) { v.get(attributeOf(v.labelled("a", text), "href")) })
		s.Step(`^I tick "(.*)" and apply the filters$`, v.tick)
		s.Step(`^I submit "(.*)" in the search box$`, func(text string) { v.submit(v.all("form.box")[0], url.Values{"q": {text}}) })

		s.Step(`^the response is a (\d+)$`, func(status int) { require.Equal(w.T, status, v.response.Code) })
		s.Step(`^the response has the header (\S+): (.+)$`, func(name, value string) { require.Contains(w.T, v.response.Header().Get(name), value) })
		s.Step(`^the body is '(.*)'$`, func(body string) { require.Equal(w.T, body, v.response.Body.String()) })
		s.Step(`^the body (has|lacks) '(.*)'$`, func(has, text string) {
			require.Equal(w.T, has == "has", strings.Contains(v.response.Body.String(), text), v.response.Body.String())
		})
		s.Step(`^I am redirected to (\S+)$`, func(target string) { require.Equal(w.T, target, v.response.Header().Get("Location")) })
		s.Step(`^the JSON at (\S+) is (.+)$`, v.requireJSON)
		s.Step(`^the page says "(.*)"$`, func(text string) { require.Contains(w.T, wordsOf(v.page), text) })
		s.Step(`^the page has no (\S+)$`, func(selector string) { require.Empty(w.T, v.all(selector)) })
		s.Step(`^the page lists (.+?)( in that order)?$`, func(pages, ordered string) {
			if require.ElementsMatch(w.T, urlsOf(pages), v.listed()); ordered != "" {
				require.Equal(w.T, urlsOf(pages), v.listed())
			}
		})
	})
}

func (v *visit) get(target string) {
	backend := v.searcher()
	mux := http.NewServeMux()
	mux.Handle("/api/v1/", api.NewHandler(backend, nil))
	mux.Handle("/", searchgov.New(backend, serp.New(backend, nil), &searchgov.Options{Now: func() time.Time { return v.today }}))
	request := httptest.NewRequestWithContext(v.ctx, http.MethodGet, target, nil)
	request.Header, v.response = v.header, httptest.NewRecorder()
	mux.ServeHTTP(v.response, request)
	var err error
	v.page, err = html.Parse(strings.NewReader(v.response.Body.String()))
	require.NoError(v.T, err)
}

func attributeOf(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name && a.Val == "" && name == "checked" {
			return name
		} else if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func wordsOf(n *html.Node) string {
	var b strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			b.WriteString(inner.Data)
		}
	}
	return strings.Join(strings.Fields(b.String()), " ")
}

// within finds elements by "tag" or "tag.class".
func within(root *html.Node, selector string) (found []*html.Node) {
	tag, class, _ := strings.Cut(selector, ".")
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag && (class == "" || slices.Contains(strings.Fields(attributeOf(n, "class")), class)) {
			found = append(found, n)
		}
	}
	return found
}

func (v *visit) all(selector string) []*html.Node { return within(v.page, selector) }

func (v *visit) labelled(tag, text string) *html.Node {
	all := v.all(tag)
	i := slices.IndexFunc(all, func(n *html.Node) bool { return wordsOf(n) == text })
	require.GreaterOrEqual(v.T, i, 0, "there is no %s %q in: %s", tag, text, wordsOf(v.page))
	return all[i]
}

func (v *visit) listed() (urls []string) {
	require.Equal(v.T, http.StatusOK, v.response.Code)
	for _, results := range v.all("ol.results") {
		for _, title := range within(results, "h3") {
			urls = append(urls, attributeOf(title.FirstChild, "href"))
		}
	}
	return urls
}

func (v *visit) tick(label string) {
	box := v.labelled("label", label).FirstChild
	box.Attr = append(box.Attr, html.Attribute{Key: "checked"})
	v.submit(within(v.all("details")[0], "form")[0], url.Values{})
}

func (v *visit) submit(form *html.Node, values url.Values) {
	for _, input := range within(form, "input") {
		if attributeOf(input, "type") == "hidden" || attributeOf(input, "checked") != "" {
			values.Add(attributeOf(input, "name"), attributeOf(input, "value"))
		}
	}
	v.get(attributeOf(form, "action") + "?" + values.Encode())
}

// requireJSON follows a path such as web.results.*.url, in which "#" is an array's length. "." is the whole.
func (v *visit) requireJSON(path, want string) {
	var value any
	require.NoError(v.T, json.Unmarshal(v.response.Body.Bytes(), &value), v.response.Body.String())
	got, err := json.Marshal(valueAt(value, strings.FieldsFunc(path, func(r rune) bool { return r == '.' })))
	require.NoError(v.T, err)
	require.JSONEq(v.T, want, string(got), v.response.Body.String())
}

func valueAt(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	object, _ := value.(map[string]any)
	if inner, ok := object[path[0]]; ok {
		return valueAt(inner, path[1:])
	}
	array, isArray := value.([]any)
	switch i, err := strconv.Atoi(path[0]); {
	case isArray && path[0] == "#":
		return len(array)
	case isArray && path[0] == "*":
		each := []any{}
		for _, element := range array {
			each = append(each, valueAt(element, path[1:]))
		}
		return each
	case err == nil && i < len(array):
		return valueAt(array[i], path[1:])
	}
	return "absent"
}
