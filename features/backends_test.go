package features

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/cucumber/godog"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	natsserver "github.com/nats-io/nats-server/v2/server"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob"
	_ "gocloud.dev/pubsub/rabbitpubsub"

	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/pack/hint/natshint"
)

// A broker carries one scenario's hints. Scenarios tagged @broker need one.
type broker interface {
	// connect returns what a process with a queue of its own would use. With no name it only sends.
	connect(w *world, name string) hint.Options
	start(w *world)
	stop(w *world)
}

type brokerKey struct{}

func (w *world) useBroker(b broker) { w.ctx = context.WithValue(w.ctx, brokerKey{}, b) }

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		s.Step(`^the broker stops$`, func() { w.ctx.Value(brokerKey{}).(broker).stop(w) })
		s.Step(`^the broker starts$`, func() { w.ctx.Value(brokerKey{}).(broker).start(w) })
	})
}

// hints returns one process's bus, or nil if there is no broker.
func (w *world) hints(name string) *hint.Bus {
	b, ok := w.ctx.Value(brokerKey{}).(broker)
	if !ok {
		return nil
	}
	options := b.connect(w, name)
	bus, err := hint.Open(&options)
	require.NoError(w.T, err)
	w.cleanup(bus.Close)
	return bus
}

func TestFeaturesOnAFolder(t *testing.T) {
	t.Parallel()
	runFeatures(t, "~@broker", func(w *world) *blob.Bucket {
		bucket, err := fileblob.OpenBucket(w.dir(), &fileblob.Options{NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
		require.NoError(w.T, err)
		return bucket
	})
}

func TestFeaturesOnNATSAndAnS3Fake(t *testing.T) {
	objects := s3mem.New()
	require.NoError(t, objects.CreateBucket("features"))
	s3 := httptest.NewServer(gofakes3.New(objects).Server())
	t.Cleanup(s3.Close)
	runOnS3(t, s3.URL, func() broker { return &natsBroker{port: natsserver.RANDOM_PORT} })
}

// TestFeaturesOnRabbitMQAndS3 runs against the servers that .ci/backends starts.
func TestFeaturesOnRabbitMQAndS3(t *testing.T) {
	endpoint := os.Getenv("FEATURES_S3_ENDPOINT")
	if endpoint == "" {
		t.Skip("run .ci/backends")
	}
	runOnS3(t, endpoint, func() broker { return rabbitBroker{rand.Text()} })
}

func runOnS3(t *testing.T, endpoint string, newBroker func() broker) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "features", "AWS_SECRET_ACCESS_KEY": "features", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	runFeatures(t, "", func(w *world) *blob.Bucket {
		w.useBroker(newBroker())
		bucket, err := blob.OpenBucket(w.ctx, fmt.Sprintf("s3://features?endpoint=%s&use_path_style=true&region=us-east-1&prefix=%s/"+
			"&request_checksum_calculation=when_required&response_checksum_validation=when_required", endpoint, rand.Text()))
		require.NoError(w.T, err)
		return bucket
	})
}

// A natsBroker starts when it is first needed, and keeps its port through a restart.
type natsBroker struct {
	server *natsserver.Server
	port   int
}

func (b *natsBroker) connect(w *world, name string) hint.Options {
	if b.server == nil {
		b.start(w)
		w.cleanup(func() { b.stop(w) })
	}
	opener := &natshint.Opener{Server: fmt.Sprint("nats://127.0.0.1:", b.port)}
	w.cleanup(opener.Close)
	options := hint.Options{Topic: "nats://hints", Mux: opener.Mux()}
	if name != "" {
		options.Subscription = options.Topic
	}
	return options
}

func (b *natsBroker) start(w *world) {
	var err error
	b.server, err = natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: b.port, NoLog: true, NoSigs: true})
	require.NoError(w.T, err)
	b.server.Start()
	require.True(w.T, b.server.ReadyForConnections(time.Minute))
	b.port = b.server.Addr().(*net.TCPAddr).Port
}

func (b *natsBroker) stop(*world) {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

// A rabbitBroker is a fanout exchange on the server at RABBIT_SERVER_URL, as docs/cluster.md says to declare it.
type rabbitBroker struct{ exchange string }

func (b rabbitBroker) connect(w *world, name string) hint.Options {
	connection, err := amqp.Dial(os.Getenv("RABBIT_SERVER_URL"))
	require.NoError(w.T, err)
	defer func() { assert.NoError(w.T, connection.Close()) }()
	channel, err := connection.Channel()
	require.NoError(w.T, err)
	require.NoError(w.T, channel.ExchangeDeclare(b.exchange, amqp.ExchangeFanout, true, false, false, false, nil))
	options := hint.Options{Topic: "rabbit://" + b.exchange}
	if name != "" {
		queue := b.exchange + "-" + name
		_, err = channel.QueueDeclare(queue, true, false, false, false, nil)
		require.NoError(w.T, err)
		require.NoError(w.T, channel.QueueBind(queue, "", b.exchange, false, nil))
		options.Subscription = "rabbit://" + queue
	}
	return options
}

func (b rabbitBroker) start(w *world) { b.control(w, "start_app") }
func (b rabbitBroker) stop(w *world)  { b.control(w, "stop_app") }

func (rabbitBroker) control(w *world, command string) {
	out, err := exec.CommandContext(w.ctx, os.Getenv("FEATURES_RABBITMQCTL"), command).CombinedOutput()
	require.NoError(w.T, err, "%s", out)
}
