package serve_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/serve"
)

const site = "example.gov"

// A fixture is a bucket in a folder.
type fixture struct {
	*testing.T
	folder string
	bucket *blob.Bucket
	pages  int
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, folder: filepath.Join(t.TempDir(), "bucket")}
	var err error
	f.bucket, err = store.OpenBucket(t.Context(), f.folder, true)
	require.NoError(t, err)
	f.publish(site)
	return f
}

// publish packs a host with one more page.
func (f *fixture) publish(host string) *store.Pack {
	f.pages++
	packer := pack.New(f.bucket, nil)
	require.NoError(f, packer.Put(f.Context(), packsearch.Page{URL: fmt.Sprint("https://", host, "/", f.pages), Title: "Benefits"}))
	_, err := packer.Pack(f.Context(), host)
	require.NoError(f, err)
	return f.head(host)
}

func (f *fixture) head(host string) *store.Pack {
	head, err := store.New(f.bucket).Head(f.Context(), store.ID{Kind: store.Host, Name: host})
	require.NoError(f, err)
	return head
}

func (f *fixture) server(options serve.Options) *serve.Server {
	if options.Dir == "" {
		options.Dir = f.TempDir()
	}
	s := serve.New(f.bucket, &options)
	f.Cleanup(func() { assert.NoError(f, s.Close()) })
	return s
}

func (f *fixture) total(s *serve.Server) int {
	answer, err := s.Search(f.Context(), packsearch.Query{Site: site, Text: "benefits"})
	require.NoError(f, err)
	return answer.Total
}

func filesUnder(t *testing.T, dir string) (names []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, filepath.ToSlash(path[len(dir)+1:]))
		}
		return err
	}))
	return names
}

func TestSwapsDropNoQuery(t *testing.T) {
	f, dir := newFixture(t), t.TempDir()
	s := f.server(serve.Options{Dir: dir})
	require.NoError(t, s.Sync(t.Context()))
	var stop atomic.Bool
	var visitors sync.WaitGroup
	for range 2 {
		visitors.Go(func() {
			for seen := 0; !stop.Load(); {
				answer, err := s.Search(t.Context(), packsearch.Query{Site: site, Text: "benefits"})
				if !assert.NoError(t, err) || !assert.GreaterOrEqual(t, answer.Total, seen) {
					return
				}
				seen = answer.Total
			}
		})
	}
	for range 8 {
		f.publish(site)
		assert.NoError(t, s.Sync(t.Context()))
		assert.Equal(t, f.pages, f.total(s))
	}
	stop.Store(true)
	visitors.Wait()
	assert.Len(t, filesUnder(t, dir), 2, "the lock and one pack")
}

func TestAFaultyPackLeavesTheOldOneServing(t *testing.T) {
	for name, test := range map[string]struct {
		spoil func([]byte) []byte
		// signed packs are uploaded after the change, so their checksum is right.
		signed bool
		cause  string
	}{
		"truncated": {func(b []byte) []byte { return b[:len(b)/2] }, false, "it should have"},
		"altered":   {func(b []byte) []byte { b[len(b)-1]++; return b }, false, "checksum"},
		"newer":     {func(b []byte) []byte { binary.BigEndian.PutUint32(b[60:], 999); return b }, true, "format 999"},
		"not one":   {func(b []byte) []byte { return bytes.Repeat([]byte("x"), len(b)) }, true, "not a pack"},
	} {
		t.Run(name, func(t *testing.T) {
			f, dir := newFixture(t), t.TempDir()
			warm := f.server(serve.Options{Dir: dir})
			require.NoError(t, warm.Sync(t.Context()))
			head := f.publish(site)
			path := filepath.Join(f.folder, head.Parts[0].Key)
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, test.spoil(content), 0o666))
			if test.signed {
				next := store.NewPack(head.ID, head)
				next.Fingerprint = "0"
				require.NoError(t, store.New(f.bucket).Upload(t.Context(), next, path, 2, true))
				require.NoError(t, os.Remove(path))
			}
			for _, s := range []*serve.Server{warm, f.server(serve.Options{})} {
				require.ErrorContains(t, s.Sync(t.Context()), test.cause)
				assert.Equal(t, 1, f.total(s))
				assert.True(t, s.Ready())
			}
			assert.Len(t, filesUnder(t, dir), 2, "the lock and one pack")
			f.publish(site)
			require.NoError(t, warm.Sync(t.Context()))
			assert.Equal(t, 3, f.total(warm))
		})
	}
}

