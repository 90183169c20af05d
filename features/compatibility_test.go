package features

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob/fileblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/serve"
)

// Every later version must pass this test with testdata/v1 as it is. testdata/write-bucket.sh wrote it.
func TestBucketOfVersion1(t *testing.T) {
	const (
		home, permits, draft = "https://a.example/", "https://a.example/permits", "https://a.example/draft"
		timetable, museum    = "https://es.a.example/horarios.pdf", "https://w.b.example/"
		shop                 = "https://shop.b.example/"
	)
	ctx, dir := t.Context(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	bucket, err := fileblob.OpenBucket(dir, nil)
	require.NoError(t, err)
	defer bucket.Close()
	server := serve.New(bucket, &serve.Options{Dir: t.TempDir()})
	defer server.Close()

	finds := func(site, text string, want ...string) []packsearch.Result {
		t.Helper()
		answer, err := server.Search(ctx, packsearch.Query{Site: site, Text: text})
		require.NoError(t, err)
		var urls []string
		for _, result := range answer.Results {
			urls = append(urls, result.URL)
		}
		require.ElementsMatch(t, want, urls, "%s: %s", site, text)
		return answer.Results
	}
	findsWhatWasWritten := func() {
		t.Helper()
		finds("es.a.example", "embarcación", timetable) // a host
		finds("b.example", "博物館", museum)               // an alias of its one host
		finds("g", "muelle filetype:pdf", timetable)    // a group
		finds("g", "ferry", museum)
		finds("g", `tides "day 19 of spring"`, museum+"tides/19")
		finds("a.example", "horarios", timetable) // a domain, with a synonym and a hidden page
		finds("a.example", "launch", home)
		finds("a.example", "boaters", permits)
		assert.Equal(t, "2024-03-09", finds("a.example", "ferry", home)[0].Changed.Format("2006-01-02"))
		result := finds("a.example", `"renew a mooring" hf12`, permits)[0]
		assert.Equal(t, permits+"#moor", result.SectionURL)
		assert.Contains(t, result.Snippet, "Send form HF-12")

		site, err := server.Site(ctx, "a.example")
		require.NoError(t, err)
		assert.Equal(t, "Harbor Office", site.Title)
		boats, err := server.Facet(ctx, packsearch.FacetQuery{Name: "trips", Kind: "boat", Text: "puf", Filter: packsearch.Filter{"port": {"North"}}})
		require.NoError(t, err)
		assert.Equal(t, []packsearch.FacetValue{{ID: "1", Label: "Puffin", Count: 30}}, boats.Values)
	}
	require.NoError(t, server.Sync(ctx))
	findsWhatWasWritten()

	// The old pages are found at their keys and packed again, and old packs are merged with new ones.
	packer := pack.New(bucket, nil)
	outcomes, err := packer.Store(ctx, packsearch.Page{URL: draft, Title: "Draft ferry fares"}, packsearch.Page{URL: shop, Title: "Postcards"})
	require.NoError(t, err)
	assert.Equal(t, []packsearch.Outcome{{URL: draft}, {URL: shop, Added: true}}, outcomes)
	_, err = packer.Pack(ctx, "shop.b.example")
	require.NoError(t, err)
	update := func() {
		t.Helper()
		_, err := overpack.New(bucket, nil).OverPackAll(ctx)
		require.NoError(t, err)
		require.NoError(t, server.Sync(ctx))
		findsWhatWasWritten()
		finds("b.example", "postcard", shop)
		finds("g", "postcard", shop)
	}
	update()

	require.NoError(t, packer.Delete(ctx, draft))
	_, err = packer.PackAll(ctx)
	require.NoError(t, err)
	update()
	site, err := server.Site(ctx, "a.example")
	require.NoError(t, err)
	assert.Equal(t, 3, site.Pages)
}
