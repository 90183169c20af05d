// Package natshint opens nats:// URLs for hints.
//
// gocloud's own opener remembers a failed dial for ever, and gives up on a
// server that stays down. This one dials again whenever it has no connection.
package natshint

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"gocloud.dev/pubsub"
	"gocloud.dev/pubsub/natspubsub"
)

// An Opener opens topics and subscriptions on one connection, which Close ends.
type Opener struct {
	// Server is the URL of a NATS server, or several with commas between them.
	Server string
	// Options add to the connection's, such as credentials.
	Options []nats.Option

	mu         sync.Mutex
	connection *nats.Conn
}

// Mux returns a mux that opens nats:// with o, and other schemes as [pubsub.DefaultURLMux] does.
func (o *Opener) Mux() *pubsub.URLMux {
	mux, others := new(pubsub.URLMux), pubsub.DefaultURLMux()
	mux.RegisterTopic(natspubsub.Scheme, o)
	mux.RegisterSubscription(natspubsub.Scheme, o)
	for _, scheme := range others.TopicSchemes() {
		if scheme != natspubsub.Scheme {
			mux.RegisterTopic(scheme, others)
		}
	}
	for _, scheme := range others.SubscriptionSchemes() {
		if scheme != natspubsub.Scheme {
			mux.RegisterSubscription(scheme, others)
		}
	}
	return mux
}

func (o *Opener) dial() (*natspubsub.URLOpener, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.Server == "" {
		return nil, errors.New("no NATS server is named: set NATS_SERVER_URL")
	}
	if o.connection == nil || o.connection.IsClosed() {
		// A silent reconnection would hide from subscribers that they missed messages.
		connection, err := nats.Connect(o.Server, append([]nats.Option{nats.NoReconnect(), nats.PingInterval(10 * time.Second)}, o.Options...)...)
		if err != nil {
			return nil, err
		}
		o.connection = connection
	}
	return &natspubsub.URLOpener{Connection: o.connection}, nil
}

// OpenTopicURL implements [pubsub.TopicURLOpener].
func (o *Opener) OpenTopicURL(ctx context.Context, u *url.URL) (*pubsub.Topic, error) {
	opener, err := o.dial()
	if err != nil {
		return nil, err
	}
	return opener.OpenTopicURL(ctx, u)
}

// OpenSubscriptionURL implements [pubsub.SubscriptionURLOpener]. The subscription
// leaves the server when ctx ends, which its Shutdown does not do.
func (o *Opener) OpenSubscriptionURL(ctx context.Context, u *url.URL) (*pubsub.Subscription, error) {
	opener, err := o.dial()
	if err != nil {
		return nil, err
	}
	subscription, err := opener.OpenSubscriptionURL(ctx, u)
	if err != nil {
		return nil, err
	}
	if inner := new(nats.Subscription); subscription.As(&inner) {
		context.AfterFunc(ctx, func() { _ = inner.Unsubscribe() })
	}
	_ = opener.Connection.FlushTimeout(2 * time.Second) // Now the server knows of it, or else Receive fails.
	return subscription, nil
}

// Close sends what is buffered and ends the connection.
func (o *Opener) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.connection != nil {
		_ = o.connection.FlushTimeout(time.Second)
		o.connection.Close()
	}
}
