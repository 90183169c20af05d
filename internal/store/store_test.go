package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

func eachBucket(t *testing.T, test func(*testing.T, *blob.Bucket, *Store)) {
	for name, open := range map[string]func(dir string) (*blob.Bucket, error){
		"memory":          func(string) (*blob.Bucket, error) { return memblob.OpenBucket(nil), nil },
		"folder":          func(dir string) (*blob.Bucket, error) { return OpenBucket(t.Context(), dir+"/new/b", true) },
		"default options": func(dir string) (*blob.Bucket, error) { return fileblob.OpenBucket(dir, nil) },
		"URL with a prefix": func(dir string) (*blob.Bucket, error) {
			return OpenBucket(t.Context(), "file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/")+"/new?prefix=a/b-", true)
		},
	} {
		dir := t.TempDir()
		t.Run(name, func(t *testing.T) {
			bucket, err := open(dir)
			require.NoError(t, err)
			defer bucket.Close()
			s := New(bucket)
			require.Equal(t, name != "memory", s.folder != nil)
			test(t, bucket, s)
		})
	}
}

func keys(t *testing.T, s *Store, prefix string) (keys []string) {
	objects, err := s.List(t.Context(), prefix)
	require.NoError(t, err)
	for _, o := range objects {
		keys = append(keys, o.Key)
	}
	return keys
}

func TestObjectsAreThoseOfTheBucket(t *testing.T) {
	eachBucket(t, func(t *testing.T, bucket *blob.Bucket, s *Store) {
		ctx := t.Context()
		require.NoError(t, bucket.WriteAll(ctx, "a/theirs", []byte("1"), nil))
		require.NoError(t, s.Write(ctx, "a/ours", strings.NewReader("2")))
		theirs, err := s.Read(ctx, "a/theirs")
		require.NoError(t, err)
		ours, err := bucket.ReadAll(ctx, "a/ours")
		require.NoError(t, err)
		assert.Equal(t, "12", string(theirs)+string(ours))
		assert.Equal(t, []string{"a/ours", "a/theirs"}, keys(t, s, "a/"))
		assert.Equal(t, []string{"a/theirs"}, keys(t, s, "a/t"))

		require.NoError(t, errors.Join(s.Delete(ctx, "a/theirs"), s.Delete(ctx, "a/theirs"), s.Delete(ctx, "no/such")))
		_, err = s.Read(ctx, "a/theirs")
		assert.True(t, IsNotFound(err), err)
	})
}

func TestAFailedWriteLeavesTheOldObject(t *testing.T) {
	eachBucket(t, func(t *testing.T, _ *blob.Bucket, s *Store) {
		require.NoError(t, s.Write(t.Context(), "a/b", strings.NewReader("old")))
		require.ErrorIs(t, s.Write(t.Context(), "a/b", io.MultiReader(strings.NewReader("ne"), iotest.ErrReader(io.ErrNoProgress))), io.ErrNoProgress)
		object, err := s.Read(t.Context(), "a/b")
		require.NoError(t, err)
		assert.Equal(t, "old", string(object))
		assert.Empty(t, keys(t, s, staging))
	})
}

func TestAnyNameIsOneListedSegment(t *testing.T) {
	eachBucket(t, func(t *testing.T, _ *blob.Bucket, s *Store) {
		names := []string{"..", ".", "../x", "a.b.tmp", "x.attrs", "[::1]:8080", `a\b`, "desktop.ini"}
		for _, name := range names {
			require.NoError(t, s.Touch(t.Context(), name))
		}
		var listed []string
		for _, key := range keys(t, s, markers) {
			listed = append(listed, Name(strings.TrimPrefix(key, markers)))
		}
		assert.ElementsMatch(t, names, listed)
	})
}

// fileblob walks example.com/ before example.com.au/, and loses the second if a page ends in the first.
func TestALongListingIsWholeAndSorted(t *testing.T) {
	dir := t.TempDir()
	var want []string
	for host, n := range map[string]int{"example.com": 1001, "example.com.au": 2} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "pages", host), 0o700))
		for i := range n {
			want = append(want, fmt.Sprintf("pages/%s/%d", host, i))
			require.NoError(t, os.WriteFile(filepath.Join(dir, want[len(want)-1]), nil, 0o600))
		}
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pages/.DS_Store"), nil, 0o600))
	bucket, err := fileblob.OpenBucket(dir, nil)
	require.NoError(t, err)
	defer bucket.Close()
	slices.Sort(want)
	assert.Equal(t, want, keys(t, New(bucket), "pages/"))
}

