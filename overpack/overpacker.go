// Package overpack keeps the combined pack of each domain and group current.
//
// A domain is a host's parent by the public suffix list: alice.va.gov, www.va.gov and va.gov
// itself are all in va.gov. A group is a site whose settings list members. Their packs are
// merged from the hosts' packs, and which hosts those are is always read from the bucket.
package overpack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/debounce"
	"github.com/packsearch/packsearch/internal/publish"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack/hint"
)

// Options configure an [OverPacker]. The zero value works.
type Options struct {
	// Domains overrule the public suffix list. A host belongs to the longest of these that it is, or is
	// under. "*.fed.us" makes a domain of each name under fed.us. All overpackers of a bucket must agree.
	Domains []string
	// Dir is where packs are built: by default inside a bucket that is a folder, or else in the temporary folder.
	Dir string
	// PartBytes bounds each file of a pack: 1 GiB by default, and at most 1.5 GiB.
	// A build needs about four times that in Dir.
	PartBytes int64
	// Hints carries news of changes to and from other loops. Without it, they poll.
	Hints *hint.Bus

	// Quiet is how long a site's hosts must go without a new pack before Run combines them, 3 seconds by default.
	Quiet time.Duration
	// MaxWait is the longest that new packs can put that off, a minute by default.
	MaxWait time.Duration
	// Poll is how often Run looks for changes that sent no hint, 2 seconds by default.
	Poll time.Duration

	Logger *slog.Logger
}

// An OverPacker combines hosts' packs. It is safe for concurrent use.
type OverPacker struct {
	store     *store.Store
	publisher publish.Publisher
	options   Options
	domains   domains
	invalid   error // in the options

	surveying chan struct{} // a lock that a cancelled build need not wait for
	latest    atomic.Pointer[survey]
	// watch decides when Run lists again, and polled is what it last found.
	watch  store.Watch
	polled *survey
}

var _ packsearch.OverPacker = (*OverPacker)(nil)

// New returns an overpacker for a bucket, which it does not close. The options may be nil.
func New(bucket *blob.Bucket, options *Options) *OverPacker {
	o := &OverPacker{store: store.New(bucket), options: *cmp.Or(options, &Options{}), surveying: make(chan struct{}, 1)}
	o.options.Logger = cmp.Or(o.options.Logger, slog.New(slog.DiscardHandler))
	o.publisher = publish.Publisher{Store: o.store, Dir: o.options.Dir, PartBytes: o.options.PartBytes}
	o.domains, o.invalid = newDomains(o.options.Domains)
	return o
}

// OverPack publishes the pack of a group or a domain, unless the newest one is current.
// It is [packsearch.ErrNotFound] if the site is neither. A site with one host has no
// file of its own, so its pack has no parts and no bytes.
func (o *OverPacker) OverPack(ctx context.Context, site string) (packsearch.PackInfo, error) {
	site, err := address.Host(site)
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	s, err := o.survey(ctx)
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	for _, kind := range [...]string{store.Group, store.Domain} {
		id := store.ID{Kind: kind, Name: site}
		if target := s.targets[id]; target != nil {
			if info, err := o.build(ctx, s, id, nil); err != nil || !target.retired() {
				return info, err
			}
		}
	}
	return packsearch.PackInfo{}, fmt.Errorf("%w: %s is not a group, or the domain of a host with a pack", packsearch.ErrNotFound, site)
}

