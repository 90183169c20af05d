package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/packsearch/packsearch/internal/address"
)

type pageCommand struct{}

// Run sends each request through serp, a router and a server. The page has its filters' counts.
func (pageCommand) Run(ctx context.Context, b *bench) (err error) {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	_, host, err := address.URL(pages[0].URL)
	if err != nil {
		return err
	}
	baseline, err := b.bleve(pages)
	if err != nil {
		return err
	}
	debug.FreeOSMemory()
	bleve, err := b.load(ctx, queries, time.Second, baseline.Ask)
	if err = errors.Join(err, baseline.Close()); err != nil {
		return err
	}
	bucket := filepath.Join(b.scratch, "bucket")
	for _, args := range [][]string{{"add", b.Pages}, {"pack"}} {
		if _, err := b.run(ctx, append(args, "--bucket", bucket)...); err != nil {
			return err
		}
	}
	var front string
	for _, role := range []string{"server", "router", "serp"} {
		args := []string{role, "--bucket", bucket}
		if role == "serp" {
			args = []string{role, "--api", front}
		}
		p, failure := b.start(ctx, args...)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, p.stop()) }()
		front = p.URL
	}
	page := "/search?site=" + host + "&q="
	if err := await(ctx, front+page+"a"); err != nil {
		return err
	}
	fmt.Printf("| %d pages | Requests/s | Against bleve | p50 | p99 |\n|---|--:|--:|--:|--:|\n", len(pages))
	row := func(name string, r rate) {
		fmt.Printf("| %s | %.0f | %.1fx | %s | %s |\n", name, r.PerSecond, r.PerSecond/bleve.PerSecond, r.P50, r.P99)
	}
	row("bleve, JSON, one hop", bleve)
	defer func(plain http.RoundTripper) { client.Transport = plain }(client.Transport)
	for i, c := range []struct {
		name, path string
		transport  http.RoundTripper
	}{
		{"JSON, three hops", "/api/v1" + page, client.Transport},
		{"The page, three hops", page, client.Transport},
		{"The page with gzip, three hops", page, acceptGzip{client.Transport}},
	} {
		client.Transport = c.transport
		// Each has its own queries, or the later ones would find their postings cached.
		share := len(queries) / 3
		r, err := b.load(ctx, queries[i*share:(i+1)*share], b.Duration, getter(front+c.path))
		if err != nil {
			return err
		}
		row(c.name, r)
	}
	return nil
}

// acceptGzip asks as a browser does. It leaves the answer compressed.
type acceptGzip struct{ http.RoundTripper }

func (t acceptGzip) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Accept-Encoding", "gzip, deflate")
	return t.RoundTripper.RoundTrip(r)
}
