package index

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A posting says where one page has one term. It is a varint of the distance
// from the previous page, with a code in its two low bits; the counts, if the
// code does not give them; and each field's positions as varint distances.
const (
	onceInBody = iota
	twiceInBody
	countInBody // a varint follows
	anyFields   // a byte follows with a bit for each field, then a varint for each bit
)

// Counts holds how often each field of a page has a term.
type Counts [FieldCount]uint32

// Positions is the number of positions in the posting.
func (c *Counts) Positions() int {
	return int(c[Title]) + int(c[Description]) + int(c[URL]) + int(c[Labels]) + int(c[Body])
}

// BodyOnly reports whether the term is in no field but Body.
func (c *Counts) BodyOnly() bool {
	return c[Title]|c[Description]|c[URL]|c[Labels]|c[Heading] == 0
}

// A Place is a field and a position in it. Places sort by field.
type Place uint32

const positionBits = 28

// PlaceOf returns the place of a position in a field.
func PlaceOf(f Field, position uint32) Place { return Place(uint32(f)<<positionBits | position) }

// Field returns the place's field.
func (p Place) Field() Field { return Field(p >> positionBits) }

// Position returns the place's position in its field.
func (p Place) Position() uint32 { return uint32(p) & (1<<positionBits - 1) }

// AppendPosting appends a posting with the sorted places, of which inHeadings are in headings.
func AppendPosting(b []byte, distance uint32, places []Place, inHeadings uint32) []byte {
	head := uint64(distance) << 2
	switch n := len(places); {
	case n == 0 || inHeadings > 0 || places[0].Field() != Body:
		counts := Counts{Heading: inHeadings}
		for _, p := range places {
			counts[p.Field()]++
		}
		b = append(binary.AppendUvarint(b, head|anyFields), 0)
		mask := len(b) - 1
		for f, count := range counts {
			if count > 0 {
				b[mask] |= 1 << f
				b = sqlfile.AppendNumber(b, count)
			}
		}
	case n <= 2:
		b = binary.AppendUvarint(b, head|uint64(n-1))
	default:
		b = sqlfile.AppendNumber(binary.AppendUvarint(b, head|countInBody), n)
	}
	var last Place
	for _, p := range places {
		last = max(last, PlaceOf(p.Field(), 0))
		b = binary.AppendUvarint(b, uint64(p-last))
		last = p
	}
	return b
}

// ReadPosting reads the posting at b[at:] up to its positions, and returns where they start.
func ReadPosting(b []byte, at int, counts *Counts) (distance uint32, positions int) {
	head, at := number(b, at)
	*counts = Counts{}
	switch code := head & 3; code {
	case countInBody:
		counts[Body], at = number(b, at)
	case anyFields:
		mask := b[at]
		for at++; mask != 0; mask &= mask - 1 {
			counts[bits.TrailingZeros8(mask)], at = number(b, at)
		}
	default:
		counts[Body] = code + 1
	}
	return head >> 2, at
}

// AppendPlaces appends the first places, at most some number, of the page that
// is a distance after the first of some postings. It appends none if the page has no posting.
func AppendPlaces(dst []Place, postings []byte, distance uint32, most int) []Place {
	var counts Counts
	_, at := ReadPosting(postings, 0, &counts)
	for distance > 0 {
		if at = SkipPositions(postings, at, counts.Positions()); at == len(postings) {
			return dst
		}
		var step uint32
		if step, at = ReadPosting(postings, at, &counts); step > distance {
			return dst
		}
		distance -= step
	}
	for f := range Heading {
		if n := min(int(counts[f]), most, len(postings)); n > 0 {
			dst, most = slices.Grow(dst, n)[:len(dst)+n], most-n
			at = readPositions(dst[len(dst)-n:], PlaceOf(f, 0), postings, at)
		}
	}
	return dst
}

// readPositions fills places. Distances of one and two bytes are about as
// common, so it tells them apart by arithmetic: a branch would be mispredicted.
func readPositions(places []Place, place Place, b []byte, at int) int {
	const more = 0x8080808080808080
	for i := 0; i < len(places); {
		if at+8 <= len(b) {
			if word := binary.LittleEndian.Uint64(b[at:]); word&(word>>8)&more == 0 { // Then it has at least four.
				for end := min(i+4, len(places)); i < end; i++ {
					long := word >> 7 & 1
					place += Place(word&0x7f | word>>1&0x3f80&-long)
					places[i], word, at = place, word>>((8+8*long)&63), at+1+int(long)
				}
				continue
			}
		}
		var distance uint32
		distance, at = number(b, at)
		place += Place(distance)
		places[i], i = place, i+1
	}
	return at
}

// SkipPositions returns the end of the n positions at b[at:].
func SkipPositions(b []byte, at, n int) int {
	for n > 0 && at+8 <= len(b) {
		ends := ^binary.LittleEndian.Uint64(b[at:]) & 0x8080808080808080
		if found := bits.OnesCount64(ends); found < n {
			at, n = at+8, n-found
			continue
		}
		for ; n > 1; n-- {
			ends &= ends - 1
		}
		return at + bits.TrailingZeros64(ends)/8 + 1
	}
	for ; n > 0; at++ {
		if b[at] < 0x80 {
			n--
		}
	}
	return at
}

func number(b []byte, at int) (n uint32, next int) {
	for shift := uint32(0); ; shift += 7 {
		c := b[at]
		at++
		n |= uint32(c&0x7f) << (shift & 31)
		if c < 0x80 {
			return n, at
		}
	}
}

// AppendPages appends the pages that have a term.
func (r *Reader) AppendPages(pages []uint32, entry Entry) []uint32 {
	var page uint32
	var counts Counts
	for b, at := r.postings.At(entry.Offset, entry.Size), 0; at < len(b); {
		distance, positions := ReadPosting(b, at, &counts)
		page += distance
		pages, at = append(pages, page), SkipPositions(b, positions, counts.Positions())
	}
	return pages
}
