package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/store"
)

// An assembly gathers files until they would fill a part, and then merges and uploads them.
type assembly struct {
	store *store.Store
	pack  *store.Pack
	dir   string
	limit int64

	waiting []file
	named   atomic.Int64
	// uploading has at most one part, while the next is built.
	uploading errgroup.Group
}

// A file is a pack on this machine.
type file struct {
	path  string
	size  int64
	pages int
	// keep is nil if all the pages are wanted.
	keep func(page int) bool
	// level counts the merges that made the file.
	level int
}

// fanIn is the number of files that are merged at once, level by level, so
// that a domain with thousands of hosts needs few descriptors and buffers.
const fanIn = 48

func (a *assembly) newPath() string {
	return filepath.Join(a.dir, strconv.FormatInt(a.named.Add(1), 10)+".sqlite")
}

// remove frees the scratch space of files. Those read in place are not ours.
func (a *assembly) remove(files ...file) {
	for _, f := range files {
		if filepath.Dir(f.path) == filepath.Clean(a.dir) {
			_ = os.Remove(f.path) // The folder is removed at the end.
		}
	}
}

// room returns how many of the parts to take next: none if those that wait must go first.
func (a *assembly) room(parts []store.Part) (n int) {
	var size int64
	for _, f := range a.waiting {
		size += f.size
	}
	for ; n < min(len(parts), fanIn); n++ {
		if size += parts[n].Size; size > a.limit && n+len(a.waiting) > 0 {
			break
		}
	}
	return n
}

func (a *assembly) take(ctx context.Context, parts []store.Part, keep func(url, stamp string) bool) error {
	files := make([]file, len(parts))
	group, fetching := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, part := range parts {
		files[i] = file{path: a.newPath(), size: part.Size, pages: part.Pages}
		group.Go(func() (err error) {
			files[i].path, err = a.store.Fetch(fetching, part, files[i].path)
			if errors.Is(err, sqlfile.ErrDamaged) {
				return &DamageError{part, err}
			} else if store.IsNotFound(err) {
				return fmt.Errorf("%w: %w", ErrUnusable, err)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, f := range files {
		if err := f.choose(keep); err != nil {
			return fmt.Errorf("%w: %w", ErrUnusable, err)
		}
		if f.pages == 0 {
			a.remove(f)
		} else if err := a.add(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// choose checks that this program reads the file, and narrows it to the pages that are kept.
func (f *file) choose(keep func(url, stamp string) bool) error {
	r, err := index.Open(f.path)
	if err != nil {
		return err
	}
	defer r.Close()
	if f.pages = r.Totals.Pages; keep == nil {
		return nil
	}
	kept := make([]bool, f.pages)
	return r.Stamps(func(page int, url, stamp string) {
		if kept[page] = keep(url, stamp); !kept[page] {
			f.pages, f.keep = f.pages-1, func(page int) bool { return kept[page] }
		}
	})
}

func (a *assembly) add(ctx context.Context, f file) error {
	a.waiting = append(a.waiting, f)
	first := len(a.waiting) - fanIn
	if first < 0 || a.waiting[first].level != f.level {
		return nil
	}
	merged, _, err := a.build(ctx, a.waiting[first:], nil)
	if err != nil {
		return err
	}
	a.remove(a.waiting[first:]...)
	a.waiting, merged.level = a.waiting[:first], f.level+1
	return a.add(ctx, merged)
}

// build merges files and, until the result is full, pages.
func (a *assembly) build(ctx context.Context, files []file, pages <-chan *index.Page) (_ file, full bool, err error) {
	job := index.Job{Pages: pages, MaxBytes: int(max(a.limit/16*15, 1))}
	for _, f := range files {
		r, err := index.Open(f.path)
		if err != nil {
			return file{}, false, err
		}
		defer r.Close()
		job.Packs = append(job.Packs, index.Input{Pack: r, Keep: f.keep})
	}
	path := a.newPath()
	built, err := index.Build(ctx, path, job)
	if err != nil {
		return file{}, false, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return file{}, false, err
	}
	return file{path: path, size: info.Size(), pages: built.Pages}, built.Full, nil
}

// flush makes a part of the files that wait.
func (a *assembly) flush(ctx context.Context, last bool) error {
	if len(a.waiting) == 1 && a.waiting[0].keep == nil {
		f := a.waiting[0]
		a.waiting = nil
		return a.send(ctx, f, last)
	}
	f, _, err := a.drain(ctx, nil)
	if err != nil {
		return err
	}
	return a.send(ctx, f, last)
}

// drain builds one file of those that wait, and of pages.
func (a *assembly) drain(ctx context.Context, pages <-chan *index.Page) (file, bool, error) {
	f, full, err := a.build(ctx, a.waiting, pages)
	a.remove(a.waiting...)
	a.waiting = nil
	return f, full, err
}

// analyse makes the remaining parts, of the files that wait and all of the pages.
func (a *assembly) analyse(ctx context.Context, pages <-chan *index.Page) error {
	for {
		f, full, err := a.drain(ctx, pages)
		if err == nil {
			err = a.send(ctx, f, !full)
		}
		if err != nil || !full {
			return err
		}
	}
}

// send starts the upload of a file, once that of the one before has succeeded.
// It waits for the last, and for one that must be split, which takes scratch space of its own.
func (a *assembly) send(ctx context.Context, f file, last bool) error {
	if err := a.uploading.Wait(); err != nil {
		return err
	}
	if last || f.size > a.limit {
		return a.upload(ctx, f, last)
	}
	a.uploading.Go(func() error { return a.upload(ctx, f, false) })
	return nil
}

// upload makes a part of a file, or several if it has turned out too large.
func (a *assembly) upload(ctx context.Context, f file, last bool) error {
	defer a.remove(f)
	switch {
	case f.pages == 0 && !last:
		return nil
	case f.pages == 0 && len(a.pack.Parts) > 0:
		return a.store.Seal(ctx, a.pack)
	case f.size <= a.limit || f.pages <= 1:
		return a.store.Upload(ctx, a.pack, f.path, f.pages, last)
	}
	pieces := int(min(f.size/a.limit+1, int64(f.pages)))
	for i := range pieces {
		f.keep = func(page int) bool { return page >= i*f.pages/pieces && page < (i+1)*f.pages/pieces }
		piece, _, err := a.build(ctx, []file{f}, nil)
		if err == nil {
			err = a.upload(ctx, piece, last && i == pieces-1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
