package index

import (
	"math/bits"
	"slices"
)

// A PageSet has a bit for each page of a pack.
type PageSet []uint64

// NewPageSet returns an empty set for a pack of some number of pages.
func NewPageSet(pages int) PageSet { return make(PageSet, wordsFor(pages)) }

func wordsFor(pages int) int { return (pages + 63) / 64 }

// Add includes pages.
func (s PageSet) Add(pages ...uint32) {
	for _, page := range pages {
		s[page/64] |= 1 << (page % 64)
	}
}

// And keeps the pages that are in other.
func (s PageSet) And(other PageSet) {
	for i, word := range other[:len(s)] {
		s[i] &= word
	}
}

// AndNot drops the pages that are in other.
func (s PageSet) AndNot(other PageSet) {
	for i, word := range other[:len(s)] {
		s[i] &^= word
	}
}

// Or includes the pages that are in other.
func (s PageSet) Or(other PageSet) {
	for i, word := range other[:len(s)] {
		s[i] |= word
	}
}

// Len counts the pages.
func (s PageSet) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// IsEmpty reports whether there are no pages.
func (s PageSet) IsEmpty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

// AppendTo appends the pages in order.
func (s PageSet) AppendTo(pages []uint32) []uint32 {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			pages = append(pages, uint32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return pages
}

// A rankedSet also knows how many of its pages come before each.
type rankedSet struct {
	set    PageSet
	before []uint32 // by word of the set, unless that is empty
}

// find returns a page's rank and 1 if the set has it, or else 0. A number needs no branch to use.
func (s rankedSet) find(page uint32) (rank uint32, has int) {
	word, bit := s.set[page/64], page%64
	return s.before[page/64] + uint32(bits.OnesCount64(word&(1<<bit-1))), int(word >> bit & 1)
}

// A Selection is some pages to look for in [Postings]. Reuse one to save allocations.
type Selection struct {
	Pages []uint32
	ranks rankedSet
}

// Select chooses pages, which are in order, out of a pack's number. It keeps the slice.
func (s *Selection) Select(pages []uint32, all int) {
	n := wordsFor(all)
	set, before := slices.Grow(s.ranks.set[:0], n)[:n], slices.Grow(s.ranks.before[:0], n)[:n]
	clear(set)
	for i := len(pages) - 1; i >= 0; i-- {
		page := pages[i]
		set[page/64] |= 1 << (page % 64)
		before[page/64] = uint32(i)
	}
	s.Pages, s.ranks = pages, rankedSet{set, before}
}

// Index returns the place of a selected page in Pages.
func (s *Selection) Index(page uint32) int {
	rank, _ := s.ranks.find(page)
	return int(rank)
}
