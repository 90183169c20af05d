package index

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A term's postings are searched where they lie. After the layout come three parts:
//
//	pages      a bitmap if they are dense, or else the distance from each to the next
//	records    for each page, the width and the counts of its [Posting], all of one size;
//	           before each group of them, a mark says where its positions start
//	positions  those of each posting in turn
//
// So a page's rank leads straight to its counts, and by a short sum to its positions.
const groupSize = 16

// A layout is the number of bits in each part of a term's records.
type layout struct {
	// A record has its width, its number of positions (in Body's place here), and then the counts of mixedFields.
	counts       [FieldCount]uint8
	record, mark int
	// These pick the number of positions, and the other counts, out of what follows the width.
	countMask, mixedMask uint64
}

var mixedFields = [...]Field{Title, Description, URL, Labels, Heading}

// The first byte has these flags above the bits of the number of positions.
const (
	isDense = 0x80 >> iota
	isMixed
)

func (l *layout) measure() {
	l.record = widthBits
	for _, n := range l.counts {
		l.record += int(n)
	}
	l.countMask = lowBits(int(l.counts[Body]))
	l.mixedMask = lowBits(min(l.record, readBits)-widthBits) &^ l.countMask
}

// recordAt returns the bit at which the record of a rank starts.
func (l *layout) recordAt(rank int) int { return (int(uint(rank)/groupSize)+1)*l.mark + rank*l.record }

// Postings reads those of one term. It is used by one goroutine.
type Postings struct {
	data sqlfile.Window
	layout
	// Dense pages are a set, and others a list.
	dense rankedSet
	list  []uint32

	records, positions int // where they start, in bits
}

// Postings opens a term's postings, for as long as the arena lends its memory.
func (r *Reader) Postings(p *Postings, entry Entry, arena *Arena) {
	p.open(r.postings.Window(), entry, r.Totals.Pages, arena)
}

// Written opens what a [PostingsWriter] made for this pack.
func (r *Reader) Written(p *Postings, written Written, arena *Arena) {
	p.open(sqlfile.WindowOn(written.Bytes), Entry{Pages: written.Pages, Size: len(written.Bytes)}, r.Totals.Pages, arena)
}

// AppendPages appends the pages that have a term.
func (r *Reader) AppendPages(pages []uint32, entry Entry) []uint32 {
	var p Postings
	r.Postings(&p, entry, &Arena{})
	return p.appendPages(pages)
}

func (p *Postings) appendPages(pages []uint32) []uint32 {
	return p.dense.set.AppendTo(append(pages, p.list...))
}

func (p *Postings) open(data sqlfile.Window, entry Entry, all int, arena *Arena) {
	const longestLayout = 2 + len(mixedFields) + 2*binary.MaxVarintLen32
	if entry.Pages > all {
		sqlfile.Damaged("a term has more pages than its pack")
	}
	*p = Postings{data: data}
	head := p.data.At(entry.Offset, min(entry.Size, longestLayout))
	d := sqlfile.Decoder[[]byte]{Rest: head[1:]}
	if p.counts[Body] = head[0] % isMixed; head[0]&isMixed != 0 {
		for _, f := range mixedFields {
			p.counts[f] = uint8(d.Number())
		}
	}
	if p.measure(); entry.Pages > groupSize {
		p.mark = d.Number()
	}
	dense, size, first := head[0]&isDense != 0, d.Number(), 0
	if dense {
		first = d.Number()
	}
	start := entry.Offset + len(head) - len(d.Rest)
	pages := p.data.At(start, size)[:size]
	if warm(pages); dense {
		p.readBitmap(pages, first, all, arena)
	} else {
		p.list = arena.numbers.take(entry.Pages)
		readDistances(p.list, pages)
	}
	p.records = 8 * (start + size)
	p.positions = p.records + p.recordAt(entry.Pages-1) + p.record
}

func (p *Postings) readBitmap(bitmap []byte, first, all int, arena *Arena) {
	p.dense = rankedSet{arena.Set(all), arena.numbers.take(wordsFor(all))}
	words, rank := p.dense.set[first:][:len(bitmap)/8], 0
	before := p.dense.before[first:][:len(words)]
	for i := range words {
		word := binary.LittleEndian.Uint64(bitmap[8*i:])
		words[i], before[i] = word, uint32(rank)
		rank += bits.OnesCount64(word)
	}
}

func readDistances(pages []uint32, b []byte) {
	page, at := uint32(0), 0
	for i := range pages {
		if c := b[at]; c < 0x80 {
			page, at = page+uint32(c), at+1
		} else {
			distance, n := binary.Uvarint(b[at:])
			page, at = page+uint32(distance), at+n
		}
		pages[i] = page
	}
}

// Union returns the pages that have any of some terms, out of a pack's number. It must not be changed.
func Union(terms []Postings, all int, arena *Arena) PageSet {
	if len(terms) == 1 && terms[0].dense.set != nil {
		return terms[0].dense.set
	}
	set := arena.Set(all)
	for i := range terms {
		if set.Add(terms[i].list...); terms[i].dense.set != nil {
			set.Or(terms[i].dense.set)
		}
	}
	return set
}

