package index

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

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
		body := bodies.at(page.text)
		id := binary.LittleEndian.Uint32(body[4:])
		b.keepPrimer(id, func() primer { return r.primer(id) })
		if err := cmp.Or(b.store(&page.Row, record, body), ctx.Err()); err != nil {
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
