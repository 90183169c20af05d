package route_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/route"
	"github.com/packsearch/packsearch/route/api"
	"github.com/packsearch/packsearch/route/serve"
)

const siteSettings = `
name: Example
access_key: secret
hidden: [www.example.gov/7]
redirects: [{queries: [jobs], url: "https://jobs.example.gov/"}]
`

// filled returns a cluster with a domain of two hosts, its settings, and a facet set.
func filled(t *testing.T, partBytes int64) *rig {
	r, random := newRig(t, "a", "b", "c"), rand.New(rand.NewPCG(1, 2))
	pages := []packsearch.Page{{URL: "https://news.example.gov/", Title: "Benefits news"}}
	for page := range 12 {
		content := fmt.Sprint("benefits page", page)
		for range 3000 {
			content += fmt.Sprintf(" w%x", random.IntN(1<<20))
		}
		pages = append(pages, packsearch.Page{URL: fmt.Sprint("https://www.example.gov/", page), Content: content, Tags: []string{fmt.Sprint(page % 2)}})
	}
	r.publish(partBytes, pages...)
	_, err := overpack.New(r.bucket, &overpack.Options{PartBytes: partBytes}).OverPackAll(t.Context())
	require.NoError(t, err)
	require.NoError(t, settings.Save(t.Context(), store.New(r.bucket), "example.gov", []byte(siteSettings)))
	table, err := facet.NewBuilder("city", "airline")
	require.NoError(t, err)
	require.NoError(t, table.Add(2, "Oslo", "SAS"))
	require.NoError(t, table.Add(1, "Rome", "ITA"))
	_, err = table.Publish(t.Context(), r.bucket, "all flights")
	require.NoError(t, err)
	return r
}

func TestConformance(t *testing.T) {
	for layout, partBytes := range map[string]int64{"whole": 0, "split": 160 << 10} {
		r := filled(t, partBytes)
		server := serve.New(r.bucket, &serve.Options{Dir: t.TempDir()})
		defer func() { assert.NoError(t, server.Close()) }()
		require.NoError(t, server.Sync(t.Context()))
		router := r.router(route.Options{})
		status, err := router.Status(t.Context())
		require.NoError(t, err)
		require.Equal(t, "example.gov", status.Packs[1].Name)
		require.Equal(t, partBytes > 0, status.Packs[1].Parts > 1)

		direct, routed := httptest.NewServer(server.Handler()), httptest.NewServer(router.Handler())
		defer direct.Close()
		defer routed.Close()
		for name, backend := range map[string]api.Backend{
			"server": server, "router": router,
			"client of a server": api.NewClient(direct.URL, direct.Client()), "client of a router": api.NewClient(routed.URL, routed.Client()),
		} {
			t.Run(layout+"/"+name, func(t *testing.T) {
				conformsInSearch(t, backend, server)
				conformsInErrors(t, backend)
				conformsInTheRest(t, backend)
			})
		}
	}
}

func conformsInSearch(t *testing.T, backend, reference api.Backend) {
	type filter = packsearch.Filter
	for _, test := range []struct {
		packsearch.Query
		total int
	}{
		{packsearch.Query{Site: "example.gov", Text: "benefits", Count: []string{"host", "tags"}, Explain: true}, 12},
		{packsearch.Query{Site: "EXAMPLE.gov.", Text: "benefits", Limit: 3, Offset: 10, AccessKey: "secret"}, 12},
		{packsearch.Query{Site: "example.gov", Text: "benefits", Filter: filter{"host": {"news.example.gov"}}}, 1},
		{packsearch.Query{Site: "example.gov", Text: "benefits", Exclude: filter{"tags": {"0"}}, ByDate: true}, 6},
		{packsearch.Query{Site: "example.gov", Text: "benefts"}, 12},
		{packsearch.Query{Site: "example.gov", Text: "jobs"}, 0},
		{packsearch.Query{Site: "example.gov", Text: "benefits & ; # % \xff"}, 12},
		{packsearch.Query{Site: "example.gov"}, 0},
		{packsearch.Query{Site: "www.example.gov", Text: "benefits"}, 11}, // Its domain hides one.
	} {
		want, err := reference.Search(t.Context(), test.Query)
		require.NoError(t, err)
		got, err := backend.Search(t.Context(), test.Query)
		require.NoError(t, err)
		assert.Equal(t, test.total, got.Total, test.Text)
		assert.Equal(t, want, got, test.Text)
	}
}

func conformsInErrors(t *testing.T, backend api.Backend) {
	for _, test := range []struct {
		packsearch.Query
		want error
	}{
		{packsearch.Query{Site: "nowhere.gov", Text: "a"}, packsearch.ErrNotFound},
		{packsearch.Query{Text: "a"}, packsearch.ErrInvalid},
		{packsearch.Query{Site: "../packs", Text: "a"}, packsearch.ErrInvalid},
		{packsearch.Query{Site: "example.gov", Text: strings.Repeat("a", packsearch.MaxQueryBytes+1)}, packsearch.ErrInvalid},
		{packsearch.Query{Site: "example.gov", Limit: packsearch.MaxLimit + 1}, packsearch.ErrInvalid},
		{packsearch.Query{Site: "example.gov", Filter: packsearch.Filter{"colour": {"red"}}}, packsearch.ErrInvalid},
		{packsearch.Query{Site: "example.gov", Text: "a", AccessKey: "guess"}, packsearch.ErrInvalid},
		{packsearch.Query{Site: "example.gov", Text: "a", Collection: "none"}, packsearch.ErrInvalid},
	} {
		_, err := backend.Search(t.Context(), test.Query)
		assert.ErrorIs(t, err, test.want)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := backend.Search(cancelled, benefitsQuery)
	assert.ErrorIs(t, err, context.Canceled)
	_, err = backend.Suggest(t.Context(), "nowhere.gov", "a")
	assert.ErrorIs(t, err, packsearch.ErrNotFound)
	_, err = backend.Site(t.Context(), "nowhere.gov")
	assert.ErrorIs(t, err, packsearch.ErrNotFound)
	_, err = backend.Facet(t.Context(), packsearch.FacetQuery{Name: "example.gov", Kind: "city"})
	assert.ErrorIs(t, err, packsearch.ErrNotFound)
}

func conformsInTheRest(t *testing.T, backend api.Backend) {
	suggestions, err := backend.Suggest(t.Context(), "example.gov", "benef")
	require.NoError(t, err)
	assert.Contains(t, suggestions, "benefits")

	site, err := backend.Site(t.Context(), "Example.gov")
	require.NoError(t, err)
	assert.Equal(t, "example.gov", site.Name)
	assert.Contains(t, fmt.Sprint(site), "Example")
	sites, err := backend.Sites(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []packsearch.Site{{Name: "example.gov", Pages: 13}, {Name: "news.example.gov", Pages: 1}, {Name: "www.example.gov", Pages: 12}}, sites)

	cities, err := backend.Facet(t.Context(), packsearch.FacetQuery{Name: "all flights", Kind: "city", Filter: packsearch.Filter{"airline": {"SAS"}}})
	require.NoError(t, err)
	assert.Equal(t, packsearch.FacetResults{Total: 1, Values: []packsearch.FacetValue{{ID: "Oslo", Label: "Oslo", Count: 2}}}, cities)
}
