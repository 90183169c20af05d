package ingest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A web answers a crawl in memory, so that no test of it opens a connection.
type web struct {
	*memory
	// files and handlers go by URL, without the site. The handler "*" answers what nothing else does.
	files    map[string]string
	handlers map[string]http.HandlerFunc

	mu       sync.Mutex
	asked    []string
	times    []time.Time
	statuses map[int]int
}

func crawlTest(t *testing.T, files map[string]string, test func(*testing.T, *web)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, &web{memory: newMemory(), files: files, handlers: map[string]http.HandlerFunc{"*": http.NotFound}})
	})
}

func (w *web) RoundTrip(r *http.Request) (*http.Response, error) {
	url, out := strings.TrimPrefix(r.URL.String(), site), httptest.NewRecorder()
	w.mu.Lock()
	w.asked, w.times = append(w.asked, url), append(w.times, time.Now())
	w.mu.Unlock()
	if body, ok := w.files[url]; w.handlers[url] != nil {
		w.handlers[url](out, r)
	} else if ok {
		out.Header().Set("Content-Type", "text/html")
		out.Header().Set("ETag", fmt.Sprintf(`"%d"`, hashOf(body)))
		http.ServeContent(out, r, "", time.Time{}, strings.NewReader(body))
	} else {
		w.handlers["*"](out, r)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.statuses[out.Code]++; r.Context().Err() != nil {
		return nil, r.Context().Err()
	}
	return out.Result(), nil
}

func (w *web) crawl(ctx context.Context, options Options) (string, error) {
	w.asked, w.times, w.statuses = nil, nil, map[int]int{}
	summary, err := w.add(ctx, options, crawlThrough(func() http.RoundTripper { return w }, []string{site}))
	return summary.String(), err
}

func (w *web) mustCrawl(t *testing.T, options Options) string {
	t.Helper()
	summary, err := w.crawl(t.Context(), options)
	require.NoError(t, err, w.notices)
	return summary
}

func links(urls ...string) (markup string) {
	for _, url := range urls {
		markup += `<a href="` + url + `">` + url + `</a>`
	}
	return markup
}

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, "text")
	}
}

// lettered is a home page that links to /a, /b and so on, with a menu on every page.
func lettered(letters string) map[string]string {
	const menu = `<div><a href="/">Home</a></div>`
	files := map[string]string{"/": menu + "<p>Welcome<p>"}
	for _, letter := range strings.Split(letters, "") {
		files["/"], files["/"+letter] = files["/"]+links(letter), menu+"<p>Page "+letter
	}
	return files
}

func TestCrawlStaysWithinItsBounds(t *testing.T) {
	crawlTest(t, map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private\nSitemap: /index.xml\nSitemap: https://other.gov/map.xml",
		"/index.xml":  `<sitemapindex><sitemap><loc>/map.gz</loc></sitemap><sitemap><loc>/index.xml</loc></sitemap><sitemap><loc>/map.txt</loc></sitemap></sitemapindex>`,
		"/map.gz": gzipped(`<urlset><url><loc> https://example.gov/listed </loc><lastmod>2024-03-19</lastmod><image:loc>/photo</image:loc></url>
			<url><loc>https://other.gov/</loc></url></urlset>`),
		"/map.txt": "https://example.gov/plain\r\n",
		"/": links("a?utm_source=x#top", "http://example.gov/a", "/index.html", "/private", "/hub", "/closed", "/away", "/moved", "/a.png",
			"mailto:a@example.gov", "https://sub.example.gov/", "https://notexample.gov/", "https://example.gov:8443/") + `<a rel=nofollow href=/no>no</a>`,
		"/index.html": "home", "/a": "a", "/listed": "listed", "/plain": "plain", "/dir/deep": "deep", "/new": "new", "https://sub.example.gov/": "sub",
		"/hub":    `<base href=/dir/><meta name=robots content=noindex>` + links("deep"),
		"/closed": `<meta name=robots content=nofollow>` + links("/no"),
	}, func(t *testing.T, w *web) {
		w.handlers["/away"], w.handlers["/moved"] = status(302, "Location", "https://other.gov/"), status(301, "Location", "new")
		w.mustCrawl(t, Options{})
		assert.Equal(t, "/ /a /closed /dir/deep /listed /new /plain", w.paths())
		assert.ElementsMatch(t, strings.Fields(`/robots.txt /index.xml /map.gz /map.txt /sitemap.xml
			/ /listed /plain /a /index.html /hub /closed /away /moved /new /dir/deep`), w.asked)
		assert.Equal(t, 2024, w.pages[site+"/listed"].Changed.Year())

		assert.Contains(t, w.mustCrawl(t, Options{Subdomains: true}), "1 added, 0 changed, 7 unchanged")
		assert.Contains(t, w.asked, "https://sub.example.gov/robots.txt")
		assert.NotRegexp(t, "other|notexample|8443", strings.Join(w.asked, " "))
	})
}

