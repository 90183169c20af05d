package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
)

type hostsCommand struct {
	Sites int `default:"3000"`
}

// Run deals the corpus into hosts, and asks each about its own pages. bleve has one index, filtered by host.
func (c hostsCommand) Run(ctx context.Context, b *bench) (err error) {
	pages, _, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	var queries []string // each after its host and a space
	hosts := 0
	for own := range slices.Chunk(pages, (len(pages)+c.Sites-1)/c.Sites) {
		host := fmt.Sprint("site", hosts, ".example")
		for i := range own {
			own[i].URL = strings.Replace(own[i].URL, b.host, host, 1)
		}
		for _, q := range drawQueries(own, 1, 4, 40) {
			queries = append(queries, host+" "+q)
		}
		hosts++
	}
	rand.New(rand.NewPCG(3, 0)).Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	b.Pages = filepath.Join(b.scratch, "hosts.jsonl")
	if err := writeLines(b.Pages, pages); err != nil {
		return err
	}
	bucket, built, err := b.packed(ctx)
	if err != nil {
		return err
	}
	baseline, err := b.bleve(pages)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, baseline.Close()) }()
	ours, processes := b.serveBothWays(ctx, bucket)
	defer processes.dismiss()
	if processes.err != nil {
		return processes.err
	}
	var loads []*load
	for _, prefix := range [...]string{ours.direct + "/api/v1/search?site=", ours.routed + "/api/v1/search?site=", baseline.URL + "host="} {
		send := func(ctx context.Context, asked string) error {
			host, q, _ := strings.Cut(asked, " ")
			return getter(prefix+host+"&q=")(ctx, q)
		}
		if err := b.warmUp(ctx, share(queries, 0, 2), b.Duration, send); err != nil {
			return err
		}
		loads = append(loads, &load{send: send, queries: share(queries, 1, 2)})
	}
	r, err := b.race(ctx, loads...)
	if err == nil {
		fmt.Printf("%d pages as %d hosts: packed in %s and %s, where bleve took %.1f s. Requests/s: %.0f direct, %.0f routed, and bleve %.0f (%.1fx). up used %s.\n",
			len(pages), hosts, built.Time, megabytes(built.Memory), baseline.Build.Seconds(), r[0].PerSecond, r[1].PerSecond, r[2].PerSecond, r[0].times(r[2]),
			megabytes(processes.started[0].memory("RssAnon")))
	}
	return err
}
