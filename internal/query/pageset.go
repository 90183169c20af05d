package query

import "math/bits"

// A pageSet has a bit for each page of a pack.
type pageSet []uint64

func newPageSet(pages int) pageSet { return make(pageSet, (pages+63)/64) }

func (s pageSet) size() int            { return 8 * len(s) }
func (s pageSet) add(page uint32)      { s[page/64] |= 1 << (page % 64) }
func (s pageSet) has(page uint32) bool { return s[page/64]>>(page%64)&1 != 0 }

// appendTo appends the pages in order.
func (s pageSet) appendTo(pages []uint32) []uint32 {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			pages = append(pages, uint32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return pages
}

// A rankedSet also knows how many of its pages come before each.
type rankedSet struct {
	pageSet
	before []uint32 // by word of the set
}

func (s pageSet) ranked() (_ rankedSet, pages int) {
	before := make([]uint32, len(s))
	for i, word := range s {
		before[i] = uint32(pages)
		pages += bits.OnesCount64(word)
	}
	return rankedSet{s, before}, pages
}

func (s *rankedSet) find(page uint32) (rank int, ok bool) {
	word, bit := s.pageSet[page/64], uint64(1)<<(page%64)
	return int(s.before[page/64]) + bits.OnesCount64(word&(bit-1)), word&bit != 0
}
