// Package pack stores pages in a bucket and keeps each host's pack current.
//
// The bucket is the only truth, so any number of packers may share one, and any may be killed.
package pack

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"sync"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/debounce"
	"github.com/packsearch/packsearch/internal/publish"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack/hint"
)

// Options configure a [Packer]. The zero value works.
type Options struct {
	// Dir is where packs are built: by default inside a bucket that is a folder, or else in the temporary folder.
	Dir string
	// PartBytes bounds each file of a pack: 1 GiB by default, and at most 1.5 GiB.
	// A build needs about four times that in Dir.
	PartBytes int64
	// Hints carries news of changes to and from other loops. Without it, they poll.
	Hints *hint.Bus

	// Quiet is how long a host must go without a change before Run packs it, 3 seconds by default.
	Quiet time.Duration
	// MaxWait is the longest that changes can put that off, a minute by default.
	MaxWait time.Duration
	// Poll is how often Run looks for changes that sent no hint, 2 seconds by default.
	Poll time.Duration
	// Grace is how long a pack is kept after it was replaced, 10 minutes by default.
	Grace time.Duration

	// Progress is called as the pages of a build are read: in order for each host, and
	// concurrently for different ones. It should return quickly.
	Progress func(Progress)
	Logger   *slog.Logger
}

// Progress says how far the build of a host has come.
type Progress struct {
	Host string
	// Read counts up to Total, the pages that the last pack lacks. Skipped counts the malformed among them.
	Read, Total, Skipped int
}

// A Packer stores pages and packs them. It is safe for concurrent use.
type Packer struct {
	store     *store.Store
	publisher publish.Publisher
	options   Options
}

var _ packsearch.Packer = (*Packer)(nil)

// New returns a packer for a bucket, which it does not close. The options may be nil.
func New(bucket *blob.Bucket, options *Options) *Packer {
	p := &Packer{store: store.New(bucket), options: *cmp.Or(options, &Options{})}
	p.options.Logger = cmp.Or(p.options.Logger, slog.New(slog.DiscardHandler))
	p.options.Hints = cmp.Or(p.options.Hints, hint.Local())
	p.publisher = publish.Publisher{Store: p.store, Dir: p.options.Dir, PartBytes: p.options.PartBytes}
	return p
}

// Pack publishes the host's pack, unless the newest one is current.
// It is [packsearch.ErrNotFound] if no page of the host was ever stored.
func (p *Packer) Pack(ctx context.Context, host string) (packsearch.PackInfo, error) {
	host, err := address.Host(host)
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	return p.pack(ctx, host, nil)
}

// PackAll packs every host that is out of date, and deletes old packs. It
// returns each host's newest pack, by name. One that fails does not stop the others.
func (p *Packer) PackAll(ctx context.Context) ([]packsearch.PackInfo, error) {
	markers, err := p.markers(ctx)
	if err != nil {
		return nil, err
	}
	infos, err := debounce.All(ctx, slices.Sorted(maps.Keys(markers)), func(host string, turn *debounce.Turn) (packsearch.PackInfo, error) {
		info, err := p.pack(ctx, host, turn)
		if errors.Is(err, packsearch.ErrNotFound) {
			err = nil
		}
		return info, err
	})
	p.clean(ctx)
	return slices.DeleteFunc(infos, func(info packsearch.PackInfo) bool { return info.Name == "" }), err
}

// markers leaves out objects that name no host.
func (p *Packer) markers(ctx context.Context) (map[string]store.Object, error) {
	markers, err := p.store.Markers(ctx)
	maps.DeleteFunc(markers, func(name string, _ store.Object) bool {
		host, _ := address.Host(name)
		return host != name
	})
	return markers, err
}

// Run packs hosts as their pages change, and deletes old packs, until ctx ends.
// It logs a build that fails, and tries it again.
func (p *Packer) Run(ctx context.Context) error {
	loop := &debounce.Loop[string]{
		Timers: debounce.Timers{Quiet: p.options.Quiet, MaxWait: p.options.MaxWait, Poll: p.options.Poll},
		Logger: p.options.Logger,
		Signs:  p.signs,
		Build: func(ctx context.Context, host string, _ time.Time, turn *debounce.Turn) (bool, error) {
			info, err := p.pack(ctx, host, turn)
			return info.Built, err
		},
	}
	var cleaning sync.WaitGroup
	defer cleaning.Wait()
	cleaning.Go(func() {
		for tick := time.Tick(max(p.grace()/2, time.Second)); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				p.clean(ctx)
			}
		}
	})
	loop.Run(ctx, func() func() {
		return p.options.Hints.Listen(func(h hint.Hint) {
			switch h.Kind {
			case hint.Missed:
				loop.PollNow()
			case hint.Pages:
				if host, err := address.Host(h.Name); err == nil {
					loop.Ping(host)
				}
			}
		})
	})
	return nil
}

// signs reads the markers, never the pages.
func (p *Packer) signs(ctx context.Context, _ bool) (map[string]debounce.Sign, error) {
	listed := time.Now()
	markers, err := p.markers(ctx)
	signs := make(map[string]debounce.Sign, len(markers))
	for host, marker := range markers {
		token := marker.Stamp() + strconv.FormatBool(marker.Settled(listed))
		if store.IsOpen(marker.Size) { // Its writer may store more and then die: look again each time that its age doubles.
			token += strconv.Itoa(bits.Len64(uint64(max(listed.Sub(marker.ModTime), 0) / (8 * time.Second))))
		}
		signs[host] = debounce.Sign{Token: token, At: marker.ModTime}
	}
	return signs, err
}

func (p *Packer) grace() time.Duration { return cmp.Or(p.options.Grace, 10*time.Minute) }

// clean deletes old packs of every kind. What it cannot delete now costs only space.
func (p *Packer) clean(ctx context.Context) {
	p.publisher.Clean()
	err := p.store.Clean(ctx, p.grace(), func() (map[string]bool, error) { return cluster.Held(ctx, p.store) })
	if err != nil && ctx.Err() == nil {
		p.options.Logger.Warn("old packs were not deleted", "error", err)
	}
}
