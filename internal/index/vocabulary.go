package index

import (
	"github.com/packsearch/packsearch/internal/text"
)

// vocabulary numbers the terms of one run, and analyses each distinct word once.
type vocabulary struct {
	terms  []term
	byKey  map[string]uint32
	tokens map[string]uint32 // by a token's text and then its language
	plain  []plainSlot       // the same for short plain tokens: nearly all, so worth a table of its own
	used   int
	bytes  int
	key    []byte
}

type term struct {
	key   string
	page  uint32 // one more than the last page that has the term
	local uint32 // its number within that page
	size  uint32 // of its postings
}

// plainSlot holds up to maxPlain lower-case bytes and a language.
type plainSlot struct {
	low, high uint64
	term      uint32
}

const (
	maxPlain = 15
	// termBytes estimates the memory of a term beyond its key.
	termBytes = 150
)

func newVocabulary() vocabulary {
	return vocabulary{byKey: map[string]uint32{}, tokens: map[string]uint32{}, plain: make([]plainSlot, 1<<8)}
}

// term returns the number of the term with a key.
func (v *vocabulary) term(key []byte) uint32 {
	id, ok := v.byKey[string(key)]
	if !ok {
		id = uint32(len(v.terms))
		v.terms = append(v.terms, term{key: string(key)})
		v.byKey[v.terms[id].key] = id
		v.bytes += len(key)
	}
	return id
}

// word returns the number of the term for a token of s.
func (v *vocabulary) word(s string, token text.Token, language text.Language) uint32 {
	word := token.Text(s)
	if token.Flags&text.Plain != 0 && len(word) <= maxPlain && language.HasPlainCase() {
		low, high := pack(s[token.Start:], len(word))
		high |= uint64(language) << 56
		slot := v.slot(low, high)
		if slot.low == 0 {
			v.key = appendWordKey(v.key[:0], word, language, false)
			*slot = plainSlot{low, high, v.term(v.key)}
			if v.used++; 2*v.used > len(v.plain) {
				v.grow()
			}
		}
		return slot.term
	}
	v.key = append(append(v.key[:0], word...), byte(language), byte(token.Flags&text.Joined))
	id, ok := v.tokens[string(v.key)]
	if !ok {
		seen := string(v.key)
		v.key = appendWordKey(v.key[:0], word, language, token.Flags&text.Joined != 0)
		id = v.term(v.key)
		v.tokens[seen] = id
		v.bytes += len(seen)
	}
	return id
}

// pack lowers the first n bytes of s, which are ASCII letters or digits, into two words.
func pack(s string, n int) (low, high uint64) {
	const lower = 0x2020202020202020
	if len(s) < 16 {
		var padded [16]byte
		copy(padded[:], s)
		s = string(padded[:])
	}
	return (load(s) | lower) & (1<<uint(8*n) - 1), (load(s[8:]) | lower) & (1<<uint(8*max(n-8, 0)) - 1)
}

func load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// slot returns the word's slot, or the empty one where it belongs.
func (v *vocabulary) slot(low, high uint64) *plainSlot {
	hash := low*0x9e3779b97f4a7c15 ^ high
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93 >> 36
	for mask := uint64(len(v.plain) - 1); ; hash++ {
		if slot := &v.plain[hash&mask]; slot.low == low && slot.high == high || slot.low == 0 {
			return slot
		}
	}
}

func (v *vocabulary) grow() {
	old := v.plain
	v.plain = make([]plainSlot, 2*len(old))
	for _, slot := range old {
		if slot.low != 0 {
			*v.slot(slot.low, slot.high) = slot
		}
	}
}
