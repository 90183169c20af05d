package pack_test

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/internal/store/faulty"
	"github.com/packsearch/packsearch/pack"
)

func mustPack(t *testing.T, p *pack.Packer, changed ...packsearch.Page) packsearch.PackInfo {
	require.NoError(t, p.Put(t.Context(), changed...))
	info, err := p.Pack(t.Context(), host)
	require.NoError(t, err)
	return info
}

func generations(t *testing.T, bucket *blob.Bucket) []*store.Pack {
	catalog, err := store.New(bucket).Catalog(t.Context())
	require.NoError(t, err)
	return catalog[store.ID{Kind: store.Host, Name: host}]
}

func keyOf(n int) string { return store.PageKey(host, page(n, "").URL) }

func TestAnUpdateReadsOnlyWhatChanged(t *testing.T) {
	bucket, read := watch(memory(t), faulty.Read)
	var last pack.Progress
	p := pack.New(bucket, &pack.Options{Progress: func(now pack.Progress) { last = now }})
	assert.True(t, mustPack(t, p, pages(100)...).Built)
	assert.Equal(t, pack.Progress{Host: host, Read: 100, Total: 100}, last)
	assert.False(t, mustPack(t, p).Built)

	require.NoError(t, errors.Join(p.Put(t.Context(), page(7, "new"), page(100, "new")), p.Delete(t.Context(), page(8, "").URL)))
	read()
	assert.Equal(t, 100, mustPack(t, p).Pages)
	assert.ElementsMatch(t, []string{keyOf(7), keyOf(100)}, slices.DeleteFunc(read(), func(key string) bool { return !strings.HasPrefix(key, "pages/") }))
}

func TestARewriteWithinOneTickOfTheClockIsPacked(t *testing.T) {
	dir, tick := t.TempDir(), time.Now().Add(time.Hour).Truncate(time.Second)
	read := 0
	p := pack.New(folder(t, dir), &pack.Options{Progress: func(pack.Progress) { read++ }})
	for _, content := range []string{"one", "two"} {
		require.NoError(t, p.Put(t.Context(), page(1, content)))
		require.NoError(t, os.Chtimes(filepath.Join(dir, keyOf(1)), tick, tick))
		mustPack(t, p)
	}
	assert.Equal(t, 2, read)
}

func TestMalformedPagesAreSkippedCountedAndNamed(t *testing.T) {
	bucket, log := memory(t), new(bytes.Buffer)
	p := pack.New(bucket, &pack.Options{Logger: slog.New(slog.NewTextHandler(log, nil))})
	mustPack(t, p, pages(10)...)
	malformed := []string{"", `{"url":"https://a.gov/1","title":"cut`, "null", `{"url":"https://a.gov/9"}`, "{\"url\":\"https://a.gov/4\",\"title\":\"\xff\"}", `{"url":"https://a.gov/5","tags":1}`}
	for n, object := range malformed {
		require.NoError(t, bucket.WriteAll(t.Context(), keyOf(n), []byte(object), nil))
	}
	for range 2 {
		info := mustPack(t, p)
		assert.Equal(t, [2]int{4, 6}, [2]int{info.Pages, info.Skipped})
	}
	for n := range malformed {
		assert.Contains(t, log.String(), keyOf(n))
	}
}

func TestAnUnusableHeadIsRebuilt(t *testing.T) {
	for name, spoil := range map[string]func([]byte) []byte{
		"cut":     func(file []byte) []byte { return file[:len(file)/2] },
		"altered": func(file []byte) []byte { return bytes.Replace(file, []byte("a.gov/3"), []byte("a.gov/4"), 1) },
	} {
		t.Run(name, func(t *testing.T) {
			bucket := folder(t, t.TempDir())
			p := pack.New(bucket, nil)
			mustPack(t, p, pages(10)...)
			key := generations(t, bucket)[0].Parts[0].Key
			file, err := bucket.ReadAll(t.Context(), key)
			require.NoError(t, err)
			require.NoError(t, bucket.WriteAll(t.Context(), key, spoil(file), nil))
			info := mustPack(t, p)
			assert.True(t, info.Built)
			assert.Equal(t, 10, info.Pages)
		})
	}
}

func TestAHeadOfAnotherVersionIsRebuilt(t *testing.T) {
	for name, spoil := range map[string]func([]byte){
		"format":   func(file []byte) { file[63]++ },
		"analysis": func(file []byte) { file[bytes.Index(file, []byte(`"analysis":`))+len(`"analysis":`)]++ },
	} {
		t.Run(name, func(t *testing.T) {
			bucket, path, read := memory(t), filepath.Join(t.TempDir(), "pack"), 0
			p := pack.New(bucket, &pack.Options{Progress: func(now pack.Progress) { read = now.Read }})
			mustPack(t, p, pages(10)...)
			head := generations(t, bucket)[0]
			file, err := bucket.ReadAll(t.Context(), head.Parts[0].Key)
			require.NoError(t, err)
			spoil(file)
			other := store.NewPack(head.ID, head)
			other.Fingerprint, read = "other", 0
			require.NoError(t, errors.Join(os.WriteFile(path, file, 0o600), store.New(bucket).Upload(t.Context(), other, path, 10, true)))
			assert.Equal(t, 10, mustPack(t, p).Pages)
			assert.Equal(t, 10, read)
		})
	}
}

