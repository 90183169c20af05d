package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/query"
)

type searchCommand struct {
	Alone bool `help:"Leave out bleve and FTS5."`
}

func (c searchCommand) Run(ctx context.Context, b *bench) error {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	bucket := filepath.Join(b.scratch, "bucket")
	added, err := b.run(ctx, "add", "--bucket", bucket, b.Pages)
	if err != nil {
		return err
	}
	packed, err := b.run(ctx, "pack", "--bucket", bucket)
	if err != nil {
		return err
	}
	first, size, err := firstAnswer(ctx, bucket, queries[0])
	if err != nil {
		return err
	}
	server, err := b.start(ctx, "up", "--bucket", bucket)
	if err != nil {
		return err
	}
	ours, err := b.loadBoth(ctx, queries, b.Duration, getter(server.URL+"/api/v1/search?site="+b.host+"&q="))
	memory := server.memory("RssAnon")
	if err = errors.Join(err, server.stop()); err != nil {
		return err
	}
	fmt.Printf("%d pages. add: %s in %s. pack: %s. First answer: %s after opening. Server: %s beside the mapped file.\n\n",
		len(pages), added.Time, megabytes(added.Memory), megabytes(packed.Memory), first, megabytes(memory))
	fmt.Println("| Engine | Requests/s | Ours is | p50 | p99 | Plain words | Ours is | Build | On disk |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	row := func(name string, r [2]rate, build time.Duration, size int64) {
		fmt.Printf("| %s | %.0f | %.1fx | %s | %s | %.0f | %.1fx | %.1f s | %s |\n", name, r[0].PerSecond, ours[0].PerSecond/r[0].PerSecond,
			r[0].P50, r[0].P99, r[1].PerSecond, ours[1].PerSecond/r[1].PerSecond, build.Seconds(), megabytes(size))
	}
	row("Packsearch", ours, packed.Time, size)
	return b.eachPeer(ctx, pages, !c.Alone, func(p *peer) error {
		if p.Bare != nil {
			r, err := b.loadBoth(ctx, queries, p.WarmUp, p.Bare)
			if err != nil {
				return err
			}
			row(p.Name+", no snippets", r, p.Build, p.Size)
		}
		r, err := b.loadBoth(ctx, queries, min(p.WarmUp, b.Duration), p.Ask)
		row(p.Name, r, p.Build, p.Size)
		return err
	})
}

// loadBoth times the first half of the queries, and then those of the second half that have plain
// words alone: no numbers, punctuation or names from code, which are searched as phrases.
func (b *bench) loadBoth(ctx context.Context, queries []string, warmUp time.Duration, send ask) (rates [2]rate, err error) {
	half := len(queries) / 2
	plain := slices.DeleteFunc(slices.Clone(queries[half:]), func(q string) bool { return strings.Trim(q, "abcdefghijklmnopqrstuvwxyz ") != "" })
	if rates[0], err = b.load(ctx, queries[:half], warmUp, send); err == nil {
		rates[1], err = b.drive(ctx, plain, b.Duration, send)
	}
	return rates, err
}

// eachPeer loads the pages into one peer at a time.
func (b *bench) eachPeer(ctx context.Context, pages []packsearch.Page, embedded bool, measure func(*peer) error) error {
	for _, candidate := range []struct {
		wanted bool
		load   func() (*peer, error)
	}{
		{embedded, func() (*peer, error) { return b.bleve(pages) }},
		{embedded, func() (*peer, error) { return b.fts5(pages) }},
		{b.OpenSearch != "", func() (*peer, error) { return b.openSearch(ctx, pages) }},
		{b.Meilisearch != "", func() (*peer, error) { return b.meilisearch(ctx, pages) }},
	} {
		if !candidate.wanted {
			continue
		}
		p, err := candidate.load()
		if err != nil {
			return err
		}
		debug.FreeOSMemory()
		if err := errors.Join(measure(p), p.Close()); err != nil {
			return err
		}
	}
	return nil
}

// firstAnswer times opening the bucket's pack and searching it, and returns its size too.
func firstAnswer(ctx context.Context, bucket, q string) (_ time.Duration, size int64, err error) {
	if size, err = diskSize(filepath.Join(bucket, "packs", "host")); err != nil {
		return 0, 0, err
	}
	paths, _ := filepath.Glob(filepath.Join(bucket, "packs/host/*/*/*.sqlite"))
	start, cache := time.Now(), query.NewCache(0)
	var parts []query.Part
	for _, path := range paths {
		pack, err := query.Open(path, cache)
		if err != nil {
			return 0, 0, err
		}
		defer pack.Close()
		parts = append(parts, pack)
	}
	site, err := query.NewSite(ctx, parts...)
	if err == nil {
		_, err = site.Search(ctx, packsearch.Query{Text: q}, query.Scope{})
	}
	return time.Since(start).Round(100 * time.Microsecond), size, err
}
