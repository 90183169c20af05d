package store

import (
	"context"
	"crypto/rand"
	"strings"
	"sync/atomic"
	"time"
)

// News is the key of a small object that is rewritten after each change to some others. A service
// charges a dozen times as much for each page of a listing as for a read, so a poll reads this first.
// A folder has no news, since listing it is free.
type News string

// ContentNews is announced for each pack that is published, and each change to a site's settings.
const ContentNews News = "news"

// sweep is how long a change can go unseen if it was not announced: its writer died, or was another program.
const sweep = time.Minute

// Announce follows a change that has been made. If it fails, the change is found by the next sweep.
func (s *Store) Announce(ctx context.Context, news News) {
	if s.folder == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_ = s.Write(ctx, string(news), strings.NewReader(rand.Text()))
	}
}

// A Watch saves a poll its listing while there is no news. The zero value is ready, for one key.
type Watch struct {
	seen    string
	listed  time.Time
	doubted atomic.Bool
}

// Doubt makes the next poll list. It may be called during one.
func (w *Watch) Doubt() { w.doubted.Store(true) }

// Poll calls list, unless it succeeded a short while ago and nothing was announced since.
func (w *Watch) Poll(ctx context.Context, s *Store, news News, list func() error) error {
	if s.folder != nil {
		return list()
	}
	doubted, start := w.doubted.Swap(false), time.Now()
	latest, err := s.ReadOptional(ctx, string(news))
	if !doubted && err == nil && string(latest) == w.seen && start.Sub(w.listed) < sweep {
		return nil
	}
	if err := list(); err != nil {
		w.Doubt()
		return err
	}
	w.seen, w.listed = string(latest), start
	return nil
}
