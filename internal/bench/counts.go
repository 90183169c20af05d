package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"
)

type countsCommand struct{}

func (countsCommand) Run(ctx context.Context, b *bench) error {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	// The corpus has no tags, dates or file types, and nothing to count would be too easy.
	random := rand.New(rand.NewPCG(1, 1))
	tags := rand.NewZipf(random, 1.2, 2, 49)
	for i := range pages {
		pages[i].Type = [...]string{"html", "html", "html", "pdf", "txt"}[random.IntN(5)]
		pages[i].Changed = time.Date(2012+random.IntN(15), 1, 1+random.IntN(365), 0, 0, 0, 0, time.UTC)
		for range random.IntN(4) {
			pages[i].Tags = append(pages[i].Tags, fmt.Sprint("topic ", tags.Uint64()))
		}
	}
	dir := filepath.Join(b.scratch, "bucket")
	if _, err := putPages(ctx, dir, pages, false); err != nil {
		return err
	}
	server, err := b.start(ctx, "up", "--bucket", dir)
	if err != nil {
		return err
	}
	defer server.kill()
	const all = "&count=host&count=path&count=language&count=type&count=tags&count=changed"
	cases := [...]struct{ name, params string }{
		{"No counts", ""}, {"Type, tags and year", "&count=type&count=tags&count=changed"}, {"All six kinds", all},
		{"All six, filtered by type and date", all + "&filter=type:html&filter=changed:2020.."},
	}
	var paths []ask
	for _, c := range cases {
		paths = append(paths, getter(server.URL+"/api/v1/search?site="+b.host+c.params+"&q="))
	}
	rates, err := b.raceApart(ctx, queries, b.Duration/2, paths...)
	fmt.Printf("| Counts on %d pages | Requests/s | Share |\n|---|--:|--:|\n", len(pages))
	for i, r := range rates {
		fmt.Printf("| %s | %.0f | %.0f%% |\n", cases[i].name, r.PerSecond, 100*r.times(rates[0]))
	}
	return err
}
