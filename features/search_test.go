package features

import (
	"cmp"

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
		s.Step(`^I am told "(.*)"$`, func(message string) { require.ErrorContains(w.T, w.err, message) })
	})
}

// searcher returns the scenario's backend, or else packs the bucket and serves it.
func (w *world) searcher() api.Backend {
	if w.backend != nil {
		return w.backend
	}
	w.packAll()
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

func (w *world) first() packsearch.Result {
	require.NotEmpty(w.T, w.urls())
	return w.answer.Results[0]
}
