package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route"
)

type routerCommand struct {
	bucketFlag
	Addr        string        `default:"127.0.0.1:8082" placeholder:"A" help:"Where to listen (${default})."`
	Replicas    int           `default:"2" placeholder:"N" help:"How many servers should hold each pack (${default})."`
	ID          string        `help:"Of the live routers, the one with the lowest ID plans. By default that is the newest."`
	DeadAfter   time.Duration `default:"5s" help:"How long a server may be unreachable before its packs are placed again."`
	ServerTopic string        `placeholder:"URL" help:"Each server's own queue for news of a plan, with {id} for its ID. The default is --topic."`
	routingFlags
	roleFlags
	hintFlags
}

type routingFlags struct {
	SlowAfter   time.Duration `default:"250ms" help:"How long a query waits for a server before it also tries another."`
	MaxInFlight int           `default:"512" placeholder:"N" help:"Queries under way at once (${default}). More get 503."`
}

func (c *routerCommand) Validate() error {
	if c.Replicas < 1 || c.MaxInFlight < 1 {
		return errors.New("--replicas and --max-in-flight must be at least 1")
	}
	return nil
}

func (c *routerCommand) Run(ctx context.Context, log *slog.Logger) error {
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(hints *hint.Bus) error {
			listener, err := bind("Listening", c.Addr)
			if err != nil {
				return err
			}
			router := route.New(bucket, &route.Options{
				Replicas: c.Replicas, ID: c.ID, DeadAfter: c.DeadAfter, SlowAfter: c.SlowAfter, MaxInFlight: c.MaxInFlight,
				Poll: c.Poll, Hints: hints, ServerTopic: c.ServerTopic, Logger: log,
			})
			return c.serveWhile(ctx, listener, router.Handler(), router.Status, router.Run)
		})
	})
}
