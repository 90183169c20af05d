package index

// An Arena lends the memory of sets and [Postings] until it is reset. The zero value works.
type Arena struct {
	words   slab[uint64]
	numbers slab[uint32]
}

// Reset takes back all that was lent.
func (a *Arena) Reset() { a.words.used, a.numbers.used = 0, 0 }

// Size is the bytes that the arena holds.
func (a *Arena) Size() int { return 8*len(a.words.items) + 4*len(a.numbers.items) }

// Set returns an empty set for a pack of some number of pages.
func (a *Arena) Set(pages int) PageSet {
	set := a.words.take(wordsFor(pages))
	clear(set)
	return set
}

// Clone returns a copy of a set.
func (a *Arena) Clone(set PageSet) PageSet { return append(a.words.take(len(set))[:0], set...) }

type slab[T uint32 | uint64] struct {
	items []T
	used  int
}

// take returns items that may have been used before.
func (s *slab[T]) take(n int) []T {
	if s.used+n > len(s.items) {
		s.items, s.used = make([]T, max(n, 2*len(s.items))), 0
	}
	s.used += n
	return s.items[s.used-n : s.used : s.used]
}
