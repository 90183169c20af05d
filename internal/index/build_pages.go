package index

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

const maxAnalysers = 4

func (b *builder) analyseAll(ctx context.Context) (err error) {
	defer sqlfile.Catch(&err)
	if b.Pages == nil {
		return nil
	}
	p, analysers := b.prime(ctx), min(runtime.GOMAXPROCS(0), maxAnalysers)
	if len(b.sample) == 0 {
		return ctx.Err()
	}
	analysers = min(analysers, len(b.sample))
	group, ctx := errgroup.WithContext(ctx)
	for range analysers {
		group.Go(func() error { return b.analyse(ctx, p, cmp.Or(b.Memory, 96<<20)/analysers) })
	}
	return group.Wait()
}

// prime takes the first pages as a sample, and chooses the primer for new pages.
func (b *builder) prime(ctx context.Context) (p primer) {
	var sample []*Page
	limit := mostSample
	if b.MaxBytes > 0 { // The sample is analysed whatever its size.
		limit = min(limit, (b.MaxBytes-int(b.bytes.Load()))/8)
	}
	for size := 0; len(sample) == 0 || size < limit; {
		page := b.take(ctx)
		if page == nil {
			break
		}
		body, _ := joinSections(page)
		sample, size = append(sample, page), size+len(body)+len(appendRecord(nil, page))+rowSize
	}
	b.sample = make(chan *Page, len(sample))
	for _, page := range sample {
		b.sample <- page
	}
	for _, input := range b.Packs {
		if p == nil {
			p = input.Pack.primer(0)
		}
	}
	if p == nil {
		p = newPrimer(sample)
	}
	if len(sample) > 0 {
		b.keepPrimer(p.id(), func() primer { return p })
	}
	return p
}

// keepPrimer writes a primer to the pack, once.
func (b *builder) keepPrimer(id uint32, read func() primer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if id != 0 && !b.primed[id] {
		b.primed[id] = true
		_, _ = b.primers.Write(read().append(nil)) // Close reports errors.
	}
}

func (b *builder) analyse(ctx context.Context, p primer, memory int) (err error) {
	a := analyser{run: &run{vocabulary: newVocabulary()}}
	if a.chunks.encoder, err = p.encoder(); err != nil {
		return err
	}
	a.chunks.primerID = p.id()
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
	select {
	case p := <-b.sample:
		return p
	default:
	}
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
	s := &runSource{in: bufio.NewReaderSize(io.NewSectionReader(file, 0, 1<<62), 32<<10), first: b.count}
	b.count += uint32(len(pages))
	b.spills, b.sources, b.pages = append(b.spills, file), append(b.sources, s), append(b.pages, pages)
	return err
}
