// Package ingest turns files and web sites into pages, and stores them.
//
// It reads page records (JSON Lines, a JSON array or CSV, gzipped or not), jemison's
// extracted objects, folders of HTML, PDF and text, and live sites. Faulty input
// costs the one page that it is in.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/invalid"
)

// Store keeps pages. A *pack.Packer is one.
type Store interface {
	Store(ctx context.Context, pages ...packsearch.Page) ([]packsearch.Outcome, error)
	Delete(ctx context.Context, urls ...string) error
	URLs(ctx context.Context, host string) ([]string, error)
	CrawlState(ctx context.Context, host string) ([]byte, error)
	SaveCrawlState(ctx context.Context, host string, state []byte) error
}

// Options configure [Add]. The zero value works.
type Options struct {
	// BaseURL is where a folder is published, which makes it a web site.
	// Records may have URLs relative to it.
	BaseURL string
	// Prune removes the stored pages that the files no longer have: those
	// under BaseURL, or else those of the hosts that the files name.
	Prune bool
	// Force allows a run to remove most or all of a site.
	Force bool
	// DateOrder says how to read 01/02/2024: "mdy" or "dmy". Without it such a date is refused.
	DateOrder string
	// ReadPDF returns a PDF's text and metadata. Without it PDFs are skipped.
	// It is called concurrently. Package pdf has one.
	ReadPDF func(ctx context.Context, file []byte) (packsearch.Page, error)

	// Subdomains lets a crawl of example.gov or www.example.gov go to any host under example.gov.
	Subdomains bool
	// Rate is a crawl's requests a second to each host: 2 by default, and 100 on loopback.
	Rate float64
	// MaxPages bounds the URLs that a crawl requests, 100,000 by default.
	MaxPages int
	// MaxDepth bounds the links between a start or a sitemap and a page, 50 by default.
	MaxDepth int
	// Timeout bounds each request, 30 seconds by default.
	Timeout time.Duration
	// UserAgent names the crawler. Its first word is the name that robots.txt knows it by.
	UserAgent string

	// Report hears of all that is not stored as given, and Progress of how far
	// the run is. Only one of them is called at a time.
	Report   func(Notice)
	Progress func(Progress)
}

// ErrFaults means that some of the input was faulty, and that the rest is stored.
var ErrFaults = errors.New("some input was faulty")

// A Source is where pages come from: a [Path], a [Stream], a [Folder] or a [Crawl].
type Source struct {
	name string
	read func(context.Context, *run) error
}

// Add stores the pages of the sources and removes those that are gone. The options may be nil.
// The summary holds whatever the error: all that it counts is durable, even if ctx ended.
func Add(ctx context.Context, store Store, options *Options, sources ...Source) (Summary, error) {
	settled, err := cmp.Or(options, &Options{}).withDefaults()
	if err != nil {
		return Summary{}, err
	}
	r, reading := newRun(ctx, store, settled)
	for _, source := range sources {
		if err := source.read(reading, r); reading.Err() != nil {
			break
		} else if err != nil {
			r.report(faulty(source.name, err))
		}
	}
	err = r.finish(reading)
	return r.summary, err
}

func (o Options) withDefaults() (_ Options, err error) {
	if o.BaseURL != "" {
		if o.BaseURL, _, err = address.URL(o.BaseURL); err != nil {
			return o, fmt.Errorf("the base URL: %w", err)
		}
		o.BaseURL, _, _ = strings.Cut(o.BaseURL, "?")
		o.BaseURL = strings.TrimSuffix(withoutIndex(o.BaseURL), "/") + "/"
	}
	if o.DateOrder != "" && o.DateOrder != "mdy" && o.DateOrder != "dmy" {
		return o, invalid.Errorf("the date order is %q, and must be mdy or dmy", o.DateOrder)
	}
	if o.Rate < 0 || o.MaxPages < 0 || o.MaxDepth < 0 || o.Timeout < 0 {
		return o, invalid.Errorf("a crawl's rate, bounds and timeout cannot be negative")
	}
	o.MaxPages, o.MaxDepth = cmp.Or(o.MaxPages, 100_000), cmp.Or(o.MaxDepth, 50)
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.UserAgent = cmp.Or(o.UserAgent, "packsearch/1 (site search crawler)")
	return o, nil
}