func TestRecrawl(t *testing.T) {
	crawlTest(t, lettered("abcdefghijkl"), func(t *testing.T, w *web) {
		w.mustCrawl(t, Options{})
		assert.Equal(t, "Page a", w.pages[site+"/a"].Content)
		assert.Equal(t, "0 added, 0 changed, 13 unchanged, 0 removed, 0 skipped", w.mustCrawl(t, Options{}))
		assert.Equal(t, 13, w.statuses[http.StatusNotModified])

		w.files["/a"], w.files["/new"] = w.files["/a"]+" "+links("new"), "new"
		w.files["/"] = "Nothing links to the others now."
		w.handlers["/b"], w.handlers["/c"], w.handlers["/d"] = status(404), status(410), status(301, "Location", "/a")
		w.handlers["/e"], w.files["/f"] = status(200, "X-Robots-Tag", "otherbot: nofollow, packsearch: noindex"), "<meta name=robots content=noindex>"
		w.handlers["/g"], w.handlers["/h"] = status(500), status(403)
		summary, err := w.crawl(t.Context(), Options{})
		require.ErrorIs(t, err, ErrFaults)
		assert.Equal(t, "1 added, 2 changed, 4 unchanged, 5 removed, 7 skipped (1 faulty, 1 forbidden, 2 noindex, 2 not found, 1 redirect)", summary)
		assert.Equal(t, "/ /a /g /h /i /j /k /l /new", w.paths())
		assert.Equal(t, "Page a new", w.pages[site+"/a"].Content)
	})
}

func TestARecrawlWithoutValidatorsRewritesNothing(t *testing.T) {
	crawlTest(t, nil, func(t *testing.T, w *web) {
		w.handlers["*"] = func(out http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(out, lettered("abcd")[r.URL.Path])
		}
		w.mustCrawl(t, Options{})
		assert.Contains(t, w.mustCrawl(t, Options{}), "5 unchanged")
		assert.Zero(t, w.writes)
	})
}

func TestABrokenSiteIsNotEmptied(t *testing.T) {
	for message, handlers := range map[string]map[string]http.HandlerFunc{
		"found no page: the server answered 404": {},
		"robots.txt cannot be read":              {"/robots.txt": status(503)},
		"a pause of 1h0m0s":                      {"/": status(429, "Retry-After", "3600")},
		"redirects to https://www.example.gov/,": {"*": status(301, "Location", "https://www.example.gov/")},
		"would remove 8 of its 9 pages":          {"*": status(302, "Location", "/"), "/": status(200)},
		"found no page: robots.txt disallows it": {"/robots.txt": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "User-agent: *\nDisallow: /") }},
		"none that it leads to may be indexed":   {"*": status(200, "X-Robots-Tag", "none")},
	} {
		crawlTest(t, lettered("abcdefgh"), func(t *testing.T, w *web) {
			w.mustCrawl(t, Options{})
			w.files = nil
			for url, handler := range handlers {
				w.handlers[url] = handler
			}
			_, err := w.crawl(t.Context(), Options{})
			require.Error(t, err, message)
			assert.Contains(t, w.said()+err.Error(), message)
			assert.Len(t, w.pages, 9, message)
		})
	}
}

