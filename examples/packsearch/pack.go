package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
	"gocloud.dev/blob"
	"golang.org/x/term"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
)

type packCommand struct {
	bucketFlag
	topicFlag
	buildFlags
}

func (c *packCommand) Run(ctx context.Context) error {
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})) // What is built is printed.
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(bus *hint.Bus) error {
			show, hide := packingBar()
			packs, err := c.packers(bucket, pack.Options{Hints: bus, Progress: show, Logger: log}).once(ctx)
			hide()
			for _, p := range packs {
				fmt.Println(describePack(p))
			}
			if len(packs) == 0 && err == nil {
				fmt.Println("The bucket has no pages. Store some with \"packsearch add\".")
			}
			return err
		})
	})
}

func describePack(p packsearch.PackInfo) string {
	line := fmt.Sprintf("%s %s: %s", p.Kind, p.Name, english.Plural(p.Pages, "page", ""))
	if p.Parts == 0 {
		line += ", in its one host's pack"
	} else {
		line += ", " + humanize.Bytes(uint64(p.Bytes))
	}
	if p.Parts > 1 {
		line += fmt.Sprintf(" in %d parts", p.Parts)
	}
	if p.Skipped > 0 {
		line += ", " + english.Plural(p.Skipped, "malformed page", "") + " skipped"
	}
	if !p.Built {
		line += " (up to date)"
	}
	return line
}

// packingBar draws one bar for all hosts, on a terminal. Elsewhere show is nil.
func packingBar() (show func(pack.Progress), hide func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	// The one step beyond the pages keeps the bar from ending before the last host has begun.
	bar := progressbar.NewOptions(1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("packing"),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish())
	var mu sync.Mutex
	return func(p pack.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if p.Read == 1 {
			bar.AddMax(p.Total)
			bar.Describe("packing " + p.Host)
		}
		_ = bar.Add(1)
	}, func() { _ = bar.Finish() }
}

type removeCommand struct {
	bucketFlag
	topicFlag
	URLs []string `arg:"" name:"url" help:"The pages' URLs."`
}

func (c *removeCommand) Run(ctx context.Context, log *slog.Logger) error {
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(bus *hint.Bus) error {
			return pack.New(bucket, &pack.Options{Hints: bus, Logger: log}).Delete(ctx, c.URLs...)
		})
	})
}
