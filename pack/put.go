package pack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack/hint"
)

// Put stores pages, replacing any with the same canonical URL. They are durable when it returns
// nil, at one cost for the batch, so put many at once. A page that is stored already is not
// written again. One that is refused, with [packsearch.ErrInvalid], does not stop the others.
func (p *Packer) Put(ctx context.Context, pages ...packsearch.Page) error {
	outcomes, err := p.Store(ctx, pages...)
	failures := []error{err}
	for i, outcome := range outcomes {
		if outcome.Err != nil {
			failures = append(failures, fmt.Errorf("page %d of %d: %w", i+1, len(pages), outcome.Err))
		}
	}
	return errors.Join(failures...)
}

// Store is Put with an outcome for each page, as if they were stored in order. The error is the bucket's alone.
func (p *Packer) Store(ctx context.Context, pages ...packsearch.Page) ([]packsearch.Outcome, error) {
	type target struct {
		host, url string
		versions  []int // of pages
	}
	outcomes, byURL := make([]packsearch.Outcome, len(pages)), make(map[string]*target, len(pages))
	var targets []*target
	for i := range pages {
		url, host, err := address.URL(pages[i].URL)
		if outcomes[i].URL, outcomes[i].Err = url, err; err != nil {
			continue
		}
		if byURL[url] == nil {
			byURL[url] = &target{host: host, url: url}
			targets = append(targets, byURL[url])
		}
		byURL[url].versions = append(byURL[url].versions, i)
	}
	err := p.change(ctx, len(targets), func(ctx context.Context, batch *store.Batch, n int) error {
		t := targets[n]
		var newest, oldest []byte
		var first *packsearch.Outcome
		for _, i := range t.versions {
			object, err := encode(t.url, pages[i])
			if outcomes[i].Err = err; err != nil {
				continue
			}
			if first == nil {
				first, oldest = &outcomes[i], object
			}
			outcomes[i].Changed, newest = !bytes.Equal(object, newest), object
		}
		if first == nil {
			return nil
		}
		stored, err := batch.Put(ctx, t.host, store.PageKey(t.host, t.url), newest)
		first.Added, first.Changed = stored == nil, stored != nil && !bytes.Equal(stored, oldest)
		return err
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// Delete removes pages. A URL that is not stored is logged, and is no error. If any is not a URL, none is removed.
func (p *Packer) Delete(ctx context.Context, urls ...string) error {
	canonical, hosts := make([]string, len(urls)), make([]string, len(urls))
	for i, url := range urls {
		var err error
		if canonical[i], hosts[i], err = address.URL(url); err != nil {
			return err
		}
	}
	return p.change(ctx, len(urls), func(ctx context.Context, batch *store.Batch, i int) error {
		there, err := batch.Delete(ctx, hosts[i], store.PageKey(hosts[i], canonical[i]))
		if !there && err == nil {
			p.options.Logger.Warn("no such page is stored", "url", canonical[i])
		}
		return err
	})
}

// change makes n changes as one batch, and tells of the hosts that they touched.
func (p *Packer) change(ctx context.Context, n int, apply func(context.Context, *store.Batch, int) error) error {
	batch := p.store.NewBatch()
	hosts, err := batch.Finish(ctx, each(ctx, n, p.store.Writers(), func(ctx context.Context, i int) error { return apply(ctx, batch, i) }))
	for _, host := range hosts {
		p.options.Hints.Send(hint.Hint{Kind: hint.Pages, Name: host})
	}
	return err
}

// each calls work with the numbers below n, so many at once, until one fails.
func each(ctx context.Context, n, atOnce int, work func(context.Context, int) error) error {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(n, atOnce) {
		group.Go(func() (err error) {
			for i := int(taken.Add(1)); i <= n && err == nil; i = int(taken.Add(1)) {
				if err = ctx.Err(); err == nil {
					err = work(ctx, i-1)
				}
			}
			return err
		})
	}
	return group.Wait()
}
