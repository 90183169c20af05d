package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/pack/ingest"
	"github.com/packsearch/packsearch/pack/ingest/pdf"
)

type addCommand struct {
	bucketFlag
	topicFlag
	sourceFlags
}

type sourceFlags struct {
	Sources []string `arg:"" optional:"" name:"source" help:"A file, a folder, - for standard input, a URL to crawl, or a bucket's URL."`

	BaseURL   string `group:"Sources" name:"base-url" placeholder:"URL" help:"Where a folder is published. It is then read as a web site: HTML, PDF and text."`
	Prune     bool   `group:"Sources" help:"Remove the stored pages that the files no longer have."`
	Force     bool   `group:"Sources" help:"Allow a run to remove most or all of a site."`
	DateOrder string `group:"Sources" placeholder:"mdy|dmy" help:"How to read a date such as 01/02/2024, which is otherwise refused."`
	Verbose   bool   `group:"Sources" help:"Name all that is skipped, and not only what is faulty."`

	Subdomains   bool          `group:"Crawling" help:"Crawl the site's subdomains too."`
	Rate         float64       `group:"Crawling" placeholder:"N" help:"Requests a second to each host (2, or 100 on loopback). A Crawl-delay can only lower it."`
	MaxPages     int           `group:"Crawling" placeholder:"N" help:"How many URLs to request (100000)."`
	MaxDepth     int           `group:"Crawling" placeholder:"N" help:"How many links to follow from the start or a sitemap (50)."`
	FetchTimeout time.Duration `group:"Crawling" placeholder:"TIME" help:"How long a request may take (30s)."`
	UserAgent    string        `group:"Crawling" placeholder:"NAME" help:"What the crawler calls itself (packsearch)."`
}

func (*addCommand) Help() string {
	return `Page records are JSON Lines, a JSON array or CSV, gzipped or not. A record has a url, and
any of title, description, content, sections, language, type, created, changed, image, tags
and fields; or else html, from which those are read. A page may have up to 32 MiB.

Faulty input is named, the rest is stored, and the exit status is 1. Run "packsearch pack" next.

    packsearch add --bucket data pages.jsonl
    packsearch add --bucket data --base-url https://www.example.gov --prune ./public
    packsearch add --bucket data https://www.example.gov`
}

func (c *addCommand) Run(ctx context.Context, log *slog.Logger) error {
	if len(c.Sources) == 0 {
		return errors.New("name a source: a file, a folder, - for standard input, or a URL to crawl")
	}
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(hints *hint.Bus) error {
			_, err := c.ingest(ctx, pack.New(bucket, &pack.Options{Hints: hints, Logger: log}))
			return err
		})
	})
}

// add is for a command that goes on to serve the pages, which faults in some of them do not stop.
func (f sourceFlags) add(ctx context.Context, packer *pack.Packer) error {
	if len(f.Sources) == 0 {
		return nil
	}
	summary, err := f.ingest(ctx, packer)
	if errors.Is(err, ingest.ErrFaults) && summary.Added+summary.Changed+summary.Unchanged > 0 {
		return nil
	}
	return err
}

func (f sourceFlags) ingest(ctx context.Context, packer *pack.Packer) (ingest.Summary, error) {
	var sources []ingest.Source
	var sites []string
	for _, source := range f.Sources {
		switch scheme, _, isURL := strings.Cut(strings.ToLower(source), "://"); {
		case source == "-":
			sources = append(sources, ingest.Stream("stdin", os.Stdin))
		case !isURL:
			sources = append(sources, ingest.Path(source))
		case scheme == "http" || scheme == "https":
			sites = append(sites, source)
		default:
			bucket, err := store.OpenBucket(ctx, source, false)
			if err != nil {
				return ingest.Summary{}, err
			}
			defer bucket.Close()
			bucket.SetIOFSCallback(func() (context.Context, *blob.ReaderOptions) { return ctx, nil })
			name, _, _ := strings.Cut(source, "?")
			sources = append(sources, ingest.Folder(name, bucket))
		}
	}
	if sites != nil {
		sources = append(sources, ingest.Crawl(sites...))
	}
	var pdfs pdf.Reader
	defer pdfs.Close()
	if cache, err := os.UserCacheDir(); err == nil {
		pdfs.CacheDir = filepath.Join(cache, "packsearch")
	}
	display := newIngestDisplay(f.Verbose)
	summary, err := ingest.Add(ctx, packer, &ingest.Options{
		BaseURL: f.BaseURL, Prune: f.Prune, Force: f.Force, DateOrder: f.DateOrder, ReadPDF: pdfs.Read,
		Subdomains: f.Subdomains, Rate: f.Rate, MaxPages: f.MaxPages, MaxDepth: f.MaxDepth, Timeout: f.FetchTimeout, UserAgent: f.UserAgent,
		Report: display.report, Progress: display.progress,
	}, sources...)
	if display.clear(); summary.Skipped != nil {
		fmt.Println(summary)
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("stopped early, and what is counted above is stored: %w", err)
	}
	return summary, err
}
