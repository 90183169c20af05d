package main

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/dustin/go-humanize"
	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
)

type packerCommand struct {
	bucketFlag
	hintFlags
	buildFlags
	waitFlags
	Poll time.Duration `default:"2s" help:"Look this often for changes that sent no hint."`
}

func (c *packerCommand) Run(ctx context.Context, log *slog.Logger) error {
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(bus *hint.Bus) error {
			return c.packers(bucket, pack.Options{Hints: bus, Quiet: c.Quiet, MaxWait: c.MaxWait, Poll: c.Poll, Logger: log}).run(ctx)
		})
	})
}

// waitFlags are for each command that builds as pages change.
type waitFlags struct {
	Quiet   time.Duration `default:"3s" help:"Build a host, domain or group once it has gone this long without a change."`
	MaxWait time.Duration `default:"1m" help:"Build one that never goes quiet after this long."`
}

// buildFlags are for each command that builds packs of pages.
type buildFlags struct {
	Domain   []string      `placeholder:"NAME" help:"Take NAME for a domain, or with *.NAME each name under it, whatever the public suffix list says."`
	PartSize byteSize      `default:"1GiB" help:"Split a larger pack into parts of at most this size."`
	Scratch  string        `placeholder:"DIR" help:"Where packs are built. It needs four times the part size. The default is inside a bucket that is a folder, or else the temporary folder."`
	Grace    time.Duration `default:"10m" help:"Keep an old pack for this long after it was replaced."`
}

// A byteSize is written as 500MB or 5GiB.
type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size == 0 || size > math.MaxInt64 {
		return errors.New("a size is above zero, such as 500MB or 5GiB")
	}
	*s = byteSize(size)
	return nil
}

type packers struct {
	hosts *pack.Packer
	sites *overpack.OverPacker
}

// packers adds the flags to the options, and gives both packers what they share.
func (f buildFlags) packers(bucket *blob.Bucket, o pack.Options) packers {
	o.Dir, o.PartBytes, o.Grace = f.Scratch, int64(f.PartSize), f.Grace
	return packers{pack.New(bucket, &o), overpack.New(bucket, &overpack.Options{
		Domains: f.Domain, Dir: o.Dir, PartBytes: o.PartBytes, Hints: o.Hints,
		Quiet: o.Quiet, MaxWait: o.MaxWait, Poll: o.Poll, Logger: o.Logger,
	})}
}

// once builds all that is out of date.
func (p packers) once(ctx context.Context) ([]packsearch.PackInfo, error) {
	hosts, err := p.hosts.PackAll(ctx)
	if ctx.Err() != nil {
		return hosts, ctx.Err()
	}
	sites, failure := p.sites.OverPackAll(ctx)
	return append(hosts, sites...), errors.Join(err, failure)
}

// run runs both loops until ctx ends.
func (p packers) run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.hosts.Run(ctx) })
	group.Go(func() error { return p.sites.Run(ctx) })
	return group.Wait()
}
