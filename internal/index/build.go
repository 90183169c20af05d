package index

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A Job lists the pages of a new pack. No two may have one URL.
type Job struct {
	// Packs are merged without analysing their pages again.
	Packs []Input
	// Pages are analysed, until the channel is closed or the pack is full. It may be nil.
	Pages <-chan *Page
	// MaxBytes, if not zero, stops the taking of Pages once the pack may have that size.
	MaxBytes int
	// Memory is the budget for postings that are not yet on disk, 96 MiB if zero.
	Memory int
}

// An Input is a pack, opened with [Open], and which of its pages to keep: all if Keep is nil.
type Input struct {
	Pack *Reader
	Keep func(page int) bool
}

// Built describes a new pack.
type Built struct {
	Totals
	// Full is set when MaxBytes was reached, so that Job.Pages may have more.
	Full bool
}

// Build writes a pack at path. Its scratch files are beside it, and smaller.
func Build(ctx context.Context, path string, job Job) (Built, error) {
	w := sqlfile.Create(path, Format)
	b := &builder{Job: job, dir: filepath.Dir(path), file: w, records: w.Stream("records"), text: w.Stream("text")}
	b.primers, b.primed = w.Stream("primers"), map[uint32]bool{}
	totals, err := b.build(ctx)
	for _, file := range b.spills {
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if closed := w.Close(); err == nil {
		err = closed
	}
	return Built{totals, b.full.Load()}, err
}

type builder struct {
	Job
	dir    string
	file   *sqlfile.Writer
	bytes  atomic.Int64 // an estimate of the pack's size, from above
	full   atomic.Bool
	sample chan *Page // taken from Pages already

	mu                     sync.Mutex
	records, text, primers *sqlfile.StreamWriter
	primed                 map[uint32]bool
	spills                 []*os.File
	sources                []source
	pages                  [][]builtPage // by source
	count                  uint32
}

type builtPage struct {
	Row
	url string
}

func (b *builder) build(ctx context.Context) (_ Totals, err error) {
	defer sqlfile.Catch(&err)
	var copies []func(context.Context) error
	for _, input := range b.Packs {
		copies = append(copies, b.include(input))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for _, copyPages := range copies {
			if err := copyPages(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		if err := b.analyseAll(ctx); err != nil {
			return err
		}
		return mergeTerms(ctx, b.file, b.sources, int(b.count))
	})
	if err := group.Wait(); err != nil {
		return Totals{}, err
	}
	return b.writeRows()
}

// store writes a page's record and text, and points its row at them.
func (b *builder) store(row *Row, record, body []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	row.record, row.text = span{uint32(b.records.Len()), uint32(len(record))}, span{uint32(b.text.Len()), uint32(len(body))}
	_, _ = b.records.Write(record) // The next write returns its error.
	_, err := b.text.Write(body)
	return err
}

func (b *builder) writeRows() (Totals, error) {
	byURL := make([]*builtPage, 0, b.count)
	for _, pages := range b.pages {
		for i := range pages {
			byURL = append(byURL, &pages[i])
		}
	}
	byNumber := slices.Clone(byURL)
	slices.SortFunc(byURL, func(a, b *builtPage) int { return cmp.Compare(a.url, b.url) })
	for rank, page := range byURL {
		page.Rank = uint32(rank)
	}
	var totals Totals
	rows := bufio.NewWriterSize(b.file.Stream("pages"), writeBuffer)
	for _, page := range byNumber {
		totals.Add(page.totals())
		_, _ = rows.Write(page.append(rows.AvailableBuffer())) // Flush reports errors.
	}
	return totals, errors.Join(rows.Flush(), json.NewEncoder(b.file.Stream("meta")).Encode(meta{text.Version, totals}))
}
