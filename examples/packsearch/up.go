package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/facet/explore"
	"github.com/packsearch/packsearch/facet/mlab"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/api"
	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp"
	"github.com/packsearch/packsearch/serp/searchgov"
)

type upCommand struct {
	Bucket string `default:"packsearch-data" placeholder:"B" help:"A folder or a gocloud URL."`
	Addr   string `default:"127.0.0.1:8080" help:"Where to listen."`
	sourceFlags
}

func (c *upCommand) Run(ctx context.Context, log *slog.Logger) error {
	return bucketFlag{c.Bucket}.use(ctx, true, func(bucket *blob.Bucket) error {
		packer := pack.New(bucket, &pack.Options{Logger: log})
		if err := c.add(ctx, packer); err != nil {
			return err
		}
		if _, err := packer.PackAll(ctx); err != nil {
			return err
		}
		server := serve.New(bucket, &serve.Options{Logger: log})
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return server.Run(ctx) })
		group.Go(func() error {
			return listen(ctx, c.Addr, publicHandler(server, server.Ready, log))
		})
		return errors.Join(group.Wait(), server.Close())
	})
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
