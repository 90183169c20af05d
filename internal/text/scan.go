// Package text turns text into the words that are indexed and searched.
//
// Pages and queries pass through the same three steps. [Scan] finds words,
// [Fold] removes differences that visitors do not type, and [Language.Stem]
// relates a word to its other forms. The results are stored in packs, so a
// change to any of them needs a new [Version].
package text

import (
	"strings"
	"unicode/utf8"
)

// Version names the analysis. Packs of another version are rebuilt.
const Version = 1

// Break separates texts that no phrase may span.
const Break = "\f"

// A Token is a word of a text.
//
// A compound, such as "DD-214", "DD214" or "e-mail", gives a token for each of
// its parts and then one Joined token for the whole. So a compound is found by
// its parts, and by itself with other punctuation.
type Token struct {
	Start, End uint32 // byte offsets
	Position   uint32
	Flags      Flags
}

// Flags describe a token.
type Flags uint8

const (
	// Plain marks a token of ASCII letters or digits alone.
	Plain Flags = 1 << iota
	// Linked marks a part of a compound other than the first.
	Linked
	// Joined marks a whole compound. It has the position of its first part.
	Joined
	// Unspaced marks one character of a script that has no spaces between words.
	Unspaced
	// Decimal marks a number such as "100.5", which its whole part finds too.
	Decimal
)

// Text returns the token's text in s, the string that was scanned.
func (t Token) Text(s string) string { return s[t.Start:t.End] }

// Scan appends the tokens of s to dst, numbering them from position.
// It also returns the position that follows them.
func Scan(dst []Token, s string, position uint32) ([]Token, uint32) {
	for i := 0; i < len(s); {
		c := byteClass[s[i]]
		if c == other {
			if s[i] == Break[0] {
				position++
			}
			i++
			continue
		}
		if c == letter { // Most words are ASCII letters, and then a space or a stop.
			if end := skipASCIILetters(s, i); endsWord(s, end) {
				dst = append(dst, Token{uint32(i), uint32(end), position, Plain})
				position++
				if i = end; i < len(s) && s[i] == ' ' {
					i++
				}
				continue
			}
		}
		c, size := classAt(s, i)
		switch c {
		case letter, digit, numeral:
			dst, i, position = scanCompound(dst, s, i, position)
		case unspaced:
			if n := len(dst); n > 0 && dst[n-1].Flags&Unspaced != 0 && isGap(s[dst[n-1].End:i]) {
				position++
			}
			end := skip(s, i+size, mark)
			dst = append(dst, Token{uint32(i), uint32(end), position, Unspaced})
			position++
			i = end
		default:
			i += size
		}
	}
	return dst, position
}

// isGap reports whether what is between two unspaced characters, such as a space or a stop, keeps them from being one word.
func isGap(between string) bool { return between != "" && between != "\n" }

// GapBefore returns the positions that [Scan] skips before the first token of s, where that follows an unspaced character.
// A text that is scanned in pieces needs it at each cut.
func GapBefore(s string) uint32 {
	for i := 0; i < len(s); {
		switch c, size := classAt(s, i); {
		case c == unspaced && isGap(s[:i]):
			return 1
		case c != other && c != mark:
			return 0
		default:
			i += size
		}
	}
	return 0
}

// Limits on Joined tokens, which keep long identifiers out of the dictionary.
const (
	maxJoinedParts      = 5
	maxJoinedBytes      = 32
	maxJoinedDottedName = 10 // "usa.gov" and "Ph.D", but not "java.util.List"
	minJoinedNumber     = 6  // "21-4138", but "2-4" is not 24
)

