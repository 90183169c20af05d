// Package pack stores pages in a bucket and keeps each host's pack current.
package pack

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/goccy/go-json"
	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/internal/text"
	"github.com/packsearch/packsearch/pack/hint"
)

// Options configure a [Packer]. The zero value works.
type Options struct {
	// Dir is where packs are built, the system's temporary folder by default.
	Dir string
	// Hints carries news of changes to and from other loops. Without it, they poll.
	Hints *hint.Bus
	// Run builds once a host has been Quiet, or after MaxWait, and reads the markers every Poll.
	Quiet, MaxWait, Poll time.Duration
	Logger               *slog.Logger
}

// A Packer stores pages and packs them. It is safe for concurrent use.
type Packer struct {
	store   *store.Store
	options Options
}

// New returns a packer for a bucket, which it does not close. The options may be nil.
func New(bucket *blob.Bucket, options *Options) *Packer {
	p := &Packer{store: store.New(bucket), options: *cmp.Or(options, &Options{})}
	p.options.Logger = cmp.Or(p.options.Logger, slog.New(slog.DiscardHandler))
	return p
}

// Put stores pages, replacing any with the same URL.
func (p *Packer) Put(ctx context.Context, pages ...packsearch.Page) error {
	objects := map[string]map[string][]byte{}
	for _, page := range pages {
		url, host, err := address.URL(page.URL)
		if err != nil {
			return err
		}
		page.URL = url
		if objects[host] == nil {
			objects[host] = map[string][]byte{}
		}
		if objects[host][store.PageKey(host, url)], err = json.Marshal(page); err != nil {
			return err
		}
	}
	for host, byKey := range objects {
		if err := p.store.Mark(ctx, host); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(32)
		for key, object := range byKey {
			group.Go(func() error { return p.store.Write(ctx, key, bytes.NewReader(object)) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// Delete removes pages.
func (p *Packer) Delete(ctx context.Context, urls ...string) error {
	for _, raw := range urls {
		url, host, err := address.URL(raw)
		if err != nil {
			return err
		}
		if err := errors.Join(p.store.Delete(ctx, store.PageKey(host, url)), p.store.Mark(ctx, host)); err != nil {
			return err
		}
	}
	return nil
}

// PackAll packs every host that is out of date.
func (p *Packer) PackAll(ctx context.Context) ([]packsearch.PackInfo, error) {
	markers, err := p.store.Markers(ctx)
	var infos []packsearch.PackInfo
	for _, host := range slices.Sorted(maps.Keys(markers)) {
		info, failure := p.Pack(ctx, host)
		infos, err = append(infos, info), errors.Join(err, failure)
	}
	return infos, err
}

// Pack publishes the host's pack, unless the newest one is current.
func (p *Packer) Pack(ctx context.Context, host string) (_ packsearch.PackInfo, err error) {
	if host, err = address.Host(host); err != nil {
		return packsearch.PackInfo{}, err
	}
	id := store.ID{Kind: store.Host, Name: host}
	head, err := p.store.Head(ctx, id)
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	next := store.NewPack(id, head)
	objects, seen, err := p.store.Pages(ctx, host)
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	if !seen {
		return packsearch.PackInfo{}, fmt.Errorf("%w: the bucket has no pages of %s", packsearch.ErrNotFound, host)
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, index.Format, text.Version)
	for _, o := range objects {
		_, _ = fmt.Fprintln(hash, o.Key, o.Stamp())
	}
	if next.Fingerprint = fmt.Sprintf("%.8x", hash.Sum(nil)); head != nil && head.Fingerprint == next.Fingerprint {
		return head.Info(), nil
	}
	dir, err := os.MkdirTemp(p.options.Dir, "packsearch-")
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path, pages := filepath.Join(dir, "pack.sqlite"), make(chan *index.Page, 16)
	var built index.Built
	group, building := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(pages)
		return p.read(building, objects, pages)
	})
	group.Go(func() (err error) {
		built, err = index.Build(building, path, index.Job{Pages: pages})
		return err
	})
	if err := group.Wait(); err != nil {
		return packsearch.PackInfo{}, err
	}
	err = p.store.Upload(ctx, next, path, built.Pages, true)
	return next.Info(), err
}

func (p *Packer) read(ctx context.Context, objects []store.Object, pages chan<- *index.Page) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, o := range objects {
		group.Go(func() error {
			object, err := p.store.Read(ctx, o.Key)
			if err != nil {
				return err
			}
			page := &index.Page{Stamp: o.Stamp()}
			if err := json.Unmarshal(object, &page.Page); err != nil {
				p.options.Logger.Warn("page skipped", "key", o.Key, "error", err)
				return nil
			}
			select {
			case pages <- page:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}
	return group.Wait()
}

// Run packs hosts as their pages change, until ctx ends.
func (p *Packer) Run(ctx context.Context) error {
	for tick := time.Tick(cmp.Or(p.options.Poll, 2*time.Second)); ; {
		if _, err := p.PackAll(ctx); err != nil && ctx.Err() == nil {
			p.options.Logger.Error("not packed", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

// Store is Put with an outcome for each page, in order. A page that is refused
// does not stop the others, and the error is the bucket's alone.
func (p *Packer) Store(ctx context.Context, pages ...packsearch.Page) ([]packsearch.Outcome, error) {
	outcomes := make([]packsearch.Outcome, len(pages))
	var changed []packsearch.Page
	for i, page := range pages {
		url, host, err := address.URL(page.URL)
		if outcomes[i].URL, outcomes[i].Err = url, err; err != nil {
			continue
		}
		page.URL = url
		object, _ := json.Marshal(page)
		old, err := p.store.Read(ctx, store.PageKey(host, url))
		if !bytes.Equal(old, object) {
			outcomes[i].Added, outcomes[i].Changed, changed = err != nil, err == nil, append(changed, page)
		}
	}
	return outcomes, p.Put(ctx, changed...)
}

// URLs lists the canonical URLs of a host's stored pages, in order.
func (p *Packer) URLs(ctx context.Context, host string) (urls []string, err error) {
	if host, err = address.Host(host); err != nil {
		return nil, err
	}
	objects, _, err := p.store.Pages(ctx, host)
	for _, o := range objects {
		var page packsearch.Page
		if object, err := p.store.Read(ctx, o.Key); err != nil {
			return nil, err
		} else if json.Unmarshal(object, &page) == nil {
			urls = append(urls, page.URL)
		}
	}
	slices.Sort(urls)
	return urls, err
}
