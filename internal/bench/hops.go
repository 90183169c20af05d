package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"runtime/debug"
	"sync"
)

type hopsCommand struct{}

func (hopsCommand) Run(ctx context.Context, b *bench) (err error) {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	bucket, _, err := b.packed(ctx)
	if err != nil {
		return err
	}
	baseline, err := b.bleve(pages)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, baseline.Close()) }()
	ours, itself := &crew{bench: b}, &crew{bench: &bench{}}
	defer ours.dismiss()
	defer itself.dismiss()
	itself.Binary, itself.err = os.Executable()
	server := ours.hire(ctx, "server", "--bucket", bucket, "--dir", b.scratch)
	router := ours.hire(ctx, "router", "--bucket", bucket)
	page, routing := ours.hire(ctx, "serp", "--api", router.URL), ours.hire(ctx, "serp", "--bucket", bucket)
	proxy := itself.hire(ctx, "proxy", server.URL)
	if err := errors.Join(ours.err, itself.err); err != nil {
		return err
	}
	api, html := "/api/v1/search?site="+b.host+"&q=", "/search?site="+b.host+"&q="
	names := []string{"Server", "ReverseProxy, server", "Router, server", "Page, router, server", "Page with its own router, server", "bleve"}
	paths := []ask{getter(server.URL + api), getter(proxy.URL + api), getter(router.URL + api), getter(page.URL + html), getter(routing.URL + html), baseline.Ask}
	rates, err := b.raceApart(ctx, queries, b.Duration/2, paths...)
	if err != nil {
		return err
	}
	fmt.Println("| Path | Requests/s | Requests/min | p50 and p99 |\n|---|--:|--:|--:|")
	for i, r := range rates {
		fmt.Printf("| %s | %.0f | %.0f | %s |\n", names[i], r.PerSecond, 60*r.PerSecond, r.latencies())
	}
	fmt.Printf("\nThe router does %.0f%% of the proxy. Page, router and server do %.1fx bleve.\n", 100*rates[2].times(rates[1]), rates[3].times(rates[5]))
	return nil
}

// proxyCommand is the router's baseline: a bare reverse proxy that keeps its connections.
type proxyCommand struct {
	To   *url.URL `arg:""`
	Addr string
}

func (c proxyCommand) Run() error {
	proxy := httputil.NewSingleHostReverseProxy(c.To)
	proxy.Transport, proxy.BufferPool = client.Transport, &buffers{}
	debug.SetGCPercent(800) // as the router has it
	return http.ListenAndServe(c.Addr, proxy)
}

type buffers struct{ pool sync.Pool }

func (b *buffers) Put(buffer []byte) { b.pool.Put(&buffer) }

func (b *buffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 32<<10)
}
