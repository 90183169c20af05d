package index

import (
	"strings"

	"github.com/packsearch/packsearch/internal/text"
)

// vocabulary numbers the terms of one run, and analyses each distinct word once.
type vocabulary struct {
	terms []term
	// Nearly all tokens are short, and worth a table of their own.
	short []shortSlot
	used  int
	long  map[string]uint32
	// byKey finds the terms that several tokens may share: all but those of short, plain words.
	byKey map[string]uint32
	bytes int
	key   []byte
}

type term struct {
	key   string
	page  uint32 // one more than the last page that has the term
	local uint32 // its number within that page
	size  uint32 // of its postings
}

// shortSlot holds up to maxShort bytes of a token, and its language.
type shortSlot struct {
	low, high uint64
	term      uint32
}

const (
	maxShort = 15
	// Estimates of the memory of a term and of a map's entry, beyond their texts.
	termBytes, entryBytes = 48, 40
)

func newVocabulary() vocabulary {
	return vocabulary{byKey: map[string]uint32{}, long: map[string]uint32{}, short: make([]shortSlot, 1<<8)}
}

func (v *vocabulary) memory() int {
	return v.bytes + len(v.terms)*termBytes + (len(v.byKey)+len(v.long))*entryBytes + 2*v.used*24
}

// reset keeps the tables' room for the next run.
func (v *vocabulary) reset() {
	clear(v.short)
	clear(v.byKey)
	clear(v.long)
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
	word, tag := token.Text(s), byte(language)
	if token.Flags&text.Joined != 0 {
		tag |= joinedFlag
	}
	if len(word) > maxShort {
		v.key = append(append(v.key[:0], word...), tag)
		id, ok := v.long[string(v.key)]
		if !ok {
			seen := string(v.key)
			id = v.analyse(word, language, tag)
			v.long[seen], v.bytes = id, v.bytes+len(seen)
		}
		return id
	}
	isPlain, lower := token.Flags&text.Plain != 0 && language.HasPlainCase(), uint64(0)
	if isPlain {
		lower = 0x2020202020202020
	}
	low, high := pack(s[token.Start:], len(word), lower)
	high |= uint64(tag) << 56
	if slot := v.slot(low, high); slot.low != 0 {
		return slot.term
	}
	var id uint32
	if isPlain {
		v.key = appendWordKey(v.key[:0], strings.ToLower(word), language, false)
		id = v.add(v.key)
	} else {
		id = v.analyse(word, language, tag)
	}
	*v.slot(low, high) = shortSlot{low, high, id}
	if v.used++; 2*v.used > len(v.short) {
		v.grow()
	}
	return id
}

// analyse finds the term of a token that is not short and plain, though its spelling may be, as that of "U.S." is.
func (v *vocabulary) analyse(token string, language text.Language, tag byte) uint32 {
	spelling, joined := language.Lower(token), tag&joinedFlag != 0
	if n := len(spelling); !joined && n > 0 && n <= maxShort && language.HasPlainCase() &&
		strings.Trim(spelling, "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
		return v.word(spelling, text.Token{End: uint32(n), Flags: text.Plain}, language)
	}
	v.key = appendWordKey(v.key[:0], spelling, language, joined)
	return v.term(v.key)
}

// pack puts the first n bytes of s in two words, with the bits of lower set.
func pack(s string, n int, lower uint64) (low, high uint64) {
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
func (v *vocabulary) slot(low, high uint64) *shortSlot {
	hash := low*0x9e3779b97f4a7c15 ^ high
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93 >> 36
	for mask := uint64(len(v.short) - 1); ; hash++ {
		if slot := &v.short[hash&mask]; slot.low == low && slot.high == high || slot.low == 0 {
			return slot
		}
	}
}

func (v *vocabulary) grow() {
	old := v.short
	v.short = make([]shortSlot, 2*len(old))
	for _, slot := range old {
		if slot.low != 0 {
			*v.slot(slot.low, slot.high) = slot
		}
	}
}
