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

// settle turns the term numbers of the occurrences from first on into local ones. Like [warm],
// it first has the processor fetch their terms together, and its result only keeps those reads.
//
//go:noinline
func (r *run) settle(first int) (known uint32) {
	fresh := r.occurrences[first:]
	for _, o := range fresh {
		known |= r.terms[o.local].page
	}
	for i, o := range fresh {
		local := r.local(o.local)
		r.locals[local].count++
		fresh[i].local = local
	}
	return known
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
		r.log = appendLogged(r.log, l.distance, r.places[l.end-l.count:l.end], l.inHeadings)
		size := uint32(len(r.log) - head - logHead)
		binary.LittleEndian.PutUint32(r.log[head+4:], size)
		r.terms[l.term].size += size
	}
	r.locals, r.occurrences = r.locals[:0], r.occurrences[:0]
	r.pages++
}

// appendLogged appends a posting as a run has it: the distance from the term's last page,
// the width with a flag for other fields than Body, the counts, and the positions.
func appendLogged(b []byte, distance uint32, places []Place, inHeadings uint32) []byte {
	p := Posting{Counts: Counts{Heading: inHeadings}}
	p.describe(places)
	b = sqlfile.AppendNumber(b, distance)
	if p.isMixed() {
		b = append(b, byte(p.width)|isMixed)
		for _, f := range mixedFields {
			b = sqlfile.AppendNumber(b, p.Counts[f])
		}
	} else {
		b = append(b, byte(p.width))
	}
	w := bitWriter{bytes: sqlfile.AppendNumber(b, p.Counts[Body])}
	p.writeDistances(&w, places)
	return w.finish()
}

// readLogged reads what appendLogged wrote, up to the positions.
func readLogged(d *sqlfile.Decoder[[]byte], p *Posting) (distance uint32) {
	distance, head := uint32(d.Number()), d.Number()
	if *p = (Posting{width: width(head % isMixed)}); head&isMixed != 0 {
		for _, f := range mixedFields {
			p.Counts[f] = uint32(d.Number())
		}
	}
	p.Counts[Body] = uint32(d.Number())
	return distance
}

// spill writes each key and its postings in order, and empties the run.
func (r *run) spill(w io.Writer) error {
	type sortable struct {
		head uint64
		term uint32
	}
	order := make([]sortable, len(r.terms))
	ends := make([]uint32, len(r.terms))
	var end uint32
	for i, t := range r.terms {
		order[i], ends[i] = sortable{headOf(t.key), uint32(i)}, end
		end += t.size
	}
	slices.SortFunc(order, func(a, b sortable) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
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
