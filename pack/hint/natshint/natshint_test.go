package natshint_test

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/pack/hint/natshint"
)

func Example() {
	nats := &natshint.Opener{Server: "nats://127.0.0.1:4222"}
	defer nats.Close()
	// Nothing is dialled until a hint is sent, or something listens.
	bus, err := hint.Open(&hint.Options{Topic: "nats://packsearch", Subscription: "nats://packsearch", Mux: nats.Mux()})
	fmt.Println(err)
	bus.Close()
	// Output: <nil>
}

func start(t *testing.T, port int) *server.Server {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, NoSigs: true, NoLog: true})
	require.NoError(t, err)
	broker.Start()
	t.Cleanup(broker.Shutdown)
	require.True(t, broker.ReadyForConnections(time.Minute))
	return broker
}

func TestHintsFlowAgainAfterARestart(t *testing.T) {
	broker := start(t, server.RANDOM_PORT)
	port := broker.Addr().(*net.TCPAddr).Port
	open := func(options hint.Options) (*hint.Bus, func()) {
		nats := &natshint.Opener{Server: broker.ClientURL()}
		options.Mux = nats.Mux()
		bus, err := hint.Open(&options)
		require.NoError(t, err)
		return bus, func() {
			bus.Close()
			nats.Close()
		}
	}
	heard := make(chan hint.Hint, 10)
	expect := func(want hint.Hint) {
		select {
		case h := <-heard:
			require.Equal(t, want, h)
		case <-time.After(time.Minute):
			t.Fatal("no hint came")
		}
	}
	receiver, closeReceiver := open(hint.Options{Subscription: "nats://hints"})
	defer closeReceiver()
	receiver.Listen(func(h hint.Hint) { heard <- h })
	sender, closeSender := open(hint.Options{Topic: "nats://hints"})
	changed := hint.Hint{Kind: hint.Pages, Name: "a.gov"}

	expect(hint.Hint{Kind: hint.Missed})
	sender.Send(changed)
	expect(changed)

	broker.Shutdown()
	broker.WaitForShutdown()
	start(t, port)
	expect(hint.Hint{Kind: hint.Missed})
	sender.Send(changed)
	closeSender() // A command that exits at once still delivers.
	expect(changed)
}
