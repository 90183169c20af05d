package index

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A run inverts as many pages as fit in memory. Postings go to one log in the
// order that they come, and are sorted by term when the run is written.
type run struct {
	vocabulary
	pages uint32
	log   []byte // term number, size and posting, again and again

	// The rest is about the current page.
	locals      []localTerm
	occurrences []occurrence
	places      []Place
	touched     uint32 // keeps the compiler from dropping the reads that warm the cache
}

type localTerm struct{ term, distance, count, inHeadings, end uint32 }

type occurrence struct {
	local uint32
	place Place
}

const logHead = 8

// memory estimates the bytes that the run holds.
func (r *run) memory() int { return len(r.log) + r.vocabulary.memory() }

// local notes that the current page has a term, and returns the term's number within the page.
func (r *run) local(id uint32) uint32 {
	t := &r.terms[id]
	if t.page != r.pages+1 {
		r.locals = append(r.locals, localTerm{term: id, distance: r.pages + 1 - max(t.page, 1)})
		t.page, t.local = r.pages+1, uint32(len(r.locals)-1)
	}
	return t.local
}

// settle turns the term numbers of the occurrences from first on into local ones. Doing so
// for many at once lets the processor wait for their memory together.
func (r *run) settle(first int) {
	fresh, known := r.occurrences[first:], uint32(0)
	for _, o := range fresh {
		known |= r.terms[o.local].page
	}
	r.touched = known
	for i, o := range fresh {
		local := r.local(o.local)
		r.locals[local].count++
		fresh[i].local = local
	}
}

func (r *run) inHeading(occurrence int) { r.locals[r.occurrences[occurrence].local].inHeadings++ }

// endPage sorts the page's occurrences by term, and logs a posting for each term.
func (r *run) endPage() {
	var end uint32
	for i := range r.locals {
		r.locals[i].end = end
		end += r.locals[i].count
	}
	r.places = slices.Grow(r.places[:0], int(end))[:end]
	for _, o := range r.occurrences {
		l := &r.locals[o.local]
		r.places[l.end] = o.place
		l.end++
	}
	for _, l := range r.locals {
		head := len(r.log)
		r.log = binary.LittleEndian.AppendUint64(r.log, uint64(l.term))
		r.log = AppendPosting(r.log, l.distance, r.places[l.end-l.count:l.end], l.inHeadings)
		size := uint32(len(r.log) - head - logHead)
		binary.LittleEndian.PutUint32(r.log[head+4:], size)
		r.terms[l.term].size += size
	}
	r.locals, r.occurrences = r.locals[:0], r.occurrences[:0]
	r.pages++
}

// spill writes each key and its postings in order, and empties the run.
func (r *run) spill(w io.Writer) error {
	type sortable struct {
		prefix uint64 // decides most comparisons without following a pointer
		term   uint32
	}
	order := make([]sortable, len(r.terms))
	ends := make([]uint32, len(r.terms))
	var end uint32
	for i, t := range r.terms {
		var prefix [8]byte
		copy(prefix[:], t.key)
		order[i], ends[i] = sortable{binary.BigEndian.Uint64(prefix[:]), uint32(i)}, end
		end += t.size
	}
	slices.SortFunc(order, func(a, b sortable) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return strings.Compare(r.terms[a.term].key, r.terms[b.term].key)
	})
	postings := make([]byte, end)
	for log := r.log; len(log) > 0; {
		id, size := binary.LittleEndian.Uint32(log), binary.LittleEndian.Uint32(log[4:])
		ends[id] += uint32(copy(postings[ends[id]:], log[logHead:logHead+size]))
		log = log[logHead+size:]
	}
	out := bufio.NewWriterSize(w, writeBuffer)
	for _, o := range order {
		t := &r.terms[o.term]
		r.key = sqlfile.AppendNumber(sqlfile.AppendText(r.key[:0], t.key), t.size)
		_, _ = out.Write(r.key) // Flush reports errors.
		_, _ = out.Write(postings[ends[o.term]-t.size : ends[o.term]])
	}
	r.reset()
	r.log, r.pages = r.log[:0], 0
	return out.Flush()
}
