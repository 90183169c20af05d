package store

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A Batch changes pages between two writes of each host's marker. Its methods
// may be called concurrently for different pages. It must be finished.
type Batch struct {
	store   *Store
	changes changes

	mu    sync.Mutex
	hosts map[string]*batchHost
}

type batchHost struct {
	// known says whether the host was in the bucket, and finished whether its last batch ended.
	known, finished func() (bool, error)
	open            func() error
	opened          bool
}

// NewBatch starts a batch.
func (s *Store) NewBatch() *Batch {
	return &Batch{store: s, changes: s.backend.begin(), hosts: map[string]*batchHost{}}
}

func (b *Batch) host(ctx context.Context, name string) *batchHost {
	b.mu.Lock()
	defer b.mu.Unlock()
	if h := b.hosts[name]; h != nil {
		return h
	}
	h := &batchHost{}
	h.known = sync.OnceValues(func() (bool, error) { return b.store.HasHost(ctx, name) })
	h.finished = sync.OnceValues(func() (bool, error) {
		marker, err := b.store.Marker(ctx, name)
		return !IsOpen(int64(len(marker))), err
	})
	h.open = sync.OnceValue(func() error {
		h.opened = true
		known, err := h.known()
		if err == nil && !known {
			err = b.changes.write(ctx, sentinelKey(name), strings.NewReader(name))
		}
		if err != nil {
			return err
		}
		return b.changes.write(ctx, markerKey(name), openMarker())
	})
	b.hosts[name] = h
	return h
}

// Put stores a page unless it is there already. It returns what was there, or nil.
func (b *Batch) Put(ctx context.Context, host, key string, page []byte) (old []byte, err error) {
	h := b.host(ctx, host)
	known, err := h.known()
	if err != nil {
		return nil, err
	}
	if known {
		if old, err = b.store.ReadOptional(ctx, key); err != nil {
			return nil, err
		}
	}
	if bytes.Equal(old, page) {
		b.changes.keep(key)
		return old, h.resume()
	}
	if err := h.open(); err != nil {
		return nil, err
	}
	return old, b.changes.write(ctx, key, bytes.NewReader(page))
}

// Delete removes a page, and reports whether it was there.
func (b *Batch) Delete(ctx context.Context, host, key string) (bool, error) {
	h := b.host(ctx, host)
	if known, err := h.known(); !known {
		return false, err
	}
	if there, err := b.store.backend.exists(ctx, key); err != nil {
		return false, err
	} else if !there {
		b.changes.keep(key)
		return false, h.resume()
	}
	if err := h.open(); err != nil {
		return false, err
	}
	return true, b.changes.delete(ctx, key)
}

// resume takes over a batch that did not end, since that may be what made a change needless.
func (h *batchHost) resume() error {
	if finished, err := h.finished(); finished || err != nil {
		return err
	}
	return h.open()
}

// Finish makes the batch durable unless failure is set. Either way, it returns the hosts that may have changed.
func (b *Batch) Finish(ctx context.Context, failure error) (hosts []string, err error) {
	var group errgroup.Group
	group.SetLimit(b.store.Writers())
	for name, h := range b.hosts {
		if !h.opened {
			continue
		}
		if hosts = append(hosts, name); failure == nil {
			group.Go(func() error { return b.changes.write(ctx, markerKey(name), closedMarker()) })
		}
	}
	if err = group.Wait(); failure != nil {
		err = failure
	}
	if err = finish(b.changes, err); err != nil {
		err = fmt.Errorf("changing pages: %w", err)
	}
	return hosts, err
}
