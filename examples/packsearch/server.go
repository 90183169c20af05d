package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route/serve"
)

type serverCommand struct {
	bucketFlag
	Addr      string        `default:"127.0.0.1:8081" placeholder:"A" help:"Where to listen (${default})."`
	Advertise string        `placeholder:"URL" help:"Where routers reach this server, if not where it listens."`
	ID        string        `help:"A name that no other server has. It replaces {id} in --subscription. The default is the machine's name and the port."`
	Dir       string        `placeholder:"D" help:"Where to keep packs. The default is the temporary folder."`
	Space     byteSize      `placeholder:"SIZE" help:"The most that packs may take, such as 5GiB. The default is what the disk has free."`
	Cache     byteSize      `placeholder:"SIZE" help:"Memory for what is looked up in packs. The default is a sixteenth of their size, from 64 to 160 MiB."`
	Drain     time.Duration `default:"30s" help:"How long to wait, when told to stop, for others to take over the packs."`
	roleFlags
	hintFlags
}

func (c *serverCommand) Run(ctx context.Context, log *slog.Logger) error {
	listener, err := bind("Listening", c.Addr)
	if err != nil {
		return err
	}
	machine, _ := os.Hostname()
	local := listener.Addr().(*net.TCPAddr)
	host, port := local.IP.String(), strconv.Itoa(local.Port)
	if local.IP.IsUnspecified() {
		host = machine
	}
	c.ID = cmp.Or(c.ID, machine[:min(len(machine), 58)]+"-"+port)
	c.Subscription = strings.ReplaceAll(c.Subscription, "{id}", url.QueryEscape(c.ID))
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(hints *hint.Bus) error {
			server := serve.New(bucket, &serve.Options{
				ID: c.ID, URL: cmp.Or(c.Advertise, "http://"+net.JoinHostPort(host, port)), Dir: c.Dir,
				Space: int64(c.Space), CacheBytes: int64(c.Cache), Poll: c.Poll, Hints: hints, Logger: log,
			})
			status := func(context.Context) (packsearch.Status, error) {
				return packsearch.Status{Servers: []packsearch.ServerStatus{server.Status()}}, nil
			}
			err := c.serveWhile(ctx, listener, server.Handler(), status, func(ctx context.Context) error {
				if err := server.Run(ctx); err != nil {
					return err
				}
				ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.Drain)
				defer cancel()
				if err := server.Drain(ctx); err != nil {
					log.Warn("stopping before others have taken over", "error", err)
				}
				return nil
			})
			return errors.Join(err, server.Close())
		})
	})
}
