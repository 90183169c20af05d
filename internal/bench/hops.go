package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"time"
)

type hopsCommand struct {
	Alone bool `help:"Leave out bleve."`
}

// A crew is the processes of one measurement.
type crew struct {
	*bench
	started []*process
	err     error
}

// hire starts a process, unless an earlier one failed to.
func (c *crew) hire(ctx context.Context, args ...string) *process {
	if c.err != nil {
		return &process{}
	}
	p, err := c.start(ctx, args...)
	if c.err = err; err != nil {
		return &process{}
	}
	c.started = append(c.started, p)
	return p
}

// dismiss kills whatever still runs.
func (c *crew) dismiss() {
	for _, p := range c.started {
		p.kill()
	}
}

func (p *process) kill() {
	_ = p.Process.Kill() // It may have ended.
	_ = p.Wait()
}

func (c hopsCommand) Run(ctx context.Context, b *bench) error {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	bucket, host, err := b.packed(ctx)
	if err != nil {
		return err
	}
	if c.Alone {
		pages = nil
	}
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
	api, html := "/api/v1/search?site="+host+"&q=", "/search?site="+host+"&q="
	names := []string{"Server", "ReverseProxy, server", "Router, server", "Page, router, server", "Page with its own router, server"}
	rates, err := b.interleave(ctx, queries, getter(server.URL+api), getter(proxy.URL+api), getter(router.URL+api), getter(page.URL+html), getter(routing.URL+html))
	if err != nil {
		return err
	}
	ours.dismiss()
	fmt.Println("| Path | Requests/s | Requests/min | p50 | p99 |\n|---|--:|--:|--:|--:|")
	row := func(name string, r rate) {
		fmt.Printf("| %s | %.0f | %.0f | %s | %s |\n", name, r.PerSecond, 60*r.PerSecond, r.P50, r.P99)
	}
	for i, r := range rates {
		row(names[i], r)
	}
	summary := fmt.Sprintf("\nThe router does %.0f%% of the proxy.", 100*rates[2].PerSecond/rates[1].PerSecond)
	if !c.Alone {
		baseline, err := b.bleve(pages)
		if err != nil {
			return err
		}
		r, err := b.load(ctx, queries, time.Second, baseline.Ask)
		if err = errors.Join(err, baseline.Close()); err != nil {
			return err
		}
		row("bleve", r)
		summary += fmt.Sprintf(" Page, router and server do %.1fx bleve.", rates[3].PerSecond/r.PerSecond)
	}
	fmt.Println(summary)
	return nil
}

// interleave times paths to one server in turns, each on queries that no other has sent, and returns each one's median turn.
func (b *bench) interleave(ctx context.Context, queries []string, paths ...ask) ([]rate, error) {
	const turns = 5
	share, timed := len(queries)/(turns+1)/len(paths), make([][]rate, len(paths))
	for turn := range turns + 1 {
		for i, path := range paths {
			r, err := b.drive(ctx, queries[:share], b.Duration/turns, path)
			if queries = queries[share:]; err != nil {
				return nil, err
			}
			if turn > 0 { // The first warms up.
				timed[i] = append(timed[i], r)
			}
		}
	}
	medians := make([]rate, len(paths))
	for i, rates := range timed {
		slices.SortFunc(rates, func(a, b rate) int { return int(a.PerSecond - b.PerSecond) })
		medians[i] = rates[turns/2]
	}
	return medians, nil
}

// proxyCommand is the router's baseline: a bare reverse proxy that keeps its connections.
type proxyCommand struct {
	To   *url.URL `arg:""`
	Addr string
}

func (c proxyCommand) Run() error {
	proxy := httputil.NewSingleHostReverseProxy(c.To)
	proxy.Transport = client.Transport
	return http.ListenAndServe(c.Addr, proxy)
}
