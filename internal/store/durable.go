package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"
)

const staging = "tmp/"

// folderChanges are staged as temporary files. Commit syncs them all, renames them in order,
// and syncs their directories, so that a power cut leaves each key with an old or a new whole file.
type folderChanges struct {
	*folder

	mu    sync.Mutex
	steps []step
	dirs  map[string]bool // to be synced
}

// A step moves a staged file to a path or, with none, deletes the path.
type step struct{ staged, path string }

func (f *folder) begin() changes { return f.changes() }

func (f *folder) changes() *folderChanges { return &folderChanges{folder: f, dirs: map[string]bool{}} }

func (c *folderChanges) write(ctx context.Context, key string, content io.Reader) error {
	staged, err := c.stage(ctx, content)
	if err != nil {
		return err
	}
	return c.add(staged, key)
}

func (c *folderChanges) delete(ctx context.Context, key string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.add("", key)
}

func (c *folderChanges) keep(key string) {
	if path, err := c.path(key); err == nil {
		c.touch(filepath.Dir(path))
	}
}

func (c *folderChanges) touch(dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dirs[dir] = true
}

func (c *folderChanges) add(staged, key string) error {
	path, err := c.path(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.steps = append(c.steps, step{staged, path})
	return err
}

func (c *folderChanges) stage(ctx context.Context, content io.Reader) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	path := c.base + filepath.FromSlash(staging) + rand.Text()
	var file *os.File
	err := c.withDir(path, func() (err error) {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noPolling, 0o666)
		return err
	})
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

// withDir runs create again, once it has made a directory that path lacked. It never makes the root.
func (c *folderChanges) withDir(path string, create func() error) error {
	err := create()
	dir := filepath.Dir(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if dir == c.root {
		return errors.Join(c.absence(err), errors.New("cannot create "+path))
	}
	if err := c.withDir(dir, func() error { return os.Mkdir(dir, c.mode) }); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	c.touch(filepath.Dir(dir))
	return create()
}

func (c *folderChanges) discard() {
	for _, s := range c.steps {
		if s.staged != "" {
			_ = os.Remove(s.staged) // Clean gets any that stay.
		}
	}
}

func (c *folderChanges) commit() error {
	defer c.discard()
	var staged []string
	for _, s := range c.steps {
		if s.staged != "" {
			staged = append(staged, s.staged)
		}
	}
	if err := c.sync(staged, os.O_WRONLY); err != nil {
		return err
	}
	for ; len(c.steps) > 0; c.steps = c.steps[1:] {
		if err := c.apply(c.steps[0]); err != nil {
			return err
		}
	}
	if runtime.GOOS == "windows" { // It cannot sync a directory.
		return nil
	}
	return c.absence(c.sync(slices.Collect(maps.Keys(c.dirs)), os.O_RDONLY))
}

func (c *folderChanges) apply(s step) error {
	dir := filepath.Dir(s.path)
	c.touch(dir)
	if s.staged != "" {
		return c.withDir(s.path, func() error { return os.Rename(s.staged, s.path) })
	}
	_ = os.Remove(s.path + ".attrs") // fileblob may have written the object.
	err := c.absence(os.Remove(s.path))
	if strings.HasPrefix(s.path, c.base+filepath.FromSlash(packs)) && os.Remove(dir) == nil { // Each pack has a directory.
		delete(c.dirs, dir)
		c.touch(filepath.Dir(dir))
	}
	return err
}

// largeBatch is where syncing the whole file system starts to pay. It also waits for other programs' writes.
const largeBatch = 256

func (f *folder) sync(paths []string, flag int) error {
	if len(paths) >= largeBatch {
		if err := syncFileSystem(f.root); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(32) // A journal commits the syncs that overlap together.
	for _, path := range paths {
		group.Go(func() error { return syncPath(path, flag) })
	}
	return group.Wait()
}

func syncPath(path string, flag int) error {
	file, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	if err = file.Sync(); errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		err = nil // Some shared file systems have no sync for a directory.
	}
	return errors.Join(err, file.Close())
}
