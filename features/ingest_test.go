package features

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing/fstest"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/ingest"
)

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		var base string
		var summary ingest.Summary
		files := fstest.MapFS{}
		s.Step(`^a web site with these files:$`, func(table *godog.Table) {
			for _, row := range rows(table) {
				files[row["path"]] = &fstest.MapFile{Data: []byte(row["body"])}
			}
			server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				http.ServeFileFS(out, r, files, cmp.Or(r.URL.Path[1:], "index.html"))
			}))
			base = server.URL
			w.cleanup(server.Close)
		})
		s.Step(`^the web site loses (.+)$`, func(paths string) {
			for _, path := range list(paths) {
				delete(files, path)
			}
		})
		s.Step(`^I crawl the web site$`, func() {
			summary, w.err = ingest.Add(w.ctx, pack.New(w.bucket, nil), nil, ingest.Crawl(base))
		})
		s.Step(`^I (read|prune) the folder of the web site$`, func(verb string) {
			options := &ingest.Options{BaseURL: base, Prune: verb == "prune"}
			summary, w.err = ingest.Add(w.ctx, pack.New(w.bucket, nil), options, ingest.Folder("site", files))
		})
		s.Step(`^the run reports "(.*)"$`, func(counts string) {
			require.NoError(w.T, w.err)
			require.Contains(w.T, summary.String(), counts)
		})
		s.Step(`^on the web site, "(.*)" leads only to (\S+)$`, func(query, link string) {
			if w.search(strings.TrimPrefix(base, "http://"), query); link == "nothing" {
				require.Empty(w.T, w.urls())
				return
			}
			require.Len(w.T, w.urls(), 1)
			require.Equal(w.T, base+link, cmp.Or(w.first().SectionURL, w.first().URL))
		})
	})
}
