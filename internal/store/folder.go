package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"gocloud.dev/blob"
)

// A folder is a bucket on this machine. It is read and written directly, whatever options it
// was opened with, because fileblob syncs nothing, renames across mounts, tears its sidecars,
// and has a listing that is quadratic, skips keys and takes a fault for an empty folder.
type folder struct {
	// root must exist. The path of a key is base + key, where base has any prefix of the bucket.
	root, base string
	mode       fs.FileMode
}

// folderOf returns nil unless the bucket is a folder.
func folderOf(bucket *blob.Bucket) *folder {
	var root os.FileInfo
	if !bucket.As(&root) {
		return nil
	}
	// fileblob tells its path only in an error.
	absent := rand.Text()
	_, err := bucket.Attributes(context.Background(), absent)
	var failure *fs.PathError
	if !errors.As(err, &failure) || !strings.HasSuffix(failure.Path, absent) {
		return nil
	}
	for dir, below := filepath.Dir(failure.Path), ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, root) {
			return &folder{root: dir, base: strings.TrimSuffix(failure.Path, absent), mode: root.Mode().Perm()}
		}
	}
	return nil
}

func (f *folder) path(key string) (string, error) {
	if !fs.ValidPath(key) {
		return "", fmt.Errorf("%q is not a key", key)
	}
	return f.base + filepath.FromSlash(key), nil
}

// absence returns nil if err says only that one file is not there. A bucket that is gone is a fault.
func (f *folder) absence(err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(f.root); err != nil {
		return errors.New("the bucket is gone: " + err.Error()) // Wrapped, it would pass for a missing object.
	}
	return nil
}

// isLitter reports whether a file is one that fileblob or a desktop leaves beside the objects.
func isLitter(name string) bool {
	return strings.HasSuffix(name, ".attrs") || strings.HasSuffix(name, ".tmp") || strings.HasPrefix(name, ".") ||
		name == "Thumbs.db" || name == "desktop.ini"
}

func (f *folder) list(ctx context.Context, prefix string) (objects []Object, err error) {
	dir := prefix[:strings.LastIndexByte(prefix, '/')+1]
	if _, err := f.path(dir + "x"); err != nil {
		return nil, err
	}
	err = f.walk(ctx, dir, prefix, &objects)
	return objects, err
}

// walk adds the objects under dir, which is empty or ends in a slash, that have the prefix.
func (f *folder) walk(ctx context.Context, dir, prefix string, objects *[]Object) error {
	file, err := os.Open(f.base + filepath.FromSlash(dir))
	if err != nil {
		return f.absence(err)
	}
	defer file.Close()
	for {
		// It leaves out files that vanish. All at once, the entries would take several times the memory of the objects.
		entries, err := file.Readdir(1024)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return f.absence(err)
		}
		if err := f.gather(ctx, dir, prefix, entries, objects); err != nil {
			return err
		}
	}
}

func (f *folder) gather(ctx context.Context, dir, prefix string, entries []fs.FileInfo, objects *[]Object) (err error) {
	for _, entry := range entries {
		key := dir + entry.Name()
		if !strings.HasPrefix(key, prefix) || isLitter(entry.Name()) {
			continue
		}
		if entry.Mode()&fs.ModeSymlink != 0 {
			if entry, err = os.Stat(f.base + filepath.FromSlash(key)); err != nil {
				return err
			}
		}
		if !entry.IsDir() {
			*objects = append(*objects, Object{Key: key, Size: entry.Size(), ModTime: entry.ModTime()})
		} else if err := f.walk(ctx, key+"/", prefix, objects); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) exists(_ context.Context, key string) (bool, error) {
	path, err := f.path(key)
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil, f.absence(err)
}

func (f *folder) open(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	path, err := f.path(key)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, 0, err
	}
	file, err := os.OpenFile(path, os.O_RDONLY|noPolling, 0)
	if err != nil {
		if fault := f.absence(err); fault != nil {
			err = fault
		}
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// noPolling changes nothing for a file, but saves package os the four calls that set and clear it.
const noPolling = syscall.O_NONBLOCK
