// Package serve holds packs on this machine and answers queries from them.
//
// A [Server] with no ID stands alone: it holds all that fits its space, and only reads the bucket.
// With an ID it joins a cluster: it reports to the bucket, and holds what the routers' plan gives it.
package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack/hint"
)

// Options configure a [Server]. The zero value works.
type Options struct {
	// Dir is where the server makes a folder for its packs, the system's temporary folder by default.
	Dir string
	// Space bounds the bytes of its packs, downloads included. The default is what the disk has free.
	Space int64
	// Sites, if set, are the only sites that a server with no ID holds.
	Sites []string
	// ID makes the server a member of a cluster, in which no other has that ID.
	// URL is then where routers reach its [Server.Handler].
	ID, URL string
	// Poll is how often Run reads the bucket, 2 seconds by default.
	Poll  time.Duration
	Hints *hint.Bus
	// CacheBytes bounds what is remembered of words, phrases and filters in all packs.
	// By default it is a sixteenth of their size, from 64 to 160 MiB.
	CacheBytes int64
	Logger     *slog.Logger
}

// A Server is a [packsearch.Searcher] and a [packsearch.Faceter] over the packs in a bucket.
// It is safe for concurrent use.
type Server struct {
	store   *store.Store
	options Options
	cache   *query.Cache
	loop    cluster.Loop
	watch   store.Watch

	ready, draining atomic.Bool
	// stale is set by news of a change, and unsettled while there is work to try again.
	stale, unsettled atomic.Bool
	// vouched is when a router last found no news in the bucket.
	vouched  atomic.Pointer[time.Time]
	requests atomic.Int64
	reporter

	mu    sync.RWMutex
	table *table

	syncing sync.Mutex
	shelf
}

// New returns a server that holds nothing until Sync or Run. It does not close the bucket. The options may be nil.
func New(bucket *blob.Bucket, options *Options) *Server {
	o := *cmp.Or(options, &Options{})
	o.Space, o.Poll = cmp.Or(o.Space, math.MaxInt64), cmp.Or(o.Poll, 2*time.Second)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	s := &Server{store: store.New(bucket), options: o, cache: query.NewCache(o.CacheBytes), loop: cluster.NewLoop(), table: &table{}}
	s.files, s.failures = map[cluster.File]*file{}, map[cluster.File]*failure{}
	s.report.Store(&cluster.Report{ID: o.ID, URL: o.URL, Token: rand.Text()})
	s.vouched.Store(&time.Time{})
	return s
}

// Sync brings the packs and settings up to date, without dropping a query.
// A pack that cannot be loaded is an error, and leaves the one before it serving.
func (s *Server) Sync(ctx context.Context) error { return s.sync(ctx, true) }

// Run follows the bucket until ctx ends. The server goes on answering until it is closed.
func (s *Server) Run(ctx context.Context) error {
	if err := s.check(); err != nil {
		return err
	}
	defer s.options.Hints.Listen(func(h hint.Hint) {
		if h.Kind != hint.Pages && (h.Kind != hint.Report || h.Name != s.options.ID && s.unsettled.Load()) {
			s.wake()
		}
	})()
	var beating sync.WaitGroup
	defer beating.Wait()
	if s.options.ID != "" {
		beating.Go(func() { s.beat(ctx) })
	}
	// While a router polls for it, a server need not. That keeps a large cluster's bucket requests few.
	const trust, firstRetry, lastRetry = 5 * time.Minute, 100 * time.Millisecond, 10 * time.Second
	var synced time.Time
	retry := firstRetry
	s.loop.Run(ctx, s.options.Logger, "still serving what was held", func() (time.Duration, error) {
		if s.stale.Swap(false) {
			retry = firstRetry
		} else if !s.unsettled.Load() && time.Since(synced) < trust && time.Since(*s.vouched.Load()) < 2*s.options.Poll {
			return s.options.Poll, nil
		}
		synced = time.Now()
		err := s.sync(ctx, false)
		if !s.unsettled.Load() {
			retry = firstRetry
			return s.options.Poll, err
		}
		retry = min(retry*3/2, lastRetry)
		return min(retry, s.options.Poll), err
	})
	return nil
}

func (s *Server) check() error {
	switch o := s.options; {
	case o.Space < 0 || o.Poll < 0:
		return invalid.Errorf("a server's space and poll must not be negative")
	case o.ID != "":
		return cluster.CheckServer(o.ID, o.URL)
	}
	return nil
}

func (s *Server) wake() {
	s.watch.Doubt()
	s.stale.Store(true)
	s.loop.Wake()
}

// Ready reports whether the server has read the bucket and loaded all that it should, and is not draining.
// Once true, it stays so through swaps and outages.
func (s *Server) Ready() bool { return s.ready.Load() && !s.draining.Load() }

// Drain asks for the server's packs to be placed elsewhere, and returns when others serve them,
// when no other server can, or when ctx ends. The server answers throughout.
func (s *Server) Drain(ctx context.Context) error {
	if s.draining.Store(true); s.options.ID == "" {
		return nil
	}
	for {
		if err := s.sync(ctx, false); err != nil {
			return fmt.Errorf("draining: %w", err)
		}
		if !s.unsettled.Load() {
			return nil
		}
		cluster.Sleep(ctx, min(s.options.Poll, 200*time.Millisecond))
	}
}

// Close waits for queries under way, and removes the server's files and its report. Run must have returned.
func (s *Server) Close() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	if s.closed {
		return nil
	}
	s.closed, s.contents = true, nil
	s.ready.Store(false)
	err := s.drop(func(*file) bool { return true })
	s.withdraw()
	return errors.Join(err, s.folder.remove())
}

// Status describes the server as its report does.
func (s *Server) Status() packsearch.ServerStatus { return s.report.Load().Status() }
