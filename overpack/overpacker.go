// Package overpack keeps the combined pack of each domain and group current.
package overpack

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gocloud.dev/blob"
	"golang.org/x/net/publicsuffix"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack/hint"
)

// Options configure an [OverPacker]. The zero value works.
type Options struct {
	// Dir is where packs are built, the system's temporary folder by default.
	Dir string
	// Hints carries news of changes to and from other loops. Without it, they poll.
	Hints *hint.Bus
	// Run builds once a site has been Quiet, or after MaxWait, and lists the packs every Poll.
	Quiet, MaxWait, Poll time.Duration
	Logger               *slog.Logger
}

// An OverPacker combines hosts' packs.
type OverPacker struct {
	store   *store.Store
	options Options
}

// New returns an overpacker for a bucket, which it does not close. The options may be nil.
func New(bucket *blob.Bucket, options *Options) *OverPacker {
	o := &OverPacker{store: store.New(bucket), options: *cmp.Or(options, &Options{})}
	o.options.Logger = cmp.Or(o.options.Logger, slog.New(slog.DiscardHandler))
	return o
}

func domains(catalog store.Catalog) map[string][]string {
	hosts := map[string][]string{}
	for id := range catalog {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(id.Name); id.Kind == store.Host && err == nil {
			hosts[domain] = append(hosts[domain], id.Name)
		}
	}
	return hosts
}

// Run overpacks sites as their hosts' packs change, until ctx ends.
func (o *OverPacker) Run(ctx context.Context) error {
	for tick := time.Tick(cmp.Or(o.options.Poll, 2*time.Second)); ; {
		if _, err := o.OverPackAll(ctx); err != nil && ctx.Err() == nil {
			o.options.Logger.Error("not overpacked", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

// OverPackAll overpacks every domain and group that is out of date.
func (o *OverPacker) OverPackAll(ctx context.Context) (infos []packsearch.PackInfo, err error) {
	catalog, err := o.store.Catalog(ctx)
	for domain := range domains(catalog) {
		info, failure := o.OverPack(ctx, domain)
		infos, err = append(infos, info), errors.Join(err, failure)
	}
	return infos, err
}

// OverPack publishes the site's pack, unless the newest one is current.
func (o *OverPacker) OverPack(ctx context.Context, site string) (info packsearch.PackInfo, err error) {
	catalog, err := o.store.Catalog(ctx)
	hosts := domains(catalog)[site]
	if err != nil || len(hosts) == 0 {
		return info, cmp.Or(err, packsearch.ErrNotFound)
	}
	slices.Sort(hosts)
	id := store.ID{Kind: store.Domain, Name: site}
	head, hash := catalog.Head(id), sha256.New()
	next := store.NewPack(id, head)
	var parts []store.Part
	for _, host := range hosts {
		parts = append(parts, catalog.Head(store.ID{Kind: store.Host, Name: host}).Parts...)
	}
	_, _ = fmt.Fprintln(hash, parts)
	if next.Fingerprint = fmt.Sprintf("%.8x", hash.Sum(nil)); head != nil && head.Fingerprint == next.Fingerprint {
		return head.Info(), nil
	}
	if len(hosts) == 1 {
		next.Alias = hosts[0]
		return next.Info(), o.store.PublishAlias(ctx, next)
	}
	dir, err := os.MkdirTemp(o.options.Dir, "packsearch-")
	if err != nil {
		return info, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var job index.Job
	for i, part := range parts {
		path := filepath.Join(dir, fmt.Sprint(i))
		if err := o.store.Download(ctx, part, path); err != nil {
			return info, err
		}
		reader, err := index.Open(path)
		if err != nil {
			return info, err
		}
		defer reader.Close()
		job.Packs = append(job.Packs, index.Input{Pack: reader})
	}
	path := filepath.Join(dir, "pack.sqlite")
	built, err := index.Build(ctx, path, job)
	if err == nil {
		err = o.store.Upload(ctx, next, path, built.Pages, true)
	}
	return next.Info(), err
}