func TestAFaultPublishesNothing(t *testing.T) {
	for name, fault := range map[string]faulty.Fault{
		"the listing fails":            faulty.Fail(faulty.List, "pages/", faulty.ErrFault),
		"the listing is empty":         faulty.Fail(faulty.Entry, "pages/", faulty.ErrFault),
		"every listing is empty":       faulty.Fail(faulty.Entry, "", faulty.ErrFault),
		"the listing ends early":       faulty.Fail(faulty.Entry, "pages/a.gov/s", faulty.ErrFault),
		"a page cannot be read":        faulty.Fail(faulty.Read, keyOf(3), faulty.ErrFault),
		"a listed page is not found":   faulty.Fail(faulty.Read, keyOf(3), fs.ErrNotExist),
		"nothing is found":             faulty.Fail(faulty.Read, "", fs.ErrNotExist),
		"the last pack cannot be read": faulty.Fail(faulty.Read, "packs/", faulty.ErrFault),
	} {
		t.Run(name, func(t *testing.T) {
			bucket, scratch := memory(t), t.TempDir()
			mustPack(t, pack.New(bucket, nil), pages(10)...)
			require.NoError(t, pack.New(bucket, nil).Put(t.Context(), page(3, "new")))
			_, err := pack.New(fault.In(bucket), &pack.Options{Dir: scratch}).Pack(t.Context(), host)
			require.Error(t, err)
			assert.Len(t, generations(t, bucket), 1)
			assert.NoError(t, os.Remove(scratch), "it is empty")
		})
	}
}

func TestAPageDeletedDuringABuildIsLeftOut(t *testing.T) {
	bucket := memory(t)
	writer := pack.New(bucket, nil)
	require.NoError(t, writer.Put(t.Context(), pages(10)...))
	p := pack.New(faulty.Wrap(bucket, func(op faulty.Op, key string) error {
		if op == faulty.Read && key == keyOf(3) {
			return writer.Delete(t.Context(), page(3, "").URL)
		}
		return nil
	}), nil)
	assert.Equal(t, 9, mustPack(t, p).Pages)
}

func TestRunFindsThePagesOfAWriterThatDied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket := memory(t)
		go func() { assert.NoError(t, pack.New(bucket, nil).Run(t.Context())) }()
		var opened sync.Once
		require.Error(t, pack.New(faulty.Wrap(bucket, func(op faulty.Op, key string) (err error) {
			if op == faulty.Write && key == keyOf(1) {
				time.Sleep(20 * time.Second) // The packer has seen the first marker by then.
			} else if op == faulty.Write && key == "markers/a.gov" {
				err = faulty.ErrFault
				opened.Do(func() { err = nil })
			}
			return err
		}), nil).Put(t.Context(), page(1, "late")))
		time.Sleep(30 * time.Second)
		assert.Equal(t, 1, generations(t, bucket)[0].Info().Pages)
	})
}

func TestRunDeletesOldPacksThatNoLiveServerHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket := memory(t)
		p := pack.New(bucket, &pack.Options{Grace: time.Minute})
		for n := range 5 {
			mustPack(t, p, page(n, "new"))
		}
		all := generations(t, bucket)
		report := cluster.Report{ID: "slow", Holds: cluster.Files(all[3])}
		require.NoError(t, report.Publish(t.Context(), store.New(bucket)))
		go func() { assert.NoError(t, p.Run(t.Context())) }()
		time.Sleep(50 * time.Second)
		assert.Equal(t, all, generations(t, bucket))
		time.Sleep(time.Minute)
		assert.Equal(t, []*store.Pack{all[0], all[1], all[3]}, generations(t, bucket))
		time.Sleep(cluster.ServerLease)
		assert.Equal(t, all[:2], generations(t, bucket))
	})
}

func TestAnIdlePackerListsNoPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket, listed := watch(memory(t), faulty.List)
		p := pack.New(bucket, nil)
		require.NoError(t, p.Put(t.Context(), pages(3)...))
		go func() { assert.NoError(t, p.Run(t.Context())) }()
		time.Sleep(time.Minute)
		synctest.Wait()
		listed()
		time.Sleep(10 * time.Second)
		synctest.Wait()
		assert.Equal(t, slices.Repeat([]string{"markers/"}, 5), listed())
	})
}
