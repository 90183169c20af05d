package facet

import (
	"iter"
	"math/bits"
)

// A bitSet holds small numbers.
type bitSet []uint64

func newBitSet(size int) bitSet { return make(bitSet, size/64+1) }

func (s bitSet) add(n uint32)        { s[n/64] |= 1 << (n % 64) }
func (s bitSet) remove(n uint32)     { s[n/64] &^= 1 << (n % 64) }
func (s bitSet) bit(n uint32) uint64 { return s[n/64] >> (n % 64) & 1 }
func (s bitSet) has(n uint32) bool   { return s.bit(n) != 0 }

func (s bitSet) addSpan(numbers span) {
	for n := numbers.start; n < numbers.end; {
		width := min(numbers.end-n, 64-n%64)
		s[n/64] |= ^uint64(0) >> (64 - width) << (n % 64)
		n += width
	}
}

func (s bitSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s bitSet) all() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(uint32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// A span is the numbers from start, up to but not including end.
type span struct{ start, end uint32 }

func (s span) len() int { return int(s.end - s.start) }
