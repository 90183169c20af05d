package overpack_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/internal/store/faulty"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
)

var (
	seeds     = flag.Int("seeds", 3, "the number of random histories to try")
	realPages = flag.String("pages", "", "a pattern of JSON Lines files, all of one domain, to overpack too")
)

var words = strings.Fields("the of harbor permit permits permitting ferry ferries tide licence DD-214 naïve permisos barco 港口 許可")

func randomPage(r *rand.Rand, url string) packsearch.Page {
	text := func(most int) string {
		var b strings.Builder
		for range r.IntN(most) {
			b.WriteString(words[r.IntN(1+r.IntN(len(words)))] + " ")
		}
		return b.String()
	}
	page := packsearch.Page{URL: url, Title: text(4), Content: text(60), Language: []string{"", "es", "zh"}[r.IntN(3)], Tags: strings.Fields(text(3))}
	if r.IntN(2) == 0 { // It does not compress, and so fills parts.
		page.Sections = []packsearch.Section{{Heading: text(3), Anchor: "a", Content: fmt.Sprint(r.Perm(r.IntN(1500)))}}
	}
	return page
}

func memory(t *testing.T) *blob.Bucket {
	bucket := memblob.OpenBucket(nil)
	t.Cleanup(func() { assert.NoError(t, bucket.Close()) })
	return bucket
}

func packAll(ctx context.Context, bucket *blob.Bucket, options pack.Options) error {
	_, err := pack.New(bucket, &options).PackAll(ctx)
	_, failure := overpack.New(bucket, &overpack.Options{PartBytes: options.PartBytes, Dir: options.Dir}).OverPackAll(ctx)
	return errors.Join(err, failure)
}

func resolve(t *testing.T, bucket *blob.Bucket, site string) *store.Pack {
	catalog, err := store.New(bucket).Catalog(t.Context())
	require.NoError(t, err)
	return catalog.Resolve(site)
}

// answers searches the files as the parts of one site.
func answers(t *testing.T, paths, queries []string) (all []packsearch.Results) {
	var parts []query.Part
	for _, path := range paths {
		part, err := query.Open(path, query.NewCache(1<<20))
		require.NoError(t, err)
		defer part.Close()
		parts = append(parts, part)
	}
	site, err := query.NewSite(t.Context(), parts...)
	require.NoError(t, err)
	for _, text := range append(queries, "site:va.gov", "permit", "harbor -ferry", `"the harbor"`, "perm*", "harbr", "dd214", "港口", "7", "the tide of a harbor ferry permit licence barco") {
		answer, err := site.Search(t.Context(), packsearch.Query{Text: text, Limit: 100, Count: []string{"host", "tags"}}, query.Scope{})
		require.NoError(t, err)
		all = append(all, answer)
	}
	return all
}

// requireSame compares a site in the bucket with one pack built from the pages directly.
func requireSame(t *testing.T, bucket *blob.Bucket, site string, pages []packsearch.Page, queries ...string) {
	dir, in := t.TempDir(), make(chan *index.Page, len(pages))
	for _, page := range pages {
		in <- &index.Page{Page: page}
	}
	close(in)
	direct := filepath.Join(dir, "direct")
	_, err := index.Build(t.Context(), direct, index.Job{Pages: in})
	require.NoError(t, err)

	head := resolve(t, bucket, site)
	require.NotNil(t, head)
	require.Equal(t, len(pages), head.Info().Pages)
	var paths []string
	for i, part := range head.Parts {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
		require.NoError(t, store.New(bucket).Download(t.Context(), part, paths[i]))
	}
	require.Equal(t, answers(t, []string{direct}, queries), answers(t, paths, queries))
}

