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

type shortSlot struct {
	shortKey
	term uint32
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

// A shortKey holds up to maxShort bytes of a token, and its tag. It is zero for a longer token.
type shortKey struct{ low, high uint64 }

func tagOf(token text.Token, language text.Language) byte {
	if token.Flags&text.Joined != 0 {
		return byte(language) | joinedFlag
	}
	return byte(language)
}

func isPlain(token text.Token, language text.Language) bool {
	return token.Flags&text.Plain != 0 && language.HasPlainCase()
}

func shortKeyOf(s string, token text.Token, language text.Language) shortKey {
	n, lower := int(token.End-token.Start), uint64(0)
	if n > maxShort {
		return shortKey{}
	}
	if isPlain(token, language) {
		lower = 0x2020202020202020
	}
	if s = s[token.Start:]; len(s) < 16 {
		s += "                "
	}
	low, high := (text.Load(s)|lower)&(1<<uint(8*n)-1), (text.Load(s[8:])|lower)&(1<<uint(8*max(n-8, 0))-1)
	return shortKey{low, high | uint64(tagOf(token, language))<<56}
}

// warm has the processor fetch the slots of many keys together.
//
//go:noinline
func (v *vocabulary) warm(keys []shortKey) (sum uint64) {
	for _, key := range keys {
		sum += v.short[key.hash()&uint64(len(v.short)-1)].low
	}
	return sum
}

// word returns the number of the term for a token of s, given its short key.
func (v *vocabulary) word(s string, token text.Token, language text.Language, key shortKey) uint32 {
	if slot := v.slot(key); slot.low != 0 {
		return slot.term
	}
	word, tag := token.Text(s), tagOf(token, language)
	if key.low == 0 {
		v.key = append(append(v.key[:0], word...), tag)
		id, ok := v.long[string(v.key)]
		if !ok {
			seen := string(v.key)
			id = v.analyse(word, language, tag)
			v.long[seen], v.bytes = id, v.bytes+len(seen)
		}
		return id
	}
	var id uint32
	if isPlain(token, language) {
		v.key = appendWordKey(v.key[:0], strings.ToLower(word), language, false)
		id = v.add(v.key)
	} else {
		id = v.analyse(word, language, tag)
	}
	*v.slot(key) = shortSlot{key, id}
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
		plain := text.Token{End: uint32(n), Flags: text.Plain}
		return v.word(spelling, plain, language, shortKeyOf(spelling, plain, language))
	}
	v.key = appendWordKey(v.key[:0], spelling, language, joined)
	return v.term(v.key)
}

func (key shortKey) hash() uint64 {
	hash := key.low*0x9e3779b97f4a7c15 ^ key.high
	return (hash ^ hash>>32) * 0xd6e8feb86659fd93 >> 36
}

// slot returns the key's slot, or the empty one where it belongs.
func (v *vocabulary) slot(key shortKey) *shortSlot {
	for hash, mask := key.hash(), uint64(len(v.short)-1); ; hash++ {
		if slot := &v.short[hash&mask]; slot.shortKey == key || slot.low == 0 {
			return slot
		}
	}
}

func (v *vocabulary) grow() {
	old := v.short
	v.short = make([]shortSlot, 2*len(old))
	for _, slot := range old {
		if slot.low != 0 {
			*v.slot(slot.shortKey) = slot
		}
	}
}
