package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
)

// A shelf is what a server keeps from one round to the next.
type shelf struct {
	closed    bool
	folder    *folder
	contents  *cluster.Contents
	plan      *cluster.Plan
	files     map[cluster.File]*file
	used      int64
	failures  map[cluster.File]*failure
	takenOver map[*file]time.Time
	leftOut   int
	// duties has the parts that it should hold of each series, of whichever generation. Nil is all of them.
	duties map[store.ID][]int
}

// A file is a part of a pack, verified and open.
type file struct {
	cluster.File
	io.Closer
	path   string
	part   *query.Pack
	facets *facet.Set
}

type failure struct {
	err error
	// local is set when the file could not be written or mapped here.
	local bool
	wait  time.Duration
	retry time.Time
}

var errNoRoom = errors.New("no room")

func (f *failure) inBucket() bool { return !f.local && !errors.Is(f.err, errNoRoom) }

// space is the bytes that the server's files may take in all.
func (s *Server) space() int64 {
	free, err := freeBytes(s.folder.path)
	if err != nil {
		return s.options.Space
	}
	return min(s.options.Space, s.used+free)
}

// fetch loads a batch of the wanted files that there is room for, and reports whether it tried any.
func (r *round) fetch() bool {
	const maxFiles, maxBytes, atOnce = 128, 64 << 20, 4
	missing := slices.DeleteFunc(slices.Collect(maps.Keys(r.wanted)), func(f cluster.File) bool {
		return r.files[f] != nil || r.failures[f] != nil && time.Now().Before(r.failures[f].retry)
	})
	slices.SortFunc(missing, func(a, b cluster.File) int { return cmp.Or(cmp.Compare(a.Generation, b.Generation), a.Compare(b.Slot)) })
	var batch []*file
	room, bytes := r.space()-r.used, int64(0)
	for _, f := range missing {
		if f.Bytes > room {
			r.failures[f] = &failure{err: fmt.Errorf("%w for its %d bytes in the server's space or on its disk", errNoRoom, f.Bytes)}
		} else if len(batch) == 0 || len(batch) < maxFiles && bytes+f.Bytes <= min(room, maxBytes) {
			batch, bytes = append(batch, &file{File: f, path: r.folder.newPath()}), bytes+f.Bytes
		}
	}
	errs := make([]error, len(batch))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, f := range batch {
		group.Go(func() error {
			errs[i] = r.load(f)
			return nil
		})
	}
	_ = group.Wait()
	for i, f := range batch {
		if errs[i] == nil {
			r.files[f.File], r.used = f, r.used+f.Bytes
			delete(r.failures, f.File)
			r.options.Logger.Debug("loaded", "pack", f.ID(), "part", f.Part, "generation", f.Generation)
		} else if r.ctx.Err() == nil {
			r.fail(f, errs[i])
		}
	}
	if len(batch) == 0 {
		r.describe()
		return false
	}
	r.publish()
	return true
}

func (r *round) load(f *file) (err error) {
	const slowest = 1 << 20 // bytes a second
	ctx, cancel := context.WithTimeout(r.ctx, cluster.BucketTimeout+time.Duration(f.Bytes/slowest)*time.Second)
	defer cancel()
	if err := r.store.Download(ctx, r.wanted[f.File].Parts[f.Part], f.path); err != nil {
		return err
	}
	if f.Kind == store.Facet {
		f.facets, err = facet.Open(f.path)
		f.Closer = f.facets
	} else {
		f.part, err = query.Open(f.path, r.cache)
		f.Closer = f.part
	}
	if err != nil {
		_ = os.Remove(f.path)
	}
	return err
}

// fail notes a failure, and puts off the next try for longer each time, and longest for a large file.
func (r *round) fail(f *file, err error) {
	var onDisk *fs.PathError
	next := &failure{err: err, local: errors.As(err, &onDisk) && onDisk.Path == f.path, wait: min(r.options.Poll, time.Second)}
	if last := r.failures[f.File]; last != nil {
		next.wait = max(next.wait, min(2*last.wait, 10*time.Second+time.Duration(f.Bytes>>20)*time.Second))
	}
	next.retry = time.Now().Add(next.wait)
	r.failures[f.File] = next
}

// failed names the first few failures.
func (r *round) failed() (err error) {
	const named = 5
	for i, f := range sorted(r.failures) {
		if i == named {
			return errors.Join(err, fmt.Errorf("and %d more", len(r.failures)-named))
		}
		err = errors.Join(err, fmt.Errorf("generation %d of %s %s was not loaded: %w", f.Generation, f.Kind, f.Name, r.failures[f].err))
	}
	return err
}

func sorted[V any](files map[cluster.File]V) []cluster.File {
	return slices.SortedFunc(maps.Keys(files), func(a, b cluster.File) int { return cmp.Or(a.Compare(b.Slot), cmp.Compare(a.Pack, b.Pack)) })
}

// drop deletes the files that are chosen, once no query uses them.
func (s *Server) drop(chosen func(*file) bool) (err error) {
	var dropped []*file
	for key, f := range s.files {
		if chosen(f) {
			dropped, s.used = append(dropped, f), s.used-f.Bytes
			delete(s.files, key)
		}
	}
	if len(dropped) > 0 || s.closed {
		s.publish()
	}
	for _, f := range dropped {
		err = errors.Join(err, f.Close(), ignoreMissing(os.Remove(f.path)))
	}
	return err
}
