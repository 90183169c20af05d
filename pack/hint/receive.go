package hint

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// subscribe delivers the subscription's hints until the bus closes.
// Any error ends a gocloud subscription for good, so each one is followed by a new one.
func (b *Bus) subscribe() {
	wait, warn := newBackOff(), b.warnOnce("hints are not being received")
	for {
		start := time.Now()
		err := b.receiveUntilError()
		if time.Since(start) > wait.MaxInterval {
			wait, warn = newBackOff(), b.warnOnce("hints are not being received")
		}
		warn(err, 0)
		select {
		case <-b.ctx.Done():
			return
		case <-time.After(wait.NextBackOff()):
		}
	}
}

func (b *Bus) receiveUntilError() error {
	ctx, cancel := context.WithCancel(b.ctx)
	defer cancel()
	address := b.options.Subscription
	if scheme(address) == "mem" { // Its topic exists only once it has been opened.
		topic, _, _ := strings.Cut(address, "?")
		if _, err := b.options.Mux.OpenTopic(ctx, topic); err != nil {
			return err
		}
	}
	subscription, err := b.options.Mux.OpenSubscription(ctx, address)
	if err != nil {
		return err
	}
	defer shutDown(subscription)
	b.deliver(Hint{Kind: Missed})
	for {
		message, err := subscription.Receive(ctx)
		if err != nil {
			return err
		}
		message.Ack() // No deadline would outlast a build, and polling covers a crash.
		var h Hint
		if err := json.Unmarshal(message.Body, &h); err != nil {
			b.options.Logger.Warn("a message is not a hint", "error", err)
			continue
		}
		b.deliver(h)
	}
}
