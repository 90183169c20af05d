// Package hint tells the loops of a cluster that something in the bucket changed.
//
// The bucket is the only truth, and every loop also polls it. A hint makes a
// loop run now, so one that is lost, late or doubled costs only time.
package hint

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/pubsub"

	"github.com/packsearch/packsearch/internal/invalid"
)

// A Hint says what changed. On a broker it is JSON: {"kind":"pages","name":"www.va.gov"}.
type Hint struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
}

// A Kind is a kind of change. Listeners ignore those that they do not know.
type Kind string

// The kinds of change, and what each one's Name is.
const (
	Missed   Kind = ""         // none: a subscription has just opened, so anything may have changed
	Pages    Kind = "pages"    // a host whose pages were stored or deleted
	HostPack Kind = "hostpack" // a host with a new pack
	Pack     Kind = "pack"     // a domain, group or facet set with a new pack
	Settings Kind = "settings" // a site with new settings
	Report   Kind = "report"   // a server with a new report
	Plan     Kind = "plan"     // a server that a new plan concerns, or none
)

// Options configure a [Bus]. With no URLs, hints stay in the process.
type Options struct {
	// Topic is the gocloud URL that hints are sent to, and Subscription the one that they come from.
	Topic, Subscription string
	// Mux opens the URLs, and opens them again after a failure. The default is [pubsub.DefaultURLMux].
	Mux    *pubsub.URLMux
	Logger *slog.Logger
}

// A Bus sends and receives hints. It is safe for concurrent use, and a nil Bus carries none.
type Bus struct {
	options Options
	ctx     context.Context
	stop    context.CancelFunc
	receive sync.Once
	running sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	listeners map[*func(Hint)]bool
	outboxes  map[string]*outbox
	sending   sync.WaitGroup
}

// Open returns a bus, which the caller must close. The options may be nil. A URL
// that no driver opens is an error. A broker that is down is not: it is tried again.
func Open(options *Options) (*Bus, error) {
	o := *cmp.Or(options, &Options{})
	o.Mux, o.Logger = cmp.Or(o.Mux, pubsub.DefaultURLMux()), cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.Topic != "" && !o.Mux.ValidTopicScheme(scheme(o.Topic)) {
		return nil, invalid.Errorf("the topic must be a URL with one of the schemes %v", o.Mux.TopicSchemes())
	}
	if o.Subscription != "" && !o.Mux.ValidSubscriptionScheme(scheme(o.Subscription)) {
		return nil, invalid.Errorf("the subscription must be a URL with one of the schemes %v", o.Mux.SubscriptionSchemes())
	}
	b := &Bus{options: o, listeners: map[*func(Hint)]bool{}, outboxes: map[string]*outbox{}}
	b.ctx, b.stop = context.WithCancel(context.Background())
	return b, nil
}

// Local returns a bus that joins the roles of one process. It need not be closed.
func Local() *Bus {
	b, _ := Open(nil) // Only a URL can be wrong.
	return b
}

func scheme(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Scheme
}

// Send gives hints to this bus's listeners, and to its topic in the background. It does not block.
func (b *Bus) Send(hints ...Hint) {
	if b != nil {
		b.deliver(hints...)
		b.SendTo(b.options.Topic, hints...)
	}
}

// Listen calls handle with each hint that is sent on this bus or comes from its
// subscription, until stop is called. Calls may overlap, and must not block.
func (b *Bus) Listen(handle func(Hint)) (stop func()) {
	if b == nil {
		return func() {}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners[&handle] = true
	if b.options.Subscription != "" && !b.closed {
		b.receive.Do(func() { b.running.Go(b.subscribe) })
	}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.listeners, &handle)
	}
}

func (b *Bus) deliver(hints ...Hint) {
	b.mu.Lock()
	listeners := slices.Collect(maps.Keys(b.listeners))
	b.mu.Unlock()
	for _, handle := range listeners {
		for _, h := range hints {
			(*handle)(h)
		}
	}
}

// patience bounds the wait for a broker on the way out.
const patience = 3 * time.Second

// Close tries for a few seconds to send the hints that are waiting, and then leaves the broker.
func (b *Bus) Close() {
	if b == nil {
		return
	}
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	defer time.AfterFunc(patience, b.stop).Stop()
	b.sending.Wait()
	b.stop()
	b.running.Wait()
	for _, o := range b.outboxes {
		o.close()
	}
}

func newBackOff() *backoff.ExponentialBackOff {
	wait := backoff.NewExponentialBackOff()
	wait.InitialInterval, wait.MaxInterval = 100*time.Millisecond, 5*time.Second
	return wait
}

func shutDown(handle interface{ Shutdown(context.Context) error }) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = handle.Shutdown(ctx) // It repeats the error that ended the handle.
}
