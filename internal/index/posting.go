package index

import "math/bits"

// Counts holds how often each field of a page has a term.
type Counts [FieldCount]uint32

// A Place is a field and a position in it. Places sort by field.
type Place uint32

const (
	positionBits = 28
	// LastPlace is after every other.
	LastPlace = ^Place(0)
)

// PlaceOf returns the place of a position in a field.
func PlaceOf(f Field, position uint32) Place { return Place(uint32(f)<<positionBits | position) }

// Field returns the place's field.
func (p Place) Field() Field { return Field(p >> positionBits) }

// Position returns the place's position in its field.
func (p Place) Position() uint32 { return uint32(p) & (1<<positionBits - 1) }

// A Posting says how often one page has one term, and how to read its positions: they are
// the distances from each to the next, field by field, in as many bits as the greatest needs.
type Posting struct {
	Counts Counts
	width  width
	start  int // of the positions, in bits
}

// A width stands for the bits of each position. Four bits hold one.
type width uint8

const widthBits = 4

var bitsOf = [1 << widthBits]uint8{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, positionBits}

func (w width) bits() int { return int(bitsOf[w%(1<<widthBits)]) }

// positions is their number.
func (p *Posting) positions() int {
	c := &p.Counts
	return int(c[Title]) + int(c[Description]) + int(c[URL]) + int(c[Labels]) + int(c[Body])
}

// size is that of the positions, in bits.
func (p *Posting) size() int { return p.positions() * p.width.bits() }

// isMixed reports whether the term is in any field but Body.
func (p *Posting) isMixed() bool {
	c := &p.Counts
	return c[Title]|c[Description]|c[URL]|c[Labels]|c[Heading] != 0
}

// describe sets the counts and the width for sorted places, and turns those into distances.
func (p *Posting) describe(places []Place) {
	var last, all Place
	for i, place := range places {
		p.Counts[place.Field()]++
		places[i], last = place-max(last, PlaceOf(place.Field(), 0)), place
		all |= places[i]
	}
	p.width = width(min(max(bits.Len32(uint32(all)), 2)-2, len(bitsOf)-1))
}

// writeDistances appends what describe made of the places.
func (p *Posting) writeDistances(w *bitWriter, distances []Place) {
	n := p.width.bits()
	for ; len(distances) >= 2; distances = distances[2:] {
		w.write(uint64(distances[0])|uint64(distances[1])<<n, 2*n)
	}
	if len(distances) > 0 {
		w.write(uint64(distances[0]), n)
	}
}

// spareRoom is how many places readPositions may write beyond those wanted.
const spareRoom = 3

// readPositions fills places, but for the spare room, from the distances at a bit of b.
// It returns how many it read, which is fewer if they pass a limit.
func readPositions(places []Place, place, limit Place, b []byte, bit, width int) (n int) {
	mask, wanted := lowBits(width), len(places)-spareRoom
	for width &= 31; n < wanted && place <= limit || n == 0; n, bit = n+4, bit+4*width {
		first := bitsAt(b, bit)
		second := first >> (2 * width)
		if 4*width > readBits {
			second = bitsAt(b, bit+2*width)
		}
		four := places[n : n+4 : n+4]
		four[0] = place + Place(first&mask)
		four[1] = four[0] + Place(first>>width&mask)
		four[2] = four[1] + Place(second&mask)
		place = four[2] + Place(second>>width&mask)
		four[3] = place
	}
	return min(n, wanted)
}
