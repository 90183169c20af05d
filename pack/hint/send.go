package hint

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/pubsub"
	"golang.org/x/sync/errgroup"
)

// An outbox holds the hints that wait for one topic, each once.
type outbox struct {
	url     string
	waiting map[Hint]bool // guarded by the bus; not nil while a goroutine drains it
	topic   *pubsub.Topic
}

// SendTo sends hints to another topic, such as one server's own queue, in the
// background. They are tried for a minute. An empty URL sends nothing.
func (b *Bus) SendTo(topic string, hints ...Hint) {
	if b == nil || topic == "" {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	o := b.outboxes[topic]
	if o == nil {
		o = &outbox{url: topic}
		b.outboxes[topic] = o
	}
	if o.waiting == nil {
		o.waiting = map[Hint]bool{}
		b.sending.Go(func() { b.drain(o) })
	}
	for _, h := range hints {
		o.waiting[h] = true
	}
}

func (b *Bus) drain(o *outbox) {
	for hints := b.take(o); len(hints) > 0; hints = b.take(o) {
		_, err := backoff.Retry(b.ctx, func() (struct{}, error) {
			err := o.send(b.ctx, b.options.Mux, hints)
			if err != nil {
				o.close() // Some drivers' topics never redial.
			}
			return struct{}{}, err
		}, backoff.WithBackOff(newBackOff()), backoff.WithMaxElapsedTime(time.Minute), backoff.WithNotify(b.warnOnce("hints are not being sent")))
		if err != nil {
			b.options.Logger.Warn("hints dropped: polling will find their changes", "count", len(hints))
		}
	}
}

func (b *Bus) warnOnce(message string) backoff.Notify {
	warned := false
	return func(err error, _ time.Duration) {
		if !warned && b.ctx.Err() == nil {
			b.options.Logger.Warn(message, "error", err.Error()) // As an error, gocloud's would log its stack.
		}
		warned = true
	}
}

func (b *Bus) take(o *outbox) map[Hint]bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	hints := o.waiting
	if o.waiting = nil; len(hints) > 0 {
		o.waiting = map[Hint]bool{}
	}
	return hints
}

func (o *outbox) send(ctx context.Context, mux *pubsub.URLMux, hints map[Hint]bool) (err error) {
	if o.topic == nil {
		if o.topic, err = mux.OpenTopic(ctx, o.url); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(64) // Drivers batch only the sends that overlap.
	for h := range hints {
		body, _ := json.Marshal(h) // Two strings always encode.
		group.Go(func() error { return o.topic.Send(ctx, &pubsub.Message{Body: body}) })
	}
	return group.Wait()
}

func (o *outbox) close() {
	// A topic in memory is shared by name, so shutting it down would end it for the whole process.
	if o.topic != nil && scheme(o.url) != "mem" {
		shutDown(o.topic)
	}
	o.topic = nil
}
