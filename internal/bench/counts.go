package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack"
)

type countsCommand struct{}

// Run takes turns between searches with and without counts, so that a slow spell of the machine falls on both.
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
	bucket, err := store.OpenBucket(ctx, dir, true)
	if err != nil {
		return err
	}
	_, host, err := address.URL(pages[0].URL)
	if err = errors.Join(err, pack.New(bucket, nil).Put(ctx, pages...), bucket.Close()); err != nil {
		return err
	}
	server, err := b.start(ctx, "up", "--bucket", dir)
	if err != nil {
		return err
	}
	const all, rounds = "&count=host&count=path&count=language&count=type&count=tags&count=changed", 10
	cases := [...]struct{ name, params string }{
		{"No counts", ""}, {"Type, tags and year", "&count=type&count=tags&count=changed"}, {"All six kinds", all},
		{"All six, filtered by type and date", all + "&filter=type:html&filter=changed:2020.."},
	}
	var rates [len(cases)][]float64
	for turn := 0; turn < (rounds+1)*len(cases) && err == nil; turn++ {
		var r rate
		random.Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
		r, err = b.drive(ctx, queries, b.Duration/rounds, getter(server.URL+"/api/v1/search?site="+host+cases[turn%len(cases)].params+"&q="))
		if turn >= len(cases) { // The first round warms up.
			rates[turn%len(cases)] = append(rates[turn%len(cases)], r.PerSecond)
		}
	}
	if err = errors.Join(err, server.stop()); err != nil {
		return err
	}
	fmt.Printf("| Counts on %d pages | Requests/s, median of %d rounds | Share |\n|---|--:|--:|\n", len(pages), rounds)
	for i, c := range cases {
		slices.Sort(rates[i])
		fmt.Printf("| %s | %.0f | %.0f%% |\n", c.name, rates[i][rounds/2], 100*rates[i][rounds/2]/rates[0][rounds/2])
	}
	return nil
}