func TestWithoutRoomToSwapTheOldPackServes(t *testing.T) {
	f := newFixture(t)
	s := f.server(serve.Options{Space: f.head(site).Info().Bytes * 3 / 2})
	require.NoError(t, s.Sync(t.Context()))
	f.publish(site)
	f.publish("other.gov")
	require.ErrorContains(t, s.Sync(t.Context()), "no room")
	assert.Equal(t, 1, f.total(s))
	_, err := s.Search(t.Context(), packsearch.Query{Site: "other.gov", Text: "benefits"})
	assert.ErrorIs(t, err, packsearch.ErrUnavailable)
}

func TestAVanishedBucketChangesNothing(t *testing.T) {
	f := newFixture(t)
	s := f.server(serve.Options{ID: "a", URL: "http://127.0.0.1:1"})
	require.NoError(t, s.Sync(t.Context()))
	require.NoError(t, os.Rename(f.folder, f.folder+".away"))
	require.Error(t, s.Sync(t.Context()))
	assert.Equal(t, 1, f.total(s))
	assert.True(t, s.Ready())
	assert.NoDirExists(t, f.folder)
}

func TestAServerWithNoIDOnlyReadsWhatItIsAskedFor(t *testing.T) {
	f := newFixture(t)
	f.publish("other.gov")
	before := filesUnder(t, f.folder)
	s := f.server(serve.Options{Sites: []string{"Example.GOV."}})
	assert.False(t, s.Ready())
	require.NoError(t, s.Sync(t.Context()))
	assert.True(t, s.Ready())
	assert.Equal(t, 1, s.Status().Files)
	assert.Equal(t, 1, f.total(s))
	require.NoError(t, s.Drain(t.Context()))
	assert.Equal(t, before, filesUnder(t, f.folder))
}

func TestOnlyADeadServersFilesAreCleared(t *testing.T) {
	f, dir := newFixture(t), t.TempDir()
	live := f.server(serve.Options{Dir: dir})
	require.NoError(t, live.Sync(t.Context()))
	lives := filesUnder(t, dir)
	own, _, _ := strings.Cut(lives[0], "/")
	// A copy of its folder is what kill -9 leaves: the same files, and no lock.
	for _, name := range []string{"packsearch-server-dead", "packsearch-server-shared", "backup"} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(dir, own))))
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "packsearch-server-notes"), 0o777))
	others := []string{"1.pack", "packsearch-server-shared/mine.txt", "packsearch-server-notes/1.pack", "packsearch-server-notes/lock"}
	for _, name := range others {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o666))
	}
	next := f.server(serve.Options{Dir: dir})
	require.NoError(t, next.Sync(t.Context()))
	require.NoError(t, next.Close())
	assert.ElementsMatch(t, append(append(others, lives...), "backup/1.pack", "backup/lock"), filesUnder(t, dir))
}

func TestPartsAreOnlyForThoseWhoCanReadTheBucket(t *testing.T) {
	f := newFixture(t)
	s := f.server(serve.Options{ID: "a", URL: "http://127.0.0.1:1"})
	require.NoError(t, s.Sync(t.Context()))
	roster, err := cluster.List(t.Context(), store.New(f.bucket))
	require.NoError(t, err)
	report, err := roster.Report(t.Context(), "a")
	require.NoError(t, err)
	ask := func(token string, request query.Request) int {
		var body bytes.Buffer
		require.NoError(t, gob.NewEncoder(&body).Encode(request))
		in, out := httptest.NewRequest(http.MethodPost, cluster.AskPath+"?part=0&pack="+f.head(site).Prefix(), &body), httptest.NewRecorder()
		in.Header.Set(cluster.TokenHeader, token)
		s.Handler().ServeHTTP(out, in)
		return out.Code
	}
	assert.Equal(t, http.StatusOK, ask(report.Token, query.Request{}))
	assert.Equal(t, http.StatusMethodNotAllowed, ask("", query.Request{}))
	assert.Equal(t, http.StatusForbidden, ask("guess", query.Request{}))
	assert.Equal(t, http.StatusBadRequest, ask(report.Token, query.Request{Expand: strings.Repeat("x", cluster.MaxRequestBytes)}))

	held, err := cluster.Held(t.Context(), store.New(f.bucket))
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{f.head(site).Prefix(): true}, held)
}

func TestAMemberNeedsAnIDAndAURLThatWork(t *testing.T) {
	f := newFixture(t)
	for _, options := range []serve.Options{{ID: "a"}, {ID: "..", URL: "http://a"}, {ID: "a", URL: "a:80"}, {Space: -1}} {
		assert.ErrorIs(t, f.server(options).Run(context.Background()), packsearch.ErrInvalid)
	}
}
