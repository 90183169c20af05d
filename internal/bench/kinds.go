package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/route/serve"
)

type kindsCommand struct{}

// A kind is a sort of query. Unless it is the API's plain search, it has a path, and perhaps what bleve needs to do likewise.
type kind struct {
	name    string
	queries []string
	path    string
	bleve   string
}

// ends are the corpus as one process serves it, and as a page with its own router does from a server.
type ends struct{ direct, routed string }

func (b *bench) serveBothWays(ctx context.Context, bucket string) (ends, *crew) {
	c := &crew{bench: b}
	direct := c.hire(ctx, "up", "--bucket", bucket)
	c.hire(ctx, "server", "--bucket", bucket, "--dir", b.scratch)
	c.hire(ctx, "router", "--bucket", bucket)
	return ends{direct.URL, c.hire(ctx, "serp", "--bucket", bucket).URL}, c
}

// Run times each kind of query over HTTP, each interface, and the worst queries one at a time.
func (kindsCommand) Run(ctx context.Context, b *bench) error {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	bucket, _, err := b.packed(ctx)
	if err != nil {
		return err
	}
	ours, processes := b.serveBothWays(ctx, bucket)
	defer processes.dismiss()
	if processes.err != nil {
		return processes.err
	}
	api, others := "/api/v1/search?site="+b.host, share(queries, 0, 8)
	kinds := append(kindsOf(pages, queries), []kind{
		{"Offset 1,000", share(queries, 1, 8), api + "&offset=1000&q=", "offset=1000&"},
		{"Two filters, three counts, by date", share(queries, 2, 8), api + "&filter=type:html&exclude=path:/a&count=path&count=type&count=changed&sort=date&q=", "count&"},
		{"Type-ahead", each(share(queries, 3, 8), func(q string) string { return strings.ToValidUTF8(q[:len(q)-len(q)/5], "") }), "/api/v1/suggest?site=" + b.host + "&q=", "typing&"},
		{"The page", share(queries, 4, 8), "/search?site=" + b.host + "&q=", ""},
		{"Search.gov's API", share(queries, 5, 8), "/api/v2/search/i14y?access_key=k&limit=10&affiliate=" + b.host + "&query=", ""},
	}...)
	peers := 0
	err = b.eachPeer(ctx, pages, func(p *peer) error {
		direct, theirs, name := getter(ours.direct+api+"&q="), p.Ask, p.Name
		if p.Bare != nil {
			theirs, name = p.Bare, name+", no snippets"
		}
		if err := errors.Join(b.warmUp(ctx, others, p.WarmUp, theirs), b.warmUp(ctx, others, 2*b.Duration, direct, getter(ours.routed+api+"&q="))); err != nil {
			return err
		}
		fmt.Printf("\n| %d pages, requests/s | Direct | Routed | %s | Direct is |\n|---|--:|--:|--:|--:|\n", len(pages), name)
		for _, k := range kinds {
			if p.URL != "" {
				theirs = getter(p.URL + k.bleve + "q=")
			} else if k.path != "" {
				continue
			}
			path, queries := cmp.Or(k.path, api+"&q="), share(k.queries, peers%2, 2) // A second peer is met on new queries.
			r, err := b.race(ctx, &load{send: getter(ours.direct + path), queries: queries}, &load{send: getter(ours.routed + path), queries: queries}, &load{send: theirs, queries: queries})
			if err != nil {
				return err
			}
			if len(queries) > 0 {
				fmt.Printf("| %s | %.0f | %.0f | %.0f | %.1fx |\n", k.name, r[0].PerSecond, r[1].PerSecond, r[2].PerSecond, r[0].times(r[2]))
			}
		}
		if peers++; peers > 1 {
			return nil
		}
		return b.timeWorst(ctx, worstQueries(pages), direct, p)
	})
	if err != nil {
		return err
	}
	return b.withoutHTTP(ctx, bucket, others, share(queries, 6, 8))
}

func (b *bench) timeWorst(ctx context.Context, worst []kind, ours ask, p *peer) error {
	fmt.Printf("\n| One query | Packsearch | %s |\n|---|--:|--:|\n", p.Name)
	for _, k := range worst {
		theirs := p.Ask
		if p.URL != "" {
			theirs = getter(p.URL + k.bleve + "q=")
		}
		r, err := b.race(ctx, &load{send: ours, queries: k.queries}, &load{send: theirs, queries: k.queries})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s |\n", k.name, r[0].P50.Round(time.Millisecond), r[1].P50.Round(time.Millisecond))
	}
	return nil
}

// withoutHTTP times the library and the command.
func (b *bench) withoutHTTP(ctx context.Context, folder string, others, queries []string) (err error) {
	bucket, err := store.OpenBucket(ctx, folder, false)
	if err != nil {
		return err
	}
	server := serve.New(bucket, &serve.Options{Dir: b.scratch})
	defer func() { err = errors.Join(err, server.Close(), bucket.Close()) }()
	library := &load{send: func(ctx context.Context, q string) error {
		_, err := server.Search(ctx, packsearch.Query{Site: b.host, Text: q})
		return err
	}}
	if err := errors.Join(server.Sync(ctx), b.warmUp(ctx, others, 2*b.Duration, library.send), b.drive(ctx, library, queries, b.Duration)); err != nil {
		return err
	}
	command, err := b.run(ctx, "search", "--bucket", folder, "--site", b.host, "--", queries[0])
	fmt.Printf("\nFrom Go, without HTTP: %.0f a second. The search command, which copies and verifies the pack first: %s.\n", library.rate().PerSecond, command.Time)
	return err
}
