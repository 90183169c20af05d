package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// include numbers a pack's kept pages, and returns the work of copying their records and text.
func (b *builder) include(input Input) func(context.Context) error {
	r := input.Pack
	s := &packSource{words: cursor{dictionary: r.words}, postings: Postings{data: r.postings.Window()}}
	pages := make([]builtPage, 0, r.Totals.Pages)
	kept := 0
	for page, row := range r.Rows() {
		if input.Keep != nil && !input.Keep(int(page)) {
			s.numbers = append(s.numbers, dropped)
			continue
		}
		s.numbers, pages = append(s.numbers, b.count), append(pages, builtPage{Row: *row})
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
	records, bodies := r.records.Window(), r.text.Window()
	for _, page := range stored {
		record := page.record.in(&records)
		page.url = recordURL(record)
		body := page.text.in(&bodies)
		id := binary.LittleEndian.Uint32(body[4:])
		b.keepPrimer(id, func() primer { return r.primer(id) })
		if err := cmp.Or(b.store(&page.Row, record, body), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
