package index

import (
	"strings"

	"github.com/packsearch/packsearch/internal/text"
)

// vocabulary numbers the terms of one run, and analyses each distinct word once.
type vocabulary struct {
	terms []term
	// Nearly all tokens are short and plain, and have a table of their own.
	plain []plainSlot
	used  int
	// The other terms are found by key, and their tokens by text and language.
	byKey, tokens map[string]uint32
	bytes         int
	key           []byte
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
	// Estimates of the memory of a term and of a map's entry, beyond their texts.
	termBytes, entryBytes = 48, 40
)

func newVocabulary() vocabulary {
	return vocabulary{byKey: map[string]uint32{}, tokens: map[string]uint32{}, plain: make([]plainSlot, 1<<8)}
}

func (v *vocabulary) memory() int {
	return v.bytes + len(v.terms)*termBytes + (len(v.byKey)+len(v.tokens))*entryBytes + 2*v.used*24
}

// reset keeps the tables' room for the next run.
func (v *vocabulary) reset() {
	clear(v.plain)
	clear(v.byKey)
	clear(v.tokens)
	v.terms, v.used, v.bytes = v.terms[:0], 0, 0
}

func (v *vocabulary) add(key []byte) uint32 {
	v.terms, v.bytes = append(v.terms, term{key: string(key)}), v.bytes+len(key)
	return uint32(len(v.terms) - 1)
}

// term returns the number of the term with a key, which is not that of a plain word.
func (v *vocabulary) term(key []byte) uint32 {
	id, ok := v.byKey[string(key)]
	if !ok {
		id = v.add(key)
		v.byKey[v.terms[id].key] = id
	}
	return id
}

// word returns the number of the term for a token of s.
func (v *vocabulary) word(s string, token text.Token, language text.Language) uint32 {
	word := token.Text(s)
	if token.Flags&text.Plain != 0 && len(word) <= maxPlain && language.HasPlainCase() {
		return v.plainWord(s[token.Start:], len(word), language)
	}
	v.key = append(append(v.key[:0], word...), byte(language), byte(token.Flags&text.Joined))
	id, ok := v.tokens[string(v.key)]
	if !ok {
		seen, spelling, joined := string(v.key), language.Lower(word), token.Flags&text.Joined != 0
		if !joined && len(spelling) <= maxPlain && language.HasPlainCase() && isPlain(spelling) {
			id = v.plainWord(spelling, len(spelling), language) // as "U.S." is
		} else {
			v.key = appendWordKey(v.key[:0], spelling, language, joined)
			id = v.term(v.key)
		}
		v.tokens[seen], v.bytes = id, v.bytes+len(seen)
	}
	return id
}

func isPlain(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// plainWord returns the number of the term for the first n bytes of s.
func (v *vocabulary) plainWord(s string, n int, language text.Language) uint32 {
	low, high := pack(s, n)
	high |= uint64(language) << 56
	slot := v.slot(low, high)
	if slot.low == 0 {
		v.key = appendWordKey(v.key[:0], strings.ToLower(s[:n]), language, false)
		*slot = plainSlot{low, high, v.add(v.key)}
		if v.used++; 2*v.used > len(v.plain) {
			v.grow()
		}
	}
	return slot.term
}

// pack lowers the first n bytes of s, which are ASCII letters or digits, into two words.
func pack(s string, n int) (low, high uint64) {
	const lower = 0x2020202020202020
	if len(s) < 16 {
		s += "                "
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
