package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route/serve"
)

type upCommand struct {
	Bucket string `placeholder:"B" help:"A folder or a gocloud URL. The default is ./packsearch-data or, with no source either, a sample in memory."`
	Addr   string `default:"127.0.0.1:8080" placeholder:"A" help:"Where to listen (${default})."`
	waitFlags
	sourceFlags
	buildFlags
	roleFlags
	hintFlags
}

func (c *upCommand) isSample() bool { return c.Bucket == "" && len(c.Sources) == 0 }

func (c *upCommand) Run(ctx context.Context, log *slog.Logger) error {
	location := cmp.Or(c.Bucket, "packsearch-data")
	if c.isSample() {
		location = "mem://"
	}
	listener, err := bind("Listening", c.Addr)
	if err != nil {
		return err
	}
	return bucketFlag{location}.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(hints *hint.Bus) error {
			packers := c.packers(bucket, pack.Options{Hints: hints, Quiet: c.Quiet, MaxWait: c.MaxWait, Poll: c.Poll, Logger: log})
			server := serve.New(bucket, &serve.Options{Hints: hints, Poll: c.Poll, Logger: log})
			err := c.serveWhile(ctx, listener, publicHandler(server, server.Ready, log), nil, func(ctx context.Context) error {
				if err := c.prepare(ctx, bucket, server, log); err != nil || ctx.Err() != nil {
					return err
				}
				fmt.Println("Search at", c.link(listener.Addr().(*net.TCPAddr)))
				group, ctx := errgroup.WithContext(ctx)
				group.Go(func() error { return packers.run(ctx) })
				group.Go(func() error { return server.Run(ctx) })
				return group.Wait()
			})
			return errors.Join(err, server.Close())
		})
	})
}

// prepare stores, packs and loads. The server starts last, so that it is ready only when it has every pack.
// What fails to pack or load is left to the loops, which try it again.
func (c *upCommand) prepare(ctx context.Context, bucket *blob.Bucket, server *serve.Server, log *slog.Logger) error {
	show, hide := packingBar()
	packers := c.packers(bucket, pack.Options{Progress: show, Logger: log})
	if c.isSample() {
		if err := storeSample(ctx, bucket); err != nil {
			return err
		}
	}
	if err := c.add(ctx, packers.hosts); err != nil {
		return err
	}
	_, err := packers.once(ctx)
	if hide(); ctx.Err() != nil {
		return nil
	}
	if err != nil {
		log.Error("not all is packed: serving the rest, and trying again", "error", err)
	}
	if err := server.Sync(ctx); err != nil {
		log.Error("not all is loaded: serving the rest, and trying again", "error", err)
	}
	return nil
}

func (c *upCommand) link(addr *net.TCPAddr) string {
	link := "http://" + addr.String()
	if addr.IP.IsUnspecified() {
		link = fmt.Sprint("http://localhost:", addr.Port)
	}
	if c.isSample() {
		return link + sampleSearch
	}
	return link + "/"
}