// A Found is a selected page that has a term.
type Found struct {
	// Index is its place in the selection, and Rank among the postings.
	Index, Rank uint32
	// InBody is how often its body has the term, or zero if other fields have it too.
	InBody uint32
}

// Among replaces found with the selected pages that have the term, in order.
func (p *Postings) Among(found []Found, s *Selection) []Found {
	found = p.find(slices.Grow(found[:0], len(s.Pages)+1)[:len(s.Pages)+1], s)
	if p.record > readBits {
		return found
	}
	count, mixed := p.countMask, p.mixedMask
	var b []byte
	start, end := 0, 0 // the bits of b at which a record can be read
	for i := range found {
		f := &found[i]
		bit := p.records + p.recordAt(int(f.Rank))
		if bit >= end {
			b = p.data.At(bit>>3, 8)
			start, end = bit&^7, bit&^7+8*(len(b)-7)
		}
		record := bitsAt(b, bit-start) >> widthBits
		if f.InBody = uint32(record & count); record&mixed != 0 {
			f.InBody = 0
		}
	}
	return found
}

// find fills the start of found, which has room to spare, by looking up whichever side is cheaper.
func (p *Postings) find(found []Found, s *Selection) []Found {
	n := 0
	if dense := p.dense; dense.set != nil {
		for i, page := range s.Pages {
			rank, has := dense.find(page)
			found[n], n = Found{Index: uint32(i), Rank: rank}, n+has
		}
		return found[:n]
	}
	if len(s.Pages) == 0 {
		return found[:0]
	}
	first, end := search(p.list, s.Pages[0]), search(p.list, s.Pages[len(s.Pages)-1]+1)
	list, ranks := p.list[first:end], s.ranks
	const searchCost = 8 // in lookups
	if len(list) < searchCost*len(s.Pages) {
		for i, page := range list {
			index, has := ranks.find(page)
			found[n], n = Found{Index: index, Rank: uint32(first + i)}, n+has
		}
		return found[:n]
	}
	for i, page := range s.Pages {
		if rank := search(list, page); rank < len(list) && list[rank] == page {
			found[n], n = Found{Index: uint32(i), Rank: uint32(first + rank)}, n+1
		}
	}
	return found[:n]
}

// search counts the pages before one. Unlike [slices.BinarySearch], it has no branch to mispredict.
func search(pages []uint32, page uint32) (before int) {
	for n := len(pages); n > 0; n /= 2 {
		before += (n - n/2) & int((int64(pages[before+n/2])-int64(page))>>63)
	}
	return before
}

// Counts reads the counts alone of a rank's posting.
func (p *Postings) Counts(posting *Posting, rank uint32) {
	bit := p.records + p.recordAt(int(rank))
	p.readRecord(posting, p.data.At(bit>>3, bytesFor(p.record)+9), bit&7)
}

func (l *layout) readRecord(posting *Posting, b []byte, bit int) {
	head := bitsAt(b, bit)
	posting.width, posting.Counts = width(head&lowBits(widthBits)), Counts{}
	positions := uint32(head >> widthBits & l.countMask)
	if head>>widthBits&l.mixedMask != 0 || l.record > readBits {
		bit += widthBits + int(l.counts[Body])
		for _, f := range mixedFields {
			posting.Counts[f] = uint32(bitsAt(b, bit) & lowBits(int(l.counts[f])))
			bit += int(l.counts[f])
		}
		positions -= uint32(posting.positions())
	}
	posting.Counts[Body] = positions
}

// Read reads a rank's posting.
func (p *Postings) Read(posting *Posting, rank uint32) {
	earlier := int(rank % groupSize)
	first := p.records + p.recordAt(int(rank)-earlier) - p.mark
	b, bit := p.data.At(first>>3, bytesFor(p.mark+(earlier+1)*p.record)+9), first&7
	start, count := p.positions+int(bitsAt(b, bit)&lowBits(p.mark)), p.countMask
	for bit += p.mark; earlier > 0; earlier, bit = earlier-1, bit+p.record {
		head := bitsAt(b, bit)
		start += int(head>>widthBits&count) * width(head).bits()
	}
	p.readRecord(posting, b, bit)
	posting.start = start
}

// positionsOf returns the bytes in whose first a posting's positions start.
func (p *Postings) positionsOf(posting *Posting) []byte {
	return p.data.At(posting.start>>3, bytesFor(posting.size())+padding)
}

// Warm has the processor fetch the start of a posting's positions, and does not wait for them.
func (p *Postings) Warm(posting *Posting) {
	b := p.data.At(posting.start>>3, 1)
	warm(b[:min(len(b), posting.size()>>3+1, 256)])
}

// AppendPlaces appends a posting's first places: at most some number, and only a few beyond a limit.
func (p *Postings) AppendPlaces(places []Place, posting *Posting, most int, limit Place) []Place {
	b, bit, width := p.positionsOf(posting), posting.start&7, posting.width.bits()
	for f := range Heading {
		n := min(int(posting.Counts[f]), most)
		if n == 0 {
			continue
		}
		had := len(places)
		places = slices.Grow(places, n+spareRoom)
		places = places[:had+readPositions(places[had:had+n+spareRoom], PlaceOf(f, 0), limit, b, bit, width)]
		if most, bit = most-n, bit+n*width; places[len(places)-1] > limit {
			break
		}
	}
	return places
}
