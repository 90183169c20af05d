package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/facet/explore"
	"github.com/packsearch/packsearch/facet/mlab"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route/api"
	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp"
	"github.com/packsearch/packsearch/serp/searchgov"
)

type upCommand struct {
	Bucket string `placeholder:"B" help:"A folder or a gocloud URL. The default is ./packsearch-data or, with no source either, a sample in memory."`
	Addr   string `default:"127.0.0.1:8080" placeholder:"A" help:"Where to listen."`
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
			packers := c.packers(bucket, pack.Options{Hints: hints, Poll: c.Poll, Logger: log})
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
	if err == nil {
		if err := server.Sync(ctx); err != nil {
			log.Error("not ready: serving the other packs, and trying again", "error", err)
		}
	}
	return err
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

// publicHandler is all that visitors can reach. If ready is nil, /readyz is always 200.
func publicHandler(backend api.Backend, ready func() bool, log *slog.Logger) http.Handler {
	mux := http.NewServeMux()
	json := api.NewHandler(backend, &api.Options{Ready: ready, Logger: log})
	for _, path := range []string{"/api/v1/", "/healthz", "/readyz"} {
		mux.Handle(path, json)
	}
	mlab.Mount(mux, backend, &mlab.Options{Logger: log})
	mux.Handle("GET /facets/{name}", explore.New(backend, &explore.Options{Logger: log}))
	page := serp.New(backend, &serp.Options{FacetPath: "/facets/", Logger: log})
	mux.Handle("/", searchgov.New(backend, page, &searchgov.Options{Logger: log}))
	return mux
}