func TestAnyHistoryEqualsOneDirectBuild(t *testing.T) {
	hosts := []string{"va.gov", "www.va.gov", "alice.va.gov", "nova.gov"}
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, bucket := rand.New(rand.NewPCG(uint64(seed), 0)), memory(t)
			if seed%3 == 2 {
				var err error
				bucket, err = store.OpenBucket(t.Context(), t.TempDir(), false)
				require.NoError(t, err)
				defer bucket.Close()
			}
			packer, model := pack.New(bucket, nil), map[string]packsearch.Page{}
			for round := range 4 {
				var puts []packsearch.Page
				var deletes []string
				emptied := hosts[r.IntN(len(hosts))]
				for _, url := range slices.Sorted(maps.Keys(model)) {
					if r.IntN(5) == 0 || strings.Contains(url, "/"+emptied) {
						deletes = append(deletes, url)
						delete(model, url)
					}
				}
				for i := range 1 + r.IntN(40>>round) {
					url := fmt.Sprintf("https://%s/%d", hosts[r.IntN(len(hosts))*min(i, 1)], r.IntN(15))
					model[url] = randomPage(r, url)
					puts = append(puts, model[url])
				}
				limit := []int64{0, 90 << 10, 140 << 10}[r.IntN(3)]
				require.NoError(t, errors.Join(packer.Delete(t.Context(), deletes...), packer.Put(t.Context(), puts...), packAll(t.Context(), bucket, pack.Options{PartBytes: limit})))
				requireSame(t, bucket, "va.gov", slices.DeleteFunc(slices.Collect(maps.Values(model)), func(p packsearch.Page) bool { return strings.Contains(p.URL, "nova") }))
				for _, part := range resolve(t, bucket, "va.gov").Parts {
					assert.True(t, limit == 0 || part.Size <= limit || part.Pages == 1, part)
				}
			}
		})
	}
}

func TestRealPagesEqualOneDirectBuild(t *testing.T) {
	if *realPages == "" {
		t.Skip("it needs -pages")
	}
	paths, err := filepath.Glob(*realPages)
	require.NoError(t, err)
	var pages []packsearch.Page
	for _, path := range paths {
		file, err := os.Open(path)
		require.NoError(t, err)
		for lines := json.NewDecoder(file); lines.More(); {
			pages = append(pages, packsearch.Page{})
			require.NoError(t, lines.Decode(&pages[len(pages)-1]))
		}
		require.NoError(t, file.Close())
	}
	bucket := memory(t)
	outcomes, err := pack.New(bucket, nil).Store(t.Context(), pages...)
	require.NoError(t, errors.Join(err, packAll(t.Context(), bucket, pack.Options{})))
	var titles []string
	for i := range pages {
		if pages[i].URL = outcomes[i].URL; i%4 == 0 && pages[i].Title != "" {
			titles = append(titles, pages[i].Title)
		}
	}
	domains, err := overpack.New(bucket, nil).OverPackAll(t.Context())
	require.NoError(t, err)
	require.Len(t, domains, 1)
	requireSame(t, bucket, domains[0].Name, pages, titles...)
	t.Logf("%d pages, %d titles as queries", len(pages), len(titles))
}

func TestPartsAndScratchStayWithinTheirSize(t *testing.T) {
	const limit = 128 << 10
	r, bucket, scratch := rand.New(rand.NewPCG(1, 0)), memory(t), t.TempDir()
	var pages []packsearch.Page
	for i := range 300 {
		pages = append(pages, randomPage(r, fmt.Sprintf("https://host%d.va.gov/%d", i%2, i)))
	}
	var mu sync.Mutex
	peak := map[string]int64{}
	watched := faulty.Wrap(bucket, func(faulty.Op, string) error {
		mu.Lock()
		defer mu.Unlock()
		now := map[string]int64{}
		return filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, _ error) error {
			if info, err := os.Stat(path); err == nil && !entry.IsDir() {
				build := filepath.Dir(path)
				now[build] += info.Size()
				peak[build] = max(peak[build], now[build])
			}
			return nil
		})
	})
	for _, changed := range []int{len(pages), 30} {
		for i := range changed {
			pages[i].Title += " tide"
		}
		require.NoError(t, errors.Join(pack.New(bucket, nil).Put(t.Context(), pages...), packAll(t.Context(), watched, pack.Options{PartBytes: limit, Dir: scratch})))
	}
	requireSame(t, bucket, "va.gov", pages)
	for _, site := range []string{"va.gov", "host0.va.gov"} {
		head := resolve(t, bucket, site)
		assert.Greater(t, head.Info().Bytes, int64(4*limit))
		for _, part := range head.Parts {
			assert.LessOrEqual(t, part.Size, int64(limit))
		}
	}
	assert.LessOrEqual(t, slices.Max(slices.Collect(maps.Values(peak))), int64(4*limit))
}
