package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordBytes bounds a word. Longer ones are cut alike in pages and queries, so they still match.
const maxWordBytes = 80

// Lower returns a token as it would be typed: in lower case, with its accents
// and apostrophes, and without other punctuation or invisible characters.
func Lower(token string) string {
	if !isASCII(token) {
		token = norm.NFKC.String(strings.Map(visible, token))
	}
	isDecimal := strings.Count(token, ".") == 1 && !strings.HasSuffix(token, ".") && !strings.ContainsFunc(token, isNotNumeric)
	return Clip(strings.Map(func(r rune) rune {
		switch {
		case r == '.' && isDecimal:
			return r
		case isApostrophe(r):
			return '\''
		case r == '+' || r == '#' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			return unicode.ToLower(r)
		}
		return -1
	}, token), maxWordBytes)
}

func isNotNumeric(r rune) bool { return r != '.' && r != ',' && !unicode.IsDigit(r) }

func visible(r rune) rune {
	switch {
	case isApostrophe(r):
		return '\''
	case r == 'ـ', unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}

// Clip returns at most some bytes of s, without cutting a character.
func Clip(s string, size int) string {
	for size > 0 && size < len(s) && !utf8.RuneStart(s[size]) {
		size--
	}
	return s[:min(len(s), size)]
}

// Fold returns the spelling under which a token is indexed: [Lower], without
// accents, apostrophes or the variants of a letter. Given several words, it
// runs them together.
func Fold(token string) string { return Unaccent(Lower(token)) }

// Unaccent finishes [Fold] for a word that [Lower] returned.
func Unaccent(word string) string {
	word = strings.ReplaceAll(word, "'", "")
	if isASCII(word) {
		return word
	}
	var folded strings.Builder
	for _, r := range norm.NFD.String(word) {
		if plain, ok := variants[r]; ok {
			folded.WriteString(plain)
		} else if r >= utf8.RuneSelf && unicode.IsDigit(r) {
			folded.WriteRune('0' + digitValue(r))
		} else if !unicode.Is(accents, r) {
			folded.WriteRune(r)
		}
	}
	return Clip(norm.NFC.String(folded.String()), maxWordBytes)
}

// digitValue relies on Unicode placing each script's digits in a row, from zero.
func digitValue(r rune) rune {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return (r - zero) % 10
}

// accents are the marks that people leave out. Those of Indic scripts and kana change the word.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, // Latin, Greek and Cyrillic
	{Lo: 0x0591, Hi: 0x05c7, Stride: 1}, // Hebrew
	{Lo: 0x0610, Hi: 0x061a, Stride: 1}, // Arabic
	{Lo: 0x064b, Hi: 0x065f, Stride: 1},
	{Lo: 0x0670, Hi: 0x0670, Stride: 1},
	{Lo: 0x06d6, Hi: 0x06ed, Stride: 1},
	{Lo: 0x093c, Hi: 0x093c, Stride: 1}, // Devanagari nukta
}}

// variants are letters that Unicode does not decompose.
var variants = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'ł': "l", 'ħ': "h", 'ı': "i", 'ς': "σ",
	'ٱ': "ا", 'ة': "ه", 'ى': "ي", 'ی': "ي", 'ک': "ك",
}

// isASCII reports whether s has ASCII characters alone.
func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Key folds each word of s and separates them with single spaces, so that texts
// which differ only in case, accents or punctuation have one key.
func Key(s string) string {
	var buffer [32]Token
	tokens, _ := Scan(buffer[:0], s, 0)
	key := make([]byte, 0, len(s)+4)
	for i, token := range tokens {
		if token.Flags&Joined != 0 {
			continue
		}
		if i > 0 && token.Flags&tokens[i-1].Flags&Unspaced == 0 {
			key = append(key, ' ')
		}
		if word := token.Text(s); token.Flags&Plain == 0 {
			key = append(key, Fold(word)...)
		} else {
			for j := range min(len(word), maxWordBytes) {
				key = append(key, word[j]|0x20)
			}
		}
	}
	return string(key)
}
