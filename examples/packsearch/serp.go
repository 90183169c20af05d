package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/facet/explore"
	"github.com/packsearch/packsearch/facet/mlab"
	"github.com/packsearch/packsearch/internal/web"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route"
	"github.com/packsearch/packsearch/route/api"
	"github.com/packsearch/packsearch/serp"
	"github.com/packsearch/packsearch/serp/searchgov"
)

type serpCommand struct {
	Addr   string `default:"127.0.0.1:8080" placeholder:"A" help:"Where to listen (${default})."`
	API    string `placeholder:"URL" help:"A router or a server, such as http://127.0.0.1:8082."`
	Bucket string `placeholder:"B" help:"In place of --api, route to this bucket's servers directly. It saves a hop, and never plans or writes."`
	routingFlags
	roleFlags
	hintFlags
}

// Validate lets --api win, since PACKSEARCH_BUCKET may be set for every role.
func (c *serpCommand) Validate() error {
	if c.API == "" && c.Bucket == "" || c.API != "" && !web.IsURL(c.API) {
		return errors.New("give --api with a URL such as http://127.0.0.1:8082, or --bucket")
	}
	return nil
}

func (c *serpCommand) Run(ctx context.Context, log *slog.Logger) error {
	listener, err := bind("Listening", c.Addr)
	if err != nil {
		return err
	}
	if c.API != "" {
		return c.serveWhile(ctx, listener, publicHandler(api.NewClient(c.API, nil), nil, log), nil, func(ctx context.Context) error {
			<-ctx.Done()
			return nil
		})
	}
	return bucketFlag{c.Bucket}.use(ctx, false, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(hints *hint.Bus) error {
			router := route.New(bucket, &route.Options{
				Watch: true, SlowAfter: c.SlowAfter, MaxInFlight: c.MaxInFlight, Poll: c.Poll, Hints: hints, Logger: log,
			})
			return c.serveWhile(ctx, listener, publicHandler(router, router.Ready, log), router.Status, router.Run)
		})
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
