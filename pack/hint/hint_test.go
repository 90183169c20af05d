package hint_test

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/pubsub"
	"gocloud.dev/pubsub/mempubsub"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack/hint"
)

func Example() {
	// With a Topic and a Subscription, hints also reach other processes.
	bus, _ := hint.Open(&hint.Options{})
	defer bus.Close()
	stop := bus.Listen(func(h hint.Hint) { fmt.Println(h.Kind, h.Name) })
	defer stop()
	bus.Send(hint.Hint{Kind: hint.Pages, Name: "www.example.gov"})
	// Output: pages www.example.gov
}

// A broker is in memory, and opens nothing while it is down.
type broker struct {
	mempubsub.URLOpener
	down atomic.Bool
}

func (b *broker) OpenTopicURL(ctx context.Context, u *url.URL) (*pubsub.Topic, error) {
	if b.down.Load() {
		return nil, io.ErrClosedPipe
	}
	return b.URLOpener.OpenTopicURL(ctx, u)
}

func (b *broker) open(t *testing.T, topic, subscription string) (*hint.Bus, func() []hint.Hint) {
	mux := new(pubsub.URLMux)
	mux.RegisterTopic("mem", b)
	mux.RegisterSubscription("mem", b)
	bus, err := hint.Open(&hint.Options{Topic: topic, Subscription: subscription, Mux: mux})
	require.NoError(t, err)
	t.Cleanup(func() {
		bus.Close()
		time.Sleep(time.Second) // The driver sleeps between looks, whatever its context says.
	})
	var mu sync.Mutex
	var heard []hint.Hint
	bus.Listen(func(h hint.Hint) {
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, h)
	})
	return bus, func() (hints []hint.Hint) {
		time.Sleep(10 * time.Second)
		mu.Lock()
		defer mu.Unlock()
		hints, heard = heard, nil
		return hints
	}
}

var changed, missed = hint.Hint{Kind: hint.Pages, Name: "a.gov"}, hint.Hint{Kind: hint.Missed}

func TestHintsWaitForABrokerAndGoOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b broker
		_, heard := b.open(t, "", "mem://all")
		assert.Equal(t, []hint.Hint{missed}, heard())

		b.down.Store(true)
		_, late := b.open(t, "", "mem://other")
		sender, _ := b.open(t, "mem://all", "")
		sender.Send(changed, changed, changed)
		assert.Empty(t, append(heard(), late()...))
		b.down.Store(false)
		assert.Equal(t, []hint.Hint{changed}, heard())
		assert.Equal(t, []hint.Hint{missed}, late())

		sender.SendTo("mem://other", changed)
		assert.Empty(t, heard())
		assert.Equal(t, []hint.Hint{changed}, late())
	})
}

func TestCloseSendsWhatWaitsAndSparesTheTopic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b broker
		_, heard := b.open(t, "", "mem://all")
		heard()
		topic, err := b.OpenTopicURL(t.Context(), &url.URL{Host: "all"})
		require.NoError(t, err)
		for range 2 {
			require.NoError(t, topic.Send(t.Context(), &pubsub.Message{Body: []byte("no hint")}))
			sender, _ := b.open(t, "mem://all", "")
			sender.Send(changed)
			sender.Close()
			assert.Equal(t, []hint.Hint{changed}, heard())
		}
	})
}

func TestCloseGivesUpOnABrokerThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b broker
		b.down.Store(true)
		sender, _ := b.open(t, "mem://all", "mem://all")
		start := time.Now()
		sender.Send(changed)
		sender.Close()
		assert.Equal(t, 3*time.Second, time.Since(start))
	})
}

func TestAnUnknownSchemeIsRefused(t *testing.T) {
	for _, options := range []hint.Options{{Topic: "pigeon://loft"}, {Subscription: "no url"}} {
		_, err := hint.Open(&options)
		assert.ErrorIs(t, err, packsearch.ErrInvalid)
	}
}

func TestANilBusCarriesNothing(t *testing.T) {
	var bus *hint.Bus
	defer bus.Close()
	defer bus.Listen(func(h hint.Hint) { t.Error(h) })()
	bus.Send(changed)
	bus.SendTo("mem://all", changed)
}
