package index

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A PostingsWriter encodes the postings of one term at a time. The zero value works.
type PostingsWriter struct {
	pages     []uint32
	postings  []Posting
	positions bitWriter
	out       []byte
}

// Written is postings that are not in a pack.
type Written struct {
	Pages int
	Bytes []byte
}

// Add takes the next page with its sorted places, which it overwrites.
func (w *PostingsWriter) Add(page uint32, places []Place) {
	posting := Posting{start: w.positions.len()}
	posting.describe(places)
	posting.writeDistances(&w.positions, places)
	w.pages, w.postings = append(w.pages, page), append(w.postings, posting)
}

// Finish returns what was added, for a pack of some number of pages.
func (w *PostingsWriter) Finish(all int) Written {
	if len(w.pages) == 0 {
		return Written{}
	}
	pages := len(w.pages)
	w.out = append(w.appendTo(w.out[:0], all), make([]byte, padding)...)
	return Written{pages, slices.Clone(w.out)}
}

// copy takes the next page with a posting whose positions start in the first byte of b.
func (w *PostingsWriter) copy(page uint32, posting *Posting, b []byte) {
	w.pages, w.postings = append(w.pages, page), append(w.postings, *posting)
	w.postings[len(w.postings)-1].start = w.positions.len()
	w.positions.copy(b, posting.start&7, posting.size())
}

// appendTo appends the postings, of which there must be some, and empties the writer.
func (w *PostingsWriter) appendTo(b []byte, all int) []byte {
	l, head := w.layout(), len(b)
	if b = append(b, l.counts[Body]); l.record > widthBits+int(l.counts[Body]) {
		b[head] |= isMixed
		for _, f := range mixedFields {
			b = append(b, l.counts[f])
		}
	}
	if len(w.pages) > groupSize {
		b = append(b, byte(l.mark))
	}
	// A bitmap may take two bytes a page, and is not worth clearing a whole set for a rare term.
	first, last := int(w.pages[0]/64), int(w.pages[len(w.pages)-1]/64)
	if words := last - first + 1; len(w.pages) >= max(4*words, wordsFor(all)) {
		b[head] |= isDense
		b = appendBitmap(sqlfile.AppendNumber(sqlfile.AppendNumber(b, 8*words), first), w.pages, words)
	} else {
		b = appendDistances(b, w.pages)
	}
	out := bitWriter{bytes: b}
	for rank := range w.postings {
		if rank%groupSize == 0 {
			out.write(uint64(w.postings[rank].start), l.mark)
		}
		l.writeRecord(&out, &w.postings[rank])
	}
	size := w.positions.len()
	positions := append(w.positions.finish(), make([]byte, 8)...)
	out.copy(positions, 0, size)
	w.pages, w.postings, w.positions = w.pages[:0], w.postings[:0], bitWriter{bytes: positions[:0]}
	return out.finish()
}

// layout is just wide enough for the postings.
func (w *PostingsWriter) layout() (l layout) {
	var all Counts
	for i := range w.postings {
		p := &w.postings[i]
		if all[Body] |= uint32(p.positions()); p.isMixed() {
			for _, f := range mixedFields {
				all[f] |= p.Counts[f]
			}
		}
	}
	for f, n := range all {
		l.counts[f] = uint8(bits.Len32(n))
	}
	l.mark = bits.Len(uint(w.postings[(len(w.postings)-1)/groupSize*groupSize].start))
	l.measure()
	return l
}

func (l *layout) writeRecord(w *bitWriter, p *Posting) {
	head := uint64(p.width) | uint64(p.positions())<<widthBits
	if l.record <= readBits && !p.isMixed() {
		w.write(head, l.record)
		return
	}
	w.write(head, widthBits+int(l.counts[Body]))
	for _, f := range mixedFields {
		w.write(uint64(p.Counts[f]), int(l.counts[f]))
	}
}

func appendBitmap(b []byte, pages []uint32, words int) []byte {
	b = append(b, make([]byte, 8*words)...)
	bitmap, first := b[len(b)-8*words:], pages[0]/64*8
	for _, page := range pages {
		bitmap[page/8-first] |= 1 << (page % 8)
	}
	return b
}

// appendDistances appends their size, and then them.
func appendDistances(b []byte, pages []uint32) []byte {
	start, last := len(b), uint32(0)
	for _, page := range pages {
		b, last = sqlfile.AppendNumber(b, page-last), page
	}
	var size [binary.MaxVarintLen32]byte
	return slices.Insert(b, start, sqlfile.AppendNumber(size[:0], len(b)-start)...)
}
