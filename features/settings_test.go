package features

import (
	"cmp"
	"strings"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp/site"
)

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		s.Step(`^(?:the site|(\S+)) is set up with:$`, func(name string, file *godog.DocString) {
			require.NoError(w.T, site.Save(w.ctx, w.bucket, cmp.Or(name, defaultSite), []byte(file.Content), nil))
		})
		s.Step(`^I try to set the site up with:$`, func(file *godog.DocString) {
			w.err = site.Save(w.ctx, w.bucket, defaultSite, []byte(file.Content), nil)
		})
		s.Step(`^I import these best bets:$`, func(csv *godog.DocString) {
			file, err := site.Load(w.ctx, w.bucket, defaultSite)
			require.NoError(w.T, err)
			require.NoError(w.T, site.Save(w.ctx, w.bucket, defaultSite, file, &site.Options{BestBets: strings.NewReader(csv.Content)}))
		})
		s.Step(`^someone breaks the stored settings$`, func() {
			require.NoError(w.T, w.bucket.WriteAll(w.ctx, "sites/"+defaultSite+".yaml", []byte("hidden: [/a"), nil))
		})
		s.Step(`^the stored settings vanish$`, func() { require.NoError(w.T, w.bucket.Delete(w.ctx, "sites/"+defaultSite+".yaml")) })
		s.Step(`^the site is being served$`, func() { w.backend = w.searcher() })
		s.Step(`^a server starts with no repack$`, func() { w.backend = w.serve() })
		s.Step(`^the server looks at the bucket again$`, func() { require.NoError(w.T, w.backend.(*serve.Server).Sync(w.ctx)) })
	})
}
