package features

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/route/api"
	"github.com/packsearch/packsearch/route/serve"
)

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		s.Step(`^I search (?:(\S+) )?for "(.*)"$`, w.search)
		s.Step(`^the results are (.+)$`, func(pages string) { require.Equal(w.T, urlsOf(pages), w.urls()) })
		s.Step(`^I find (.+)$`, func(pages string) { require.ElementsMatch(w.T, urlsOf(pages), w.urls()) })
		s.Step(`^the first result is (\S+)$`, func(page string) { require.Equal(w.T, urlOf(page), w.first().URL) })
		s.Step(`^the total is (\d+)$`, func(total int) {
			require.NoError(w.T, w.err)
			require.Equal(w.T, total, w.answer.Total)
		})
		s.Step(`^I want (\d+) results after the first (\d+)$`, func(limit, offset int) { w.query.Limit, w.query.Offset = limit, offset })
		s.Step(`^I want explanations$`, func() { w.query.Explain = true })
		s.Step(`^I insist on my spelling$`, func() { w.query.Verbatim = true })
		s.Step(`^the snippet is "(.*)"$`, func(want string) { require.Equal(w.T, want, bracketed(w.first())) })
		s.Step(`^it links to (\S+)$`, func(page string) { require.Equal(w.T, urlOf(page), w.first().SectionURL) })
		s.Step(`^the score is made of (.+)$`, func(parts string) {
			require.Equal(w.T, list(parts), slices.Sorted(maps.Keys(w.first().Explanation)))
		})
		s.Step(`^the answer has no notice$`, func() { require.Empty(w.T, w.answer.Corrected+w.answer.DidYouMean+w.answer.Relaxed) })
		s.Step(`^the answer says that it (corrected to|offers|relaxed) "(.*)"$`, func(notice, want string) {
			notices := map[string]string{"corrected to": w.answer.Corrected, "offers": w.answer.DidYouMean, "relaxed": w.answer.Relaxed}
			require.Equal(w.T, want, notices[notice])
		})
		var suggestions []string
		s.Step(`^I type "([^"]*)"(?: on (\S+))?$`, func(prefix, site string) {
			suggestions, w.err = w.searcher().Suggest(w.ctx, cmp.Or(site, defaultSite), prefix)
		})
		s.Step(`^I am suggested "(.*)"$`, func(want string) {
			require.NoError(w.T, w.err)
			require.Equal(w.T, want, strings.Join(suggestions, ", "))
		})
		s.Step(`^I am told "(.*)"$`, func(message string) { require.ErrorContains(w.T, w.err, message) })
	})
}

// searcher returns the scenario's backend, or else packs the bucket and serves it.
func (w *world) searcher() api.Backend {
	if w.backend != nil {
		return w.backend
	}
	w.packAll()
	return w.serve()
}

func (w *world) serve() *serve.Server {
	server := serve.New(w.bucket, &serve.Options{Dir: w.dir()})
	w.cleanup(func() { assert.NoError(w.T, server.Close()) })
	require.NoError(w.T, server.Sync(w.ctx))
	return server
}

// search sends the query that earlier steps have set up.
func (w *world) search(site, text string) {
	w.query.Site, w.query.Text = cmp.Or(site, defaultSite), text
	w.answer, w.err = w.searcher().Search(w.ctx, w.query)
}

// urlsOf reads "/a, /b" or "nothing".
func urlsOf(pages string) (urls []string) {
	if pages != "nothing" {
		for _, page := range list(pages) {
			urls = append(urls, urlOf(page))
		}
	}
	return urls
}

func (w *world) urls() (urls []string) {
	require.NoError(w.T, w.err)
	for _, result := range w.answer.Results {
		urls = append(urls, result.URL)
	}
	return urls
}

// bracketed returns a snippet with brackets around its highlights.
func bracketed(result packsearch.Result) string {
	s := result.Snippet
	for _, r := range slices.Backward(result.SnippetHighlights) {
		s = s[:r.Start] + "[" + s[r.Start:r.End] + "]" + s[r.End:]
	}
	return s
}

func (w *world) first() packsearch.Result {
	require.NotEmpty(w.T, w.urls())
	return w.answer.Results[0]
}
