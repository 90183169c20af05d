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

type searchCommand struct{}

func (searchCommand) Run(ctx context.Context, b *bench) error {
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
	defer server.kill()
	fmt.Printf("%d pages. add: %s in %s. pack: %s in %s, %s on disk. First answer: %s after opening.\n\n",
		len(pages), added.Time, megabytes(added.Memory), packed.Time, megabytes(packed.Memory), megabytes(size), first)
	fmt.Println("| Peer | Its requests/s | Ours | Ours is | On plain words | Its p50 and p99 | Ours | Its build | On disk |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	ours, races := getter(server.URL+"/api/v1/search?site="+b.host+"&q="), 0
	err = b.eachPeer(ctx, pages, func(p *peer) error {
		return p.eachWay(func(name string, theirs ask, warmUp time.Duration) error {
			// Each race has queries that are new to our server too.
			const mostRaces = 6
			mixed, plain := share(share(queries, 0, 3), races, mostRaces), plainWords(share(share(queries, 1, 3), races, mostRaces))
			races++
			others := share(queries, 2, 3)
			if err := errors.Join(b.warmUp(ctx, others, warmUp, theirs), b.warmUp(ctx, others, b.Duration, ours)); err != nil {
				return err
			}
			r, err := b.race(ctx, &load{send: theirs, queries: mixed}, &load{send: ours, queries: mixed},
				&load{send: theirs, queries: plain}, &load{send: ours, queries: plain})
			if err == nil {
				fmt.Printf("| %s | %.0f | %.0f | %.1fx | %.1fx | %s | %s | %.1f s | %s |\n", name, r[0].PerSecond, r[1].PerSecond, r[1].times(r[0]), r[3].times(r[2]),
					r[0].latencies(), r[1].latencies(), p.Build.Seconds(), megabytes(p.Size))
			}
			return err
		})
	})
	fmt.Printf("\nThe server used %s beside the mapped file.\n", megabytes(server.memory("RssAnon")))
	return err
}

// plainWords keeps the queries that have no numbers, punctuation or names from code, which are searched as phrases.
func plainWords(queries []string) []string {
	return slices.DeleteFunc(slices.Clone(queries), func(q string) bool { return strings.Trim(q, "abcdefghijklmnopqrstuvwxyz ") != "" })
}

// eachPeer loads the pages into one peer at a time.
func (b *bench) eachPeer(ctx context.Context, pages []packsearch.Page, measure func(*peer) error) error {
	for _, candidate := range []struct {
		wanted bool
		load   func() (*peer, error)
	}{
		{slices.Contains(b.Peers, "bleve"), func() (*peer, error) { return b.bleve(pages) }},
		{slices.Contains(b.Peers, "fts5"), func() (*peer, error) { return b.fts5(pages) }},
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