func scanCompound(dst []Token, s string, start int, position uint32) ([]Token, int, uint32) {
	first, limit, hasLetter := len(dst), maxJoinedBytes, false
	var linked Flags
	end := start
	for i := start; ; linked = Linked {
		c, _ := classAt(s, i)
		hasLetter = hasLetter || c == letter
		var flags Flags
		end, flags = scanPart(s, i, c)
		dst = append(dst, Token{uint32(i), uint32(end), position, flags | linked})
		if position++; flags == Decimal {
			limit = 0
		}

		joiner := joinerAt(s, end, c)
		next, _ := classAt(s, end+len(joiner))
		if next != letter && next != digit && next != numeral {
			break
		}
		if numeric := c == digit && next == digit; joiner == "/" || joiner == ":" {
			if !numeric {
				break
			}
			limit = 0
		} else if joiner == "." && numeric {
			limit = 0
		} else if joiner == "." || joiner == "_" {
			limit = min(limit, maxJoinedDottedName)
		}
		i = end + len(joiner)
	}
	parts, size := len(dst)-first, end-start
	if parts > 1 && parts <= maxJoinedParts && size <= limit && (hasLetter || size >= minJoinedNumber) {
		dst = append(dst, Token{uint32(start), uint32(end), dst[first].Position, Joined})
	}
	return dst, end, position
}

// joinerAt returns the punctuation at s[i:] that may link a part of class c to the next.
func joinerAt(s string, i int, c class) string {
	r, size := utf8.DecodeRuneInString(s[i:])
	switch r {
	case '-', '‐', '‑', '–', '‒', '−', '－', '_', '.', '&', '/', ':', '\u200b', '\u200c':
		return s[i : i+size]
	case '(':
		if c == digit {
			return "("
		}
	case ')':
		if strings.HasPrefix(s[i:], ")(") {
			return ")("
		}
	default:
		if isApostrophe(r) {
			return s[i : i+size]
		}
	}
	return ""
}

// scanPart finds the end of the run of class c that starts at s[start].
func scanPart(s string, start int, c class) (int, Flags) {
	plain := start
	for plain < len(s) && byteClass[s[plain]] == c {
		plain++
	}
	end := skip(s, plain, c)
	switch {
	case c == digit:
		for short := end-start <= 3; short && isThousands(s[end:]); {
			end += len(",000")
		}
		if fraction := skipFraction(s, start, end); fraction > end {
			return fraction, Decimal
		}
	case c == letter && plain == start+1 && end == plain:
		end = skipInitials(s, end)
		fallthrough
	case c == letter:
		end += contraction(s, end)
	}
	if end == plain {
		return end, Plain
	}
	return end, 0
}

func isThousands(s string) bool {
	return len(s) >= 4 && s[0] == ',' && byteClass[s[1]] == digit && skip(s, 1, digit) == 4
}

// skipFraction extends the number s[start:end] to "3.14", but not to part of "202.555.0100".
func skipFraction(s string, start, end int) int {
	if end+1 >= len(s) || s[end] != '.' || byteClass[s[end+1]] != digit || start > 1 && s[start-1] == '.' && byteClass[s[start-2]] == digit {
		return end
	}
	fraction := skip(s, end+1, digit)
	if end-start == 3 && fraction-end == 4 && fraction+4 < len(s) && s[fraction] == '.' && skip(s, fraction+1, digit) == fraction+5 {
		return end
	}
	return fraction
}

// skipInitials extends a single letter to the rest of "U.S.A", "C++" or "C#".
func skipInitials(s string, end int) int {
	for _, symbol := range [...]string{"++", "+", "#"} {
		if strings.HasPrefix(s[end:], symbol) {
			if next, _ := classAt(s, end+len(symbol)); next == other || next == digit && symbol == "++" {
				return end + len(symbol)
			}
		}
	}
	for end+1 < len(s) && s[end] == '.' && byteClass[s[end+1]] == letter && skip(s, end+1, letter) == end+2 {
		end += 2
	}
	return end
}

// contraction returns the size of an English ending such as "'s" at s[i:], or 0.
func contraction(s string, i int) int {
	r, size := utf8.DecodeRuneInString(s[i:])
	if !isApostrophe(r) {
		return 0
	}
	end := skip(s, i+size, letter)
	switch strings.ToLower(s[i+size : end]) {
	case "s", "t", "d", "m", "ll", "re", "ve":
		return end - i
	}
	return 0
}

// CanCut reports whether scanning s[:i] and s[i:] apart finds the same words as scanning s.
func CanCut(s string, i int) bool {
	if !utf8.RuneStart(s[i]) {
		return false
	}
	c, _ := classAt(s, i)
	return c == unspaced || s[i-1] <= ' ' || s[i-1] == ';' || s[i-1] == '"'
}