// OverPackAll overpacks every domain and group that is out of date. It returns
// the newest pack of each, by name. One that fails does not stop the others.
func (o *OverPacker) OverPackAll(ctx context.Context) ([]packsearch.PackInfo, error) {
	s, err := o.survey(ctx)
	if err != nil {
		return nil, err
	}
	ids := slices.SortedFunc(maps.Keys(s.targets), func(a, b store.ID) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	infos, err := debounce.All(ctx, ids, func(id store.ID, turn *debounce.Turn) (packsearch.PackInfo, error) {
		return o.build(ctx, s, id, turn)
	})
	return slices.DeleteFunc(infos, func(info packsearch.PackInfo) bool {
		return s.targets[store.ID{Kind: info.Kind, Name: info.Name}].retired()
	}), err
}

// Run overpacks sites as their hosts' packs and their settings change, until ctx ends.
// It logs a build that fails, and tries it again. Old packs are deleted by package pack.
func (o *OverPacker) Run(ctx context.Context) error {
	if o.invalid != nil {
		return o.invalid
	}
	loop := &debounce.Loop[store.ID]{
		Timers: debounce.Timers{Quiet: o.options.Quiet, MaxWait: o.options.MaxWait, Poll: o.options.Poll},
		Logger: o.options.Logger,
		Signs:  o.signs,
		Build: func(ctx context.Context, id store.ID, changed time.Time, turn *debounce.Turn) (bool, error) {
			s, err := o.surveySince(ctx, changed)
			if err != nil || s.targets[id] == nil {
				return false, err
			}
			info, err := o.build(ctx, s, id, turn)
			return info.Built, err
		},
	}
	loop.Run(ctx, func() func() {
		return o.options.Hints.Listen(func(h hint.Hint) {
			switch h.Kind {
			case hint.Missed, hint.Settings:
				o.watch.Doubt()
				loop.PollNow()
			case hint.HostPack:
				for _, id := range o.sitesOf(h.Name, o.latest.Load()) {
					loop.Ping(id)
				}
			}
		})
	})
	return nil
}

// signs lists the packs and the settings, if there is news of them.
func (o *OverPacker) signs(ctx context.Context, sweep bool) (map[store.ID]debounce.Sign, error) {
	if sweep {
		o.watch.Doubt()
	}
	err := o.watch.Poll(ctx, o.store, store.ContentNews, func() error {
		s, err := o.survey(ctx)
		o.polled = cmp.Or(s, o.polled)
		return err
	})
	if err != nil {
		return nil, err
	}
	s, signs := o.polled, map[store.ID]debounce.Sign{}
	for id, t := range s.targets {
		if sweep || !o.publisher.LooksCurrent(s.catalog.Head(id), t.fingerprint) {
			signs[id] = debounce.Sign{Token: t.fingerprint, At: t.changed}
		}
	}
	return signs, nil
}

// build brings one of a survey's targets up to date.
func (o *OverPacker) build(ctx context.Context, s *survey, id store.ID, turn *debounce.Turn) (packsearch.PackInfo, error) {
	t, head, start := s.targets[id], s.catalog.Head(id), time.Now()
	if o.publisher.Current(ctx, head, t.fingerprint) {
		return t.info(head), nil
	}
	next := store.NewPackAt(id, head, s.started)
	next.Fingerprint, next.Alias = t.fingerprint, t.alias
	if err := o.publish(ctx, s, next, turn); err != nil {
		return packsearch.PackInfo{}, fmt.Errorf("overpacking %s: %w", id.Name, err)
	}
	info := t.info(next)
	info.Built = true
	o.options.Logger.Info("overpacked", id.Kind, id.Name, "hosts", len(t.hosts), "pages", info.Pages,
		"bytes", info.Bytes, "took", time.Since(start).Round(time.Millisecond))
	o.options.Hints.Send(hint.Hint{Kind: hint.Pack, Name: id.Name})
	return info, nil
}

func (o *OverPacker) publish(ctx context.Context, s *survey, next *store.Pack, turn *debounce.Turn) error {
	t := s.targets[next.ID]
	var job publish.Job
	var size int64
	for _, host := range t.hosts {
		job.Parts, size = append(job.Parts, host.Parts...), size+host.Info().Bytes
	}
	if t.alias == "" {
		if err := turn.Admit(size); err != nil {
			return err
		}
	}
	if err := o.confirm(ctx, s, next.ID); err != nil {
		return err
	}
	if t.alias != "" {
		return o.store.PublishAlias(ctx, next)
	}
	err := o.publisher.Publish(ctx, next, job)
	if damage, ok := errors.AsType[*publish.DamageError](err); ok {
		for _, host := range t.hosts {
			if slices.Contains(host.Parts, damage.Part) { // Have it packed again.
				err = errors.Join(err, o.store.Touch(ctx, host.Name))
				o.options.Hints.Send(hint.Hint{Kind: hint.Pages, Name: host.Name})
			}
		}
	}
	return err
}