func TestAFolderThatIsGoneIsAFault(t *testing.T) {
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "b")
	bucket, err := OpenBucket(ctx, dir, true)
	require.NoError(t, err)
	defer bucket.Close()
	s := New(bucket)
	require.NoError(t, os.Remove(dir))
	_, listing := s.List(ctx, "packs/")
	_, reading := s.Read(ctx, "a/b")
	for _, err := range []error{listing, reading, s.Write(ctx, "a/b", strings.NewReader("")), s.Delete(ctx, "a/b")} {
		require.ErrorContains(t, err, "the bucket is gone")
		assert.False(t, IsNotFound(err))
	}
	assert.NoDirExists(t, dir)
}

func TestOpenBucketRefusesWhatItWouldMisread(t *testing.T) {
	for location, message := range map[string]string{"": "needs a folder", "file://data/b": "names a host", filepath.Join(t.TempDir(), "none"): "none"} {
		_, err := OpenBucket(t.Context(), location, false)
		assert.ErrorContains(t, err, message)
	}
}

func upload(t *testing.T, s *Store, id ID, last ...bool) *Pack {
	head, err := s.Head(t.Context(), id)
	require.NoError(t, err)
	p, path := NewPack(id, head), filepath.Join(t.TempDir(), "part")
	p.Fingerprint = "f"
	require.NoError(t, os.WriteFile(path, []byte("content"), 0o600))
	for _, last := range last {
		require.NoError(t, s.Upload(t.Context(), p, path, 1, last))
	}
	return p
}

func TestOnlyWholePacksAreListed(t *testing.T) {
	eachBucket(t, func(t *testing.T, bucket *blob.Bucket, s *Store) {
		ctx, id := t.Context(), ID{Host, "a.gov"}
		head := func() *Pack {
			head, err := s.Head(ctx, id)
			require.NoError(t, err)
			return head
		}
		first, second := upload(t, s, id, false, true), upload(t, s, id, false, false)
		assert.Equal(t, first.Parts, head().Parts)
		require.NoError(t, s.Seal(ctx, second))
		assert.Equal(t, second.Parts, head().Parts)
		assert.False(t, s.Damaged(ctx, head()))

		path := filepath.Join(t.TempDir(), "part")
		for _, damage := range []string{"Content", "content+", "conten"} {
			require.NoError(t, bucket.WriteAll(ctx, second.Parts[0].Key, []byte(damage), nil))
			require.ErrorIs(t, s.Download(ctx, second.Parts[0], path), sqlfile.ErrDamaged)
			assert.NoFileExists(t, path)
		}
		assert.True(t, s.Damaged(ctx, head()))
		require.NoError(t, s.Delete(ctx, second.Parts[0].Key))
		assert.Equal(t, first.Parts, head().Parts)
	})
}

func TestClean(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket := memblob.OpenBucket(nil)
		defer bucket.Close()
		s, id := New(bucket), ID{Host, "a.gov"}
		all := map[string]*Pack{}
		for _, name := range []string{"held", "old", "overtaken", "recent", "second", "head", "unfinished"} {
			all[name] = upload(t, s, id, name != "overtaken" && name != "unfinished")
			if time.Sleep(time.Second); name == "recent" {
				time.Sleep(time.Hour)
			}
		}
		clean := func(fault error) (left []string) {
			err := s.Clean(t.Context(), time.Minute, func() (map[string]bool, error) { return map[string]bool{all["held"].Prefix(): true}, fault })
			require.ErrorIs(t, err, fault)
			for name, p := range all {
				if keys(t, s, p.Prefix()) != nil {
					left = append(left, name)
				}
			}
			return left
		}
		assert.Len(t, clean(io.ErrNoProgress), len(all))
		assert.ElementsMatch(t, []string{"held", "recent", "second", "head", "unfinished"}, clean(nil))
		time.Sleep(time.Minute)
		assert.ElementsMatch(t, []string{"held", "second", "head", "unfinished"}, clean(nil))
		time.Sleep(Abandoned)
		assert.ElementsMatch(t, []string{"held", "second", "head"}, clean(nil))
	})
}

func TestCleanLeavesNothingInAFolder(t *testing.T) {
	dir := t.TempDir()
	bucket, err := OpenBucket(t.Context(), dir, false)
	require.NoError(t, err)
	defer bucket.Close()
	s := New(bucket)
	for range 3 {
		upload(t, s, ID{Host, "a.gov"}, true)
	}
	for name, age := range map[string]time.Duration{"live": time.Hour, "dead": 2 * Abandoned} {
		path := filepath.Join(dir, staging, name)
		require.NoError(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-age))))
	}
	require.NoError(t, s.Clean(t.Context(), -time.Second, func() (map[string]bool, error) { return nil, nil }))
	generations, err := os.ReadDir(filepath.Join(dir, "packs/host/a.gov"))
	require.NoError(t, err)
	assert.Len(t, generations, 2)
	assert.Equal(t, []string{"tmp/live"}, keys(t, s, staging))
}
