package index

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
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
	dir   string
	file  *sqlfile.Writer
	bytes atomic.Int64 // an estimate of the pack's size, from above
	full  atomic.Bool

	mu            sync.Mutex
	records, text *sqlfile.StreamWriter
	spills        []*os.File
	sources       []*source
	pages         [][]builtPage // by source
	count         uint32
}

type builtPage struct {
	Row
	url string
}

const maxAnalysers = 4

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
		return mergeTerms(ctx, b.file, b.sources)
	})
	if err := group.Wait(); err != nil {
		return Totals{}, err
	}
	return b.writeRows()
}

// include numbers a pack's kept pages, and returns the work of copying their records and text.
func (b *builder) include(input Input) func(context.Context) error {
	r := input.Pack
	s := &source{in: bufio.NewReaderSize(r.postings.Reader(), readBuffer), words: &cursor{dictionary: r.words}}
	pages := make([]builtPage, 0, r.Totals.Pages)
	kept := 0
	for page, row := range r.Rows() {
		if input.Keep != nil && !input.Keep(page) {
			s.numbers = append(s.numbers, dropped)
			continue
		}
		s.numbers, pages = append(s.numbers, b.count), append(pages, builtPage{Row: row})
		b.count, kept = b.count+1, kept+int(row.text.size)
	}
	b.sources, b.pages = append(b.sources, s), append(b.pages, pages)
	b.bytes.Add(int64(r.Size()) * int64(kept) / int64(max(r.text.Len(), 1)))
	return func(ctx context.Context) (err error) {
		defer sqlfile.Catch(&err)
		return b.copyPages(ctx, r, pages)
	}
}

// copyPages reads a pack's records and text once through, since both were written in one order.
func (b *builder) copyPages(ctx context.Context, r *Reader, pages []builtPage) error {
	stored := make([]*builtPage, len(pages))
	for i := range pages {
		stored[i] = &pages[i]
	}
	slices.SortFunc(stored, func(a, b *builtPage) int { return cmp.Compare(a.text.offset, b.text.offset) })
	records, bodies := window{stream: r.records}, window{stream: r.text}
	for _, page := range stored {
		record := records.at(page.record)
		page.url = recordURL(record)
		if err := cmp.Or(b.store(&page.Row, record, bodies.at(page.text)), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// A window reads ahead in a stream.
type window struct {
	stream *sqlfile.Stream
	start  int
	bytes  []byte
}

func (w *window) at(s span) []byte {
	offset, size := int(s.offset), int(s.size)
	if offset < w.start || offset+size > w.start+len(w.bytes) {
		n := min(max(size, writeBuffer), w.stream.Len()-offset)
		w.start, w.bytes = offset, slices.Grow(w.bytes[:0], n)[:n]
		w.stream.Read(w.bytes, offset)
	}
	return w.bytes[offset-w.start:][:size:size]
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

func (b *builder) analyseAll(ctx context.Context) error {
	if b.Pages == nil {
		return nil
	}
	analysers := min(runtime.GOMAXPROCS(0), maxAnalysers)
	group, ctx := errgroup.WithContext(ctx)
	for range analysers {
		group.Go(func() error { return b.analyse(ctx, cmp.Or(b.Memory, 96<<20)/analysers) })
	}
	return group.Wait()
}

func (b *builder) analyse(ctx context.Context, memory int) error {
	a := analyser{run: &run{vocabulary: newVocabulary()}}
	a.chunks.encoder = encoders.Get().(*zstd.Encoder)
	defer encoders.Put(a.chunks.encoder)
	var pages []builtPage
	var record []byte
	for p := b.take(ctx); p != nil; p = b.take(ctx) {
		before := len(a.run.log) + a.run.bytes
		a.analyse(p)
		record = appendRecord(record[:0], p)
		if err := b.store(&a.row, record, a.stored); err != nil {
			return err
		}
		b.bytes.Add(int64(len(a.run.log) + a.run.bytes - before + len(record) + len(a.stored) + rowSize))
		// The record is a copy: the page's own URL may pin all of its text.
		if pages = append(pages, builtPage{a.row, recordURL(record)}); a.run.memory() > memory {
			if err := b.spill(a.run, pages); err != nil {
				return err
			}
			pages = nil
		}
	}
	if ctx.Err() != nil || len(pages) == 0 {
		return ctx.Err()
	}
	return b.spill(a.run, pages)
}

// take returns the next page to analyse, or nil.
func (b *builder) take(ctx context.Context) *Page {
	if b.MaxBytes > 0 && b.bytes.Load() >= int64(b.MaxBytes) {
		b.full.Store(true)
		return nil
	}
	select {
	case p := <-b.Pages:
		return p
	case <-ctx.Done():
		return nil
	}
}

// spill moves a run to a scratch file, as the next source.
func (b *builder) spill(r *run, pages []builtPage) error {
	file, err := os.CreateTemp(b.dir, "run-*")
	if err != nil {
		return err
	}
	err = r.spill(file)
	b.mu.Lock()
	defer b.mu.Unlock()
	s := &source{in: bufio.NewReaderSize(io.NewSectionReader(file, 0, 1<<62), readBuffer)}
	for range pages {
		s.numbers = append(s.numbers, b.count)
		b.count++
	}
	b.spills, b.sources, b.pages = append(b.spills, file), append(b.sources, s), append(b.pages, pages)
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
	rows := bufio.NewWriterSize(b.file.Stream("pages"), readBuffer)
	for _, page := range byNumber {
		totals.Add(page.totals())
		_, _ = rows.Write(page.append(rows.AvailableBuffer())) // Flush reports errors.
	}
	return totals, errors.Join(rows.Flush(), json.NewEncoder(b.file.Stream("meta")).Encode(meta{text.Version, totals}))
}
