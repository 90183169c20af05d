// Package publish builds a pack, in parts of bounded size, from other packs and from pages.
// A first build, an update and an overpack differ only in their inputs.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/internal/text"
)

// A Publisher builds packs in a scratch folder and uploads them.
type Publisher struct {
	Store *store.Store
	// Dir is where the scratch folders go.
	Dir string
	// PartBytes bounds each file of a pack, unless one page is larger. Scratch stays within about four times it.
	PartBytes int64
}

// limit keeps well below what a stream can hold, since a part's size is estimated until it is built.
func (p Publisher) limit() int64 {
	return min(cmp.Or(max(p.PartBytes, 0), 1<<30), sqlfile.MaxStream/4*3)
}

// NewFingerprint starts the fingerprint of a pack that this program would build.
func NewFingerprint() *store.Fingerprint {
	return store.NewFingerprint(fmt.Sprint(index.Format, text.Version))
}

// Current reports whether head, which may be nil, needs no successor.
func (p Publisher) Current(ctx context.Context, head *store.Pack, fingerprint string) bool {
	return p.LooksCurrent(head, fingerprint) && !p.Store.Damaged(ctx, head)
}

// LooksCurrent is Current without a look at the pack itself.
func (p Publisher) LooksCurrent(head *store.Pack, fingerprint string) bool {
	if head == nil || head.Fingerprint != fingerprint {
		return false
	}
	for _, part := range head.Parts {
		if part.Size > p.limit() && part.Pages > 1 {
			return false
		}
	}
	return true
}

// A Job lists the pages of a pack. No two may have one URL.
type Job struct {
	// Parts are merged, without their pages being analysed again.
	Parts []store.Part
	// Keep chooses among the pages of Parts, one at a time. If it is nil, all are kept.
	Keep func(url, stamp string) bool
	// Pages, unless nil, sends the other pages. It is called once Keep has seen every page.
	// It must stop when ctx ends.
	Pages func(ctx context.Context, pages chan<- *index.Page) error
}

// ErrUnusable means that one of a job's parts is damaged, gone, or of another format or analysis.
var ErrUnusable = errors.New("unusable pack")

// A DamageError names a part that is not what was uploaded.
type DamageError struct {
	Part store.Part
	error
}

func (e *DamageError) Unwrap() error { return e.error }

const scratchPattern = "packsearch-build-*"

func (p Publisher) parent() string {
	if p.Dir != "" {
		return p.Dir
	}
	return cmp.Or(p.Store.Scratch(), os.TempDir())
}

// Publish builds the job and uploads it as pack. After an error, no whole pack is in the bucket.
func (p Publisher) Publish(ctx context.Context, pack *store.Pack, job Job) error {
	if p.Dir != "" {
		if err := os.MkdirAll(p.Dir, 0o700); err != nil {
			return err
		}
	}
	dir, err := os.MkdirTemp(p.parent(), scratchPattern)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	a := &assembly{store: p.Store, pack: pack, dir: dir, limit: p.limit()}
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		_ = a.uploading.Wait() // One is still under way only after a failure.
	}()
	if err = a.run(ctx, job); errors.Is(err, sqlfile.ErrDamaged) {
		return fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return err
}

// Clean removes the scratch folders of builds that were killed.
func (p Publisher) Clean() {
	parent := p.parent()
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if ours, _ := filepath.Match(scratchPattern, entry.Name()); !ours {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > store.Abandoned {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}

func (a *assembly) run(ctx context.Context, job Job) error {
	for parts := job.Parts; len(parts) > 0; {
		n := a.room(parts)
		if n == 0 {
			if err := a.flush(ctx, false); err != nil {
				return err
			}
			continue
		}
		if err := a.take(ctx, parts[:n], job.Keep); err != nil {
			return err
		}
		parts = parts[n:]
	}
	if job.Pages == nil {
		return a.flush(ctx, true)
	}
	pages := make(chan *index.Page) // A page can be large, so only its sender knows how many may wait.
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		err := job.Pages(ctx, pages)
		if err == nil { // Closed after an error, it would pass for the end of a shorter pack.
			close(pages)
		}
		return err
	})
	group.Go(func() error { return a.analyse(ctx, pages) })
	return group.Wait()
}
