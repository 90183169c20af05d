package placement

import (
	"cmp"
	"slices"

	"github.com/packsearch/packsearch/internal/cluster"
)

// An item is a file to place.
type item struct {
	cluster.File
	// bins are the servers that it is given to. The others are as reported: those
	// that hold some generation of it, and those that could not store it.
	bins, holders, failing []*bin
}

func smallestFirst(a, b *item) int {
	if a.Bytes != b.Bytes {
		return cmp.Compare(a.Bytes, b.Bytes)
	}
	return b.Compare(a.Slot)
}

func (it *item) isIn(b *bin) bool       { return slices.Contains(it.bins, b) }
func (it *item) isHeldBy(b *bin) bool   { return slices.Contains(it.holders, b) }
func (it *item) failsOn(b *bin) bool    { return slices.Contains(it.failing, b) }
func (it *item) isServedBy(b *bin) bool { return it.isHeldBy(b) && !b.Unreachable && !it.failsOn(b) }

// isServedBeside reports whether a server other than b is given the item and serves it.
func (it *item) isServedBeside(b *bin) bool {
	return slices.ContainsFunc(it.bins, func(other *bin) bool { return other != b && it.isServedBy(other) })
}

// copies does not count a server that could not store the item, which keeps it only to try again.
func (it *item) copies() (n int) {
	for _, b := range it.bins {
		if !it.failsOn(b) {
			n++
		}
	}
	return n
}

// A load is the sizes of a set of items.
type load struct {
	bytes int64
	// Whole packs are swapped one at a time. The parts of a split site wait for each other
	// on different servers, so each needs room of its own, or two sites could block each other.
	largestWhole, split int64
}

func (l load) with(it *item) load {
	if l.bytes += it.Bytes; it.Parts > 1 {
		l.split += it.Bytes
	} else {
		l.largestWhole = max(l.largestWhole, it.Bytes)
	}
	return l
}

// need is the space to hold the items and to swap them.
func (l load) need() int64 { return l.bytes + l.split + l.largestWhole }

// A bin is a server with the items that it is given.
type bin struct {
	Server
	load
	items            []*item
	isNew, isFailing bool
	// leaving is the bytes that it holds of items that it is not given.
	leaving int64
	held    map[*item]int64
}

func newBin(s Server, items map[cluster.Slot]*item, isNew bool) *bin {
	b := &bin{Server: s, isNew: isNew, held: make(map[*item]int64, len(s.Holds))}
	for _, f := range s.Holds {
		b.leaving += f.Bytes
		if it := items[f.Slot]; it != nil {
			it.holders = append(it.holders, b)
			b.held[it] += f.Bytes
		}
	}
	for _, f := range s.Failures {
		if it := items[f.Slot]; it != nil && f.Local {
			it.failing, b.isFailing = append(it.failing, b), true
		}
	}
	return b
}

func (b *bin) add(it *item) {
	b.items, it.bins = append(b.items, it), append(it.bins, b)
	b.load, b.leaving = b.with(it), b.leaving-b.held[it]
}

func (b *bin) remove(it *item) {
	it.bins = slices.DeleteFunc(it.bins, func(other *bin) bool { return other == b })
	b.items = slices.DeleteFunc(b.items, func(other *item) bool { return other == it })
	b.load, b.leaving = load{}, b.leaving+b.held[it]
	for _, other := range b.items {
		b.load = b.with(other)
	}
}

func (b *bin) room() int64 { return b.Space - b.need() }

// fill is the share of its space that the server would use with more bytes.
func (b *bin) fill(more int64) float64 { return float64(b.bytes+more) / float64(max(b.Space, 1)) }

func (b *bin) mayTake(it *item) bool { return !b.Unreachable && !it.isIn(b) }

// isStuckWith reports whether the server holds an old generation of the item, and has no room for the new one.
func (b *bin) isStuckWith(it *item) bool {
	return it.isHeldBy(b) && it.Bytes > b.Space-b.Used && !slices.Contains(b.Holds, it.File)
}

// squeezes reports whether the item could be downloaded now, before anything has left.
func (b *bin) squeezes(it *item) bool {
	return b.bytes+it.Bytes <= b.Space && (it.isHeldBy(b) || b.bytes+b.leaving+it.Bytes <= b.Space)
}

// fits reports whether there would also be room for swaps.
func (b *bin) fits(it *item) bool { return b.with(it).need() <= b.Space && b.squeezes(it) }
