package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route/serve"
)

type packingCommand struct {
	Cold bool `help:"Drop the inputs from the page cache before each step, as those of a large corpus may be anyway."`
}

// step times a run of the command on a bucket.
func (c packingCommand) step(ctx context.Context, b *bench, bucket string, args ...string) (cost, error) {
	if c.Cold {
		if err := errors.Join(uncache(bucket), uncache(b.Pages)); err != nil {
			return cost{}, err
		}
	}
	return b.run(ctx, append(args, "--bucket", bucket)...)
}

func (c packingCommand) Run(ctx context.Context, b *bench) error {
	pages, _, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	one := filepath.Join(b.scratch, "one")
	if err := os.Mkdir(one, 0o700); err != nil {
		return err
	}
	added, err := c.step(ctx, b, one, "add", b.Pages)
	if err != nil {
		return err
	}
	full, err := c.step(ctx, b, one, "pack")
	if err != nil {
		return err
	}
	row := func(name string, c cost) {
		fmt.Printf("| %s | %.1f s | %.1f s | %.2f | %s |\n", name, c.Time.Seconds(), c.Processor.Seconds(), c.Time.Seconds()/full.Time.Seconds(), megabytes(c.Memory))
	}
	fmt.Printf("| %d pages in a folder | Time | Processor | Of a full build | Memory |\n|---|--:|--:|--:|--:|\n", len(pages))
	row("add", added)
	row("Full build", full)

	if _, err := putPages(ctx, one, revise(pages, "first"), false); err != nil {
		return err
	}
	update, err := c.step(ctx, b, one, "pack")
	if err != nil {
		return err
	}
	row("Update after 1% changed", update)
	changed := revise(pages, "second")
	read, err := putPages(ctx, one, changed, true)
	if err != nil {
		return err
	}

	overpack, err := c.overpackTenHosts(ctx, b, pages)
	if err != nil {
		return err
	}
	row("Overpack of ten hosts", overpack)

	const quiet = time.Second
	delay, err := untilSearchable(ctx, filepath.Join(b.scratch, "small"), pages[:min(1000, len(pages))], quiet)
	fmt.Printf("\nAfter %d changed, an update read %d. On a host of 1,000, a change was searchable %s after the quiet period, at worst of five.\n",
		len(changed), read, (delay - quiet).Round(time.Millisecond))
	return err
}

// revise changes every hundredth page.
func revise(pages []packsearch.Page, word string) (changed []packsearch.Page) {
	for hundred := range slices.Chunk(pages, 100) {
		page := hundred[0]
		page.Content += " " + word
		changed = append(changed, page)
	}
	return changed
}

// putPages stores pages. If asked, it then packs, and counts the pages that were read.
func putPages(ctx context.Context, folder string, pages []packsearch.Page, andPack bool) (read int, err error) {
	bucket, err := store.OpenBucket(ctx, folder, true)
	if err != nil {
		return 0, err
	}
	defer bucket.Close()
	packer := pack.New(bucket, &pack.Options{Progress: func(p pack.Progress) { read = p.Read }})
	if err = packer.Put(ctx, pages...); err == nil && andPack {
		_, err = packer.PackAll(ctx)
	}
	return read, err
}

// overpackTenHosts times a run of pack that finds the hosts current and their domain missing.
func (c packingCommand) overpackTenHosts(ctx context.Context, b *bench, pages []packsearch.Page) (cost, error) {
	folder, pages := filepath.Join(b.scratch, "ten"), slices.Clone(pages)
	for i := range pages {
		pages[i].URL = strings.Replace(pages[i].URL, "://", fmt.Sprintf("://host%d.", i*10/len(pages)), 1)
	}
	if _, err := putPages(ctx, folder, pages, false); err != nil {
		return cost{}, err
	}
	if _, err := b.run(ctx, "pack", "--bucket", folder); err != nil {
		return cost{}, err
	}
	if err := os.RemoveAll(filepath.Join(folder, "packs", store.Domain)); err != nil {
		return cost{}, err
	}
	return c.step(ctx, b, folder, "pack")
}

// untilSearchable returns the longest time from the start of a put to an answer that has the change.
func untilSearchable(ctx context.Context, folder string, pages []packsearch.Page, quiet time.Duration) (worst time.Duration, err error) {
	bucket, err := store.OpenBucket(ctx, folder, true)
	if err != nil {
		return 0, err
	}
	defer bucket.Close()
	bus := hint.Local()
	packer, server := pack.New(bucket, &pack.Options{Hints: bus, Quiet: quiet}), serve.New(bucket, &serve.Options{Hints: bus})
	defer server.Close()
	_, host, _ := address.URL(pages[0].URL)
	if err := packer.Put(ctx, pages...); err != nil {
		return 0, err
	}
	if _, err := packer.Pack(ctx, host); err != nil {
		return 0, err
	}
	var loops sync.WaitGroup
	defer loops.Wait()
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	loops.Go(func() { _ = packer.Run(ctx) })
	loops.Go(func() { _ = server.Run(ctx) })
	for i := range 5 {
		page, start := pages[i%len(pages)], time.Now()
		page.Title = fmt.Sprint("benchmarkchange", strings.Repeat("x", i+1))
		if err := packer.Put(ctx, page); err != nil {
			return 0, err
		}
		for found := 0; found == 0; time.Sleep(5 * time.Millisecond) {
			answer, err := server.Search(ctx, packsearch.Query{Site: host, Text: page.Title, Verbatim: true})
			if found = answer.Total; ctx.Err() != nil {
				return 0, errors.Join(err, ctx.Err())
			}
		}
		worst = max(worst, time.Since(start))
	}
	return worst, nil
}
