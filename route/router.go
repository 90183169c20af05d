// Package route places packs on servers, and sends each query to a server that holds its pack.
//
// Any number of routers can run at once. Each follows the bucket and asks the servers what they
// hold, and one of them plans. Queries follow what servers report, never the plan.
package route

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route/api"
)

// Options configure a [Router]. The zero value works.
type Options struct {
	// Replicas is the number of servers that should hold each pack, 2 by default.
	Replicas int
	// Watch makes a router that only routes. It never plans, and writes nothing to the bucket.
	Watch bool
	// ID orders the routers: the live one with the lowest plans. By default the newest
	// router has the lowest, so that a restart does not wait for the old one's lease.
	ID string
	// Poll is how often Run looks for new packs and settings, 2 seconds by default.
	Poll  time.Duration
	Hints *hint.Bus
	// ServerTopic is where to tell one server of a new plan, with {id} for its ID.
	// By default one hint goes to the topic of Hints.
	ServerTopic string
	// DeadAfter is how long a server may be unreachable before its packs are placed again, 5 seconds by default.
	DeadAfter time.Duration
	// SlowAfter is how long a query waits for a server before it also tries another, 250 ms by default.
	SlowAfter time.Duration
	// MaxInFlight bounds the queries under way, 512 by default. More get [packsearch.ErrUnavailable].
	MaxInFlight int
	// Transport calls the servers. The default connects directly, without a proxy.
	Transport http.RoundTripper
	Logger    *slog.Logger
}

// A Router implements [packsearch.Router]. It is safe for concurrent use.
type Router struct {
	store   *store.Store
	options Options
	// client turns Go calls into the requests that the router forwards.
	client *api.Client

	table             atomic.Pointer[table]
	ready             atomic.Bool
	inFlight, doubled atomic.Int64

	reading, planning, probing cluster.Loop
	// One goroutine at a time reads the contents, and one the roster.
	contentsTurn, rosterTurn   sync.Mutex
	roster                     *cluster.Roster
	contentsWatch, rosterWatch store.Watch
	planned                    *table // what the plan in force was made from

	mu       sync.Mutex
	contents *cluster.Contents
	looked   time.Time // when the contents were last read
	known    time.Time // when the roster was first read
	stirred  time.Time // when the servers were last given news
	planner  string
	plan     *cluster.Plan
	peers    map[string]*peer
}

var _ packsearch.Router = (*Router)(nil)

// New returns a router that knows nothing until Sync or Run. It does not close the bucket. The options may be nil.
func New(bucket *blob.Bucket, options *Options) *Router {
	o := *cmp.Or(options, &Options{})
	o.Replicas, o.MaxInFlight = cmp.Or(o.Replicas, 2), cmp.Or(o.MaxInFlight, 512)
	o.Poll, o.DeadAfter, o.SlowAfter = cmp.Or(o.Poll, 2*time.Second), cmp.Or(o.DeadAfter, 5*time.Second), cmp.Or(o.SlowAfter, 250*time.Millisecond)
	o.ID = cmp.Or(o.ID, fmt.Sprintf("%x-%.4s", math.MaxInt64/1000-time.Now().UnixMicro(), rand.Text()))
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.Transport == nil {
		o.Transport = &http.Transport{
			DialContext: (&net.Dialer{Timeout: probeTimeout}).DialContext, TLSHandshakeTimeout: probeTimeout,
			MaxIdleConnsPerHost: o.MaxInFlight, IdleConnTimeout: time.Minute, DisableCompression: true, ReadBufferSize: 16 << 10,
		}
	}
	r := &Router{
		store: store.New(bucket), options: o, peers: map[string]*peer{},
		reading: cluster.NewLoop(), planning: cluster.NewLoop(), probing: cluster.NewLoop(),
	}
	r.client = api.NewClient("http://cluster", &http.Client{Transport: forwarder{r}})
	r.table.Store(&table{replaced: make(chan struct{})})
	return r
}

func (r *Router) check() error {
	if o := r.options; min(o.Replicas, o.MaxInFlight) < 0 || min(o.Poll, o.DeadAfter, o.SlowAfter) < 0 {
		return invalid.Errorf("a router's numbers and times must not be negative")
	}
	return nil
}

// Sync reads the bucket, asks each server what it holds and, if it is this router's turn, plans.
func (r *Router) Sync(ctx context.Context) error {
	if err := r.check(); err != nil {
		return err
	}
	r.contentsWatch.Doubt()
	r.rosterWatch.Doubt()
	if err := errors.Join(r.readContents(ctx), r.readRoster(ctx)); err != nil {
		return err
	}
	var probes sync.WaitGroup
	r.probeAll(ctx, &probes)
	probes.Wait()
	return r.readRoster(ctx)
}

// Run follows the bucket and the servers, and plans, until ctx ends.
// When the bucket cannot be read, it goes on routing by what it knew.
func (r *Router) Run(ctx context.Context) error {
	if err := r.check(); err != nil {
		return err
	}
	defer r.options.Hints.Listen(r.hear)()
	var running sync.WaitGroup
	log, poll := r.options.Logger, r.options.Poll
	running.Go(func() {
		r.reading.Run(ctx, log, "still routing to the packs that were known", func() (time.Duration, error) {
			if err := r.readContents(ctx); err != nil {
				return min(poll, cluster.RouterBeat), err
			}
			return poll, nil
		})
	})
	running.Go(func() {
		r.planning.Run(ctx, log, "still routing to the servers that were known", func() (time.Duration, error) {
			return min(poll, cluster.RouterBeat), r.readRoster(ctx)
		})
	})
	r.probing.Run(ctx, log, "", func() (time.Duration, error) {
		return min(poll, r.probeAll(ctx, &running)), nil
	})
	running.Wait()
	if transport, ok := r.options.Transport.(interface{ CloseIdleConnections() }); ok {
		transport.CloseIdleConnections()
	}
	r.resign(ctx)
	return nil
}

func (r *Router) hear(h hint.Hint) {
	if h.Kind == hint.Missed || h.Kind == hint.HostPack || h.Kind == hint.Pack || h.Kind == hint.Settings {
		r.contentsWatch.Doubt()
		r.reading.Wake()
	}
	if h.Kind == hint.Missed || h.Kind == hint.Report || h.Kind == hint.Plan {
		r.rosterWatch.Doubt()
		r.planning.Wake()
		r.probing.Wake()
	}
}

func (r *Router) readContents(ctx context.Context) error {
	r.contentsTurn.Lock()
	defer r.contentsTurn.Unlock()
	ctx, cancel := context.WithTimeout(ctx, cluster.BucketTimeout)
	defer cancel()
	start := time.Now()
	contents, err := cluster.ReadContents(ctx, r.store, &r.contentsWatch, r.contents, r.options.Logger)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.looked = start; contents != r.contents {
		r.contents = contents
		r.rebuild()
		r.tellServers()
	}
	return nil
}

// Ready reports whether the router has read the bucket and can route. In a cluster that
// is just starting, it waits a few seconds for servers to appear and load their packs.
func (r *Router) Ready() bool {
	if r.ready.Load() {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.contents == nil || r.known.IsZero() {
		return false
	}
	const patience = 5 * time.Second
	loading, problems := false, r.problems()
	for id := range r.contents.Needed {
		loading = loading || r.table.Load().packs[id] == nil && problems[id] == nil
	}
	if !loading || time.Since(r.known) > patience {
		r.ready.Store(true)
	}
	return r.ready.Load()
}