func TestCrawlIsPolite(t *testing.T) {
	for robots, gap := range map[string]time.Duration{"": 500 * time.Millisecond, "User-agent: *\nCrawl-delay: 2.5": 2500 * time.Millisecond} {
		crawlTest(t, lettered("abcdef"), func(t *testing.T, w *web) {
			w.files["/robots.txt"] = robots
			var refused time.Time
			w.handlers["/c"] = func(out http.ResponseWriter, r *http.Request) {
				if assert.Contains(t, r.UserAgent(), "packsearch"); refused.IsZero() {
					refused = time.Now()
					status(429, "Retry-After", "60")(out, r)
				} else {
					status(200)(out, r)
				}
			}
			assert.Contains(t, w.mustCrawl(t, Options{}), "7 added")
			for i, at := range w.times[1:] {
				if w.times[i].Equal(refused) {
					assert.Equal(t, time.Minute, at.Sub(refused))
				} else {
					assert.Equal(t, gap, at.Sub(w.times[i]))
				}
			}
		})
	}
}

func TestABadAnswerCostsOnePage(t *testing.T) {
	crawlTest(t, lettered("abcd"), func(t *testing.T, w *web) {
		w.handlers["/a"] = func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
		w.handlers["/b"] = status(200, "Content-Length", "99999999")
		w.handlers["/c"], w.handlers["/loop"] = status(302, "Location", "/loop"), status(302, "Location", "/c")
		_, err := w.crawl(t.Context(), Options{})
		require.ErrorIs(t, err, ErrFaults)
		assert.Equal(t, "/ /d", w.paths())
		assert.Regexp(t, "/a: the server stalled.*\n.*/b: the page is larger.*\n.*/loop: it redirects in a loop", w.said())
	})
}

func TestTrapsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		page func(r *http.Request) string
		most int
	}{
		"relative links": {func(*http.Request) string { return links("a/", "b/", "c/") }, 10},
		"growing paths":  {func(r *http.Request) string { return r.URL.Path + links("a/") }, 10},
		"re-escaping": {func(r *http.Request) string {
			return links("/?to=" + strings.ReplaceAll(cmp.Or(strings.TrimPrefix(r.URL.RawQuery, "to="), "%2F"), "%", "%25"))
		}, 10},
		"a calendar": {func(r *http.Request) string {
			n, _ := strconv.Atoi(r.FormValue("month"))
			return links(fmt.Sprint("?month=", n+1), fmt.Sprint("?month=", n-1))
		}, 110},
		"filters":   {func(r *http.Request) string { return links("?f="+r.FormValue("f")+"a", "?f="+r.FormValue("f")+"b") }, maxSeries + 10},
		"redirects": {func(r *http.Request) string { return `<meta http-equiv=refresh content="0;` + r.URL.Path + `x">` }, 60},
	} {
		crawlTest(t, map[string]string{"/robots.txt": "", "/sitemap.xml": ""}, func(t *testing.T, w *web) {
			w.handlers["*"] = func(out http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(out, "<html>"+c.page(r)) }
			for range 2 {
				_, _ = w.crawl(t.Context(), Options{})
				assert.Greater(t, len(w.asked), 3, name)
				assert.LessOrEqual(t, len(w.asked), c.most, name)
			}
		})
	}
}

func TestOnePageUnderSeveralURLs(t *testing.T) {
	crawlTest(t, map[string]string{
		"/": links("/a/", "/a", "/a.html", "/a?print=1", "/b?x=1", "/c", "/twin"), "/a": "a", "/a/": "a", "/a.html": "a", "/a?print=1": "a", "/twin": "a",
		"/b?x=1": "<link rel=canonical href=/b>copy", "/b": "b", "/c": "<link rel=canonical href=/missing>c",
	}, func(t *testing.T, w *web) {
		for range 2 {
			w.mustCrawl(t, Options{})
			assert.Equal(t, "/ /a /b /c /twin", w.paths())
		}
	})
}

func TestAShortCrawlIsCompletedByTheNext(t *testing.T) {
	files := lettered("abcdefghijkl")
	files["/l"], files["/deep"] = files["/l"]+links("deep"), "deep"
	for _, options := range []Options{{}, {MaxPages: 2}, {MaxDepth: 1}} {
		crawlTest(t, files, func(t *testing.T, w *web) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			if options.MaxPages+options.MaxDepth == 0 {
				time.AfterFunc(3200*time.Millisecond, cancel)
			}
			_, _ = w.crawl(ctx, options)
			assert.Contains(t, w.pages, site+"/")
			assert.NotContains(t, w.pages, site+"/deep")
			w.mustCrawl(t, Options{})
			assert.Len(t, w.pages, 14)
			assert.Equal(t, "Page a", w.pages[site+"/a"].Content)
		})
	}
}
