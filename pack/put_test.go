package pack_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/store/faulty"
	"github.com/packsearch/packsearch/pack"
)

const host = "a.gov"

func page(n int, content string) packsearch.Page {
	return packsearch.Page{URL: fmt.Sprint("https://a.gov/", n), Content: content}
}

func pages(n int) (all []packsearch.Page) {
	for i := range n {
		all = append(all, page(i, fmt.Sprint("page ", i)))
	}
	return all
}

func memory(t *testing.T) *blob.Bucket {
	bucket := memblob.OpenBucket(nil)
	t.Cleanup(func() { assert.NoError(t, bucket.Close()) })
	return bucket
}

func folder(t *testing.T, dir string) *blob.Bucket {
	bucket, err := fileblob.OpenBucket(dir, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, bucket.Close()) })
	return bucket
}

// watch returns a view of a bucket, and a function that returns and forgets the keys that had the op.
func watch(bucket *blob.Bucket, watched faulty.Op) (*blob.Bucket, func() []string) {
	var mu sync.Mutex
	var keys []string
	view := faulty.Wrap(bucket, func(op faulty.Op, key string) error {
		mu.Lock()
		defer mu.Unlock()
		if op == watched {
			keys = append(keys, key)
		}
		return nil
	})
	return view, func() (seen []string) {
		mu.Lock()
		defer mu.Unlock()
		seen, keys = keys, nil
		return seen
	}
}

func TestOutcomes(t *testing.T) {
	for _, bucket := range []*blob.Bucket{memory(t), folder(t, t.TempDir())} {
		ctx, p := t.Context(), pack.New(bucket, nil)
		require.NoError(t, p.Put(ctx, page(1, "old"), page(2, "old")))
		outcomes, err := p.Store(ctx, page(1, "old"), page(2, "new"), page(3, "first"),
			packsearch.Page{URL: "HTTPS://A.gov.:443/x/../%33#top", Content: "last"}, page(3, "last"))
		require.NoError(t, err)
		assert.Equal(t, []packsearch.Outcome{
			{URL: "https://a.gov/1"}, {URL: "https://a.gov/2", Changed: true}, {URL: "https://a.gov/3", Added: true},
			{URL: "https://a.gov/3", Changed: true}, {URL: "https://a.gov/3"},
		}, outcomes)

		outcomes, err = p.Store(ctx, page(3, "last"))
		require.NoError(t, err)
		assert.False(t, outcomes[0].Changed)
		require.NoError(t, p.Delete(ctx, "https://A.GOV/2", "https://a.gov/2", "https://a.gov/9", "https://b.gov/"))
		urls, err := p.URLs(ctx, "A.gov")
		require.NoError(t, err)
		assert.Equal(t, []string{"https://a.gov/1", "https://a.gov/3"}, urls)
		_, err = p.Pack(ctx, "b.gov")
		assert.ErrorIs(t, err, packsearch.ErrNotFound, "a delete makes no host")
	}
}

func TestRefusedPagesDoNotStopTheOthers(t *testing.T) {
	const url = "https://a.gov/bad"
	for cause, bad := range map[string]packsearch.Page{
		"not an http or https URL":        {URL: "../../etc/passwd"},
		"has 33554433 bytes, and the":     {URL: url, Content: strings.Repeat("x", packsearch.MaxPageBytes+1)},
		"limit for a page is 33554432":    {URL: url, Content: strings.Repeat("\x01", packsearch.MaxPageBytes/6)},
		"date 10000-01-01":                {URL: url, Changed: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)},
		"date -0001-01-01":                {URL: url, Created: time.Date(-1, 1, 1, 0, 0, 0, 0, time.UTC)},
		"are not UTF-8 in its title":      {URL: url, Title: "caf\xe9"},
		"are not UTF-8 in its sections":   {URL: url, Sections: []packsearch.Section{{Content: "\xff"}}},
		"that are not UTF-8 in its field": {URL: url, Fields: map[string][]string{"\xff": nil}},
	} {
		p := pack.New(memory(t), nil)
		err := p.Put(t.Context(), bad, page(1, "good"))
		require.ErrorIs(t, err, packsearch.ErrInvalid, cause)
		assert.ErrorContains(t, err, cause)
		urls, err := p.URLs(t.Context(), host)
		require.NoError(t, err)
		assert.Equal(t, []string{"https://a.gov/1"}, urls)
	}
}

func TestOnlyChangesAreWrittenBetweenMarkers(t *testing.T) {
	bucket, written := watch(memory(t), faulty.Write)
	ctx, p := t.Context(), pack.New(bucket, nil)
	require.NoError(t, p.Put(ctx, pages(50)...))
	assert.Len(t, written(), 53)
	require.NoError(t, p.Put(ctx, pages(50)...))
	require.NoError(t, p.Delete(ctx, "https://a.gov/none"))
	assert.Empty(t, written())
	require.NoError(t, p.Put(ctx, pages(51)...))
	assert.Regexp(t, `^markers/a.gov pages/a.gov/\w+\.json markers/a.gov$`, strings.Join(written(), " "))
}

func TestALargeBatchInAFolder(t *testing.T) {
	p := pack.New(folder(t, t.TempDir()), nil)
	require.NoError(t, p.Put(t.Context(), pages(300)...))
	info, err := p.Pack(t.Context(), host)
	require.NoError(t, err)
	assert.Equal(t, 300, info.Pages)
}

func TestCrawlState(t *testing.T) {
	p := pack.New(memory(t), nil)
	require.NoError(t, p.SaveCrawlState(t.Context(), "A.gov", []byte("etags")))
	for host, want := range map[string]string{"a.gov": "etags", "b.gov": ""} {
		state, err := p.CrawlState(t.Context(), host)
		require.NoError(t, err)
		assert.Equal(t, want, string(state))
	}
}
