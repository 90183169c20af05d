package pack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/debounce"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/publish"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack/hint"
)

// A build is one listing of a host's pages, and the work of packing them.
type build struct {
	*Packer
	host    string
	head    *store.Pack // or nil
	listed  time.Time
	objects []store.Object
	// packed says which of the objects the head has as they are now.
	packed      []bool
	fingerprint string

	mu       sync.Mutex
	progress Progress
	vanished []string
}

func (p *Packer) pack(ctx context.Context, host string, turn *debounce.Turn) (packsearch.PackInfo, error) {
	b := &build{Packer: p, host: host}
	info, err := b.run(ctx, turn)
	if err != nil {
		return packsearch.PackInfo{}, fmt.Errorf("packing %s: %w", host, err)
	}
	return info, nil
}

func (b *build) run(ctx context.Context, turn *debounce.Turn) (info packsearch.PackInfo, err error) {
	if err := b.list(ctx); err != nil {
		return info, err
	}
	if b.publisher.Current(ctx, b.head, b.fingerprint) {
		info = b.head.Info()
		info.Skipped = max(len(b.objects)-info.Pages, 0)
		return info, nil
	}
	var size int64
	for _, o := range b.objects {
		size += o.Size
	}
	if err := turn.Admit(size); err != nil {
		return info, err
	}
	var parts []store.Part
	if b.head != nil && len(b.objects) > 0 {
		parts = b.head.Parts
	}
	if info, err = b.publish(ctx, parts); errors.Is(err, publish.ErrUnusable) && parts != nil {
		b.options.Logger.Warn("packing every page again", "host", b.host, "cause", err)
		info, err = b.publish(ctx, nil)
	}
	if err != nil {
		return info, err
	}
	b.options.Logger.Info("packed", "host", b.host, "pages", info.Pages, "read", b.progress.Read, "skipped", info.Skipped,
		"bytes", info.Bytes, "took", time.Since(b.listed).Round(time.Millisecond))
	b.options.Hints.Send(hint.Hint{Kind: hint.HostPack, Name: b.host})
	return info, nil
}

var errCutShort = fmt.Errorf("%w: the listing of its pages lacks their sentinel, so it may lack pages too", packsearch.ErrUnavailable)

func (b *build) list(ctx context.Context) (err error) {
	if b.head, err = b.store.Head(ctx, store.ID{Kind: store.Host, Name: b.host}); err != nil {
		return err
	}
	b.listed = time.Now()
	marker, err := b.store.Marker(ctx, b.host)
	if err != nil {
		return err
	}
	var whole bool
	if b.objects, whole, err = b.store.Pages(ctx, b.host); err != nil {
		return err
	}
	if b.head == nil && len(b.objects) == 0 && store.IsOpen(int64(len(marker))) { // No first batch has ended.
		return fmt.Errorf("%w: the bucket has none of its pages", packsearch.ErrNotFound)
	}
	if !whole {
		return errCutShort
	}
	fingerprint := publish.NewFingerprint()
	fingerprint.Add("marker", string(marker)) // It shows even a change that left every stamp as it was.
	for _, o := range b.objects {
		fingerprint.Add(o.Key, o.Stamp())
	}
	b.fingerprint = fingerprint.String()
	return nil
}

func (b *build) publish(ctx context.Context, old []store.Part) (packsearch.PackInfo, error) {
	next := store.NewPackAt(store.ID{Kind: store.Host, Name: b.host}, b.head, b.listed)
	next.Fingerprint = b.fingerprint
	b.packed, b.progress, b.vanished = make([]bool, len(b.objects)), Progress{Host: b.host}, nil
	err := b.publisher.Publish(ctx, next, publish.Job{Parts: old, Keep: b.keep, Pages: b.send})
	info := next.Info()
	info.Built, info.Skipped = true, b.progress.Skipped
	return info, err
}

func (b *build) keep(url, stamp string) bool {
	i, found := store.Find(b.objects, store.PageKey(b.host, url))
	if !found || b.packed[i] || stamp != b.objects[i].Stamp() {
		return false
	}
	b.packed[i] = true
	return true
}

// inFlight bounds the bytes of the pages that are being read at once.
const inFlight = packsearch.MaxPageBytes

// send reads the pages that the head lacks.
func (b *build) send(ctx context.Context, pages chan<- *index.Page) error {
	var wanted []int
	for i, packed := range b.packed {
		if !packed {
			wanted = append(wanted, i)
		}
	}
	// Pages that were stored together lie together on disk and share their words.
	// The first stay in the order of their hashes, as a fair sample to learn compression from.
	const sample = 512
	slices.SortStableFunc(wanted[min(sample, len(wanted)):], func(i, j int) int { return b.objects[i].ModTime.Compare(b.objects[j].ModTime) })
	b.progress.Total = len(wanted)
	memory := semaphore.NewWeighted(inFlight)
	err := each(ctx, len(wanted), store.Readers, func(ctx context.Context, i int) error {
		o, page := b.objects[wanted[i]], &index.Page{}
		if o.Settled(b.listed) { // Without a stamp, it is read again next time.
			page.Stamp = o.Stamp()
		}
		if err := memory.Acquire(ctx, min(o.Size, inFlight)); err != nil {
			return err
		}
		defer memory.Release(min(o.Size, inFlight))
		err := b.read(ctx, b.host, o, &page.Page)
		if err == nil {
			select {
			case pages <- page:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return b.count(o.Key, err)
	})
	if err != nil {
		return err
	}
	return b.confirmDeleted(ctx)
}

// count notes how the reading of a page went, and returns the error if it must fail the build.
func (b *build) count(key string, err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case err == nil:
	case errors.Is(err, errMalformed):
		b.progress.Skipped++
		b.options.Logger.Warn("page skipped", "key", key, "error", err)
	case store.IsNotFound(err):
		b.vanished = append(b.vanished, key)
	default:
		return err
	}
	if b.progress.Read++; b.options.Progress != nil {
		b.options.Progress(b.progress)
	}
	return nil
}

// confirmDeleted asks a new listing whether the pages that were not found are really gone.
func (b *build) confirmDeleted(ctx context.Context) error {
	if len(b.vanished) == 0 {
		return nil
	}
	objects, whole, err := b.store.Pages(ctx, b.host)
	if err != nil {
		return err
	}
	if !whole {
		return errCutShort
	}
	for _, key := range b.vanished {
		if _, listed := store.Find(objects, key); listed {
			return fmt.Errorf("%w: %s is listed but could not be read", packsearch.ErrUnavailable, key)
		}
	}
	return nil
}
