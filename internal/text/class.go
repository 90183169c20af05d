package text

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is what a character does in a word.
type class uint8

const (
	other class = iota
	letter
	digit
	numeral  // superscripts and fractions, kept apart from the digits beside them
	mark     // accents and invisible characters, which belong to the character before
	unspaced // a character of Chinese, Japanese, Korean, Thai and the like
	multibyte
)

var byteClass = func() (table [256]class) {
	for b := range table {
		table[b] = multibyte
		if b < utf8.RuneSelf {
			table[b] = classOf(rune(b))
		}
	}
	return table
}()

func classAt(s string, i int) (class, int) {
	if i >= len(s) {
		return other, 0
	}
	if c := byteClass[s[i]]; c != multibyte {
		return c, 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return classOf(r), size
}

func classOf(r rune) class {
	switch {
	case isApostrophe(r), r == '\u200b', r == '\u200c':
		return other
	case r == 'ﾞ', r == 'ﾟ', r == 'ـ', r >= 0x1160 && r <= 0x11ff: // voicing, stretching, and Hangul vowels and finals
		return mark
	case unicode.IsLetter(r):
		if r >= 0x0e00 && (r == 'ー' || r == 'ｰ' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
			unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)) {
			return unspaced
		}
		return letter
	case unicode.IsDigit(r):
		return digit
	case unicode.IsNumber(r):
		return numeral
	case unicode.In(r, unicode.M, unicode.Cf):
		return mark
	}
	return other
}

func isApostrophe(r rune) bool {
	return r == '\'' || r == '’' || r == '‘' || r == 'ʼ' || r == 'ʻ' || r == '´' || r == '`' || r == '′' || r == '＇'
}

// skip passes characters of class c and the marks on them.
func skip(s string, i int, c class) int {
	for {
		next, size := classAt(s, i)
		if next != c && next != mark {
			return i
		}
		i += size
	}
}

// skipASCIILetters looks at eight bytes at once, since the end of a word is a branch that cannot be predicted.
func skipASCIILetters(s string, i int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		eight := Load(s[i:])
		lower := eight&^tops | 0x20*ones
		if others := (eight | ^(lower + (0x80-'a')*ones) | (lower + (0x7f-'z')*ones)) & tops; others != 0 {
			return i + bits.TrailingZeros64(others)/8
		}
	}
	for i < len(s) && byteClass[s[i]] == letter {
		i++
	}
	return i
}

// Load returns the first eight bytes of s as a little-endian number.
func Load(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// endsWord reports whether the letters before s[i] are surely a whole word, and no part of a compound.
func endsWord(s string, i int) bool {
	return i == len(s) || neverJoins[s[i]] || (s[i] == '.' || s[i] == ')') && i+1 < len(s) && s[i+1] <= ' '
}

var neverJoins = func() (table [256]bool) {
	for b := range table {
		table[b] = byteClass[b] == other && !isApostrophe(rune(b)) && !strings.ContainsRune("-_.&)+#", rune(b))
	}
	return table
}()
