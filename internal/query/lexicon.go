package query

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/packsearch/packsearch/internal/text"
)

// A lexicon holds the words that a misspelling may be corrected to, by their number of letters.
type lexicon [maxSpeltLetters + 1]shelf

const maxSpeltLetters = 32

// A shelf holds words of one length, the commonest first. Comparing their
// letters rules out nearly all of them without reading any.
type shelf struct {
	letters []uint64
	pages   []uint32
	starts  []uint32 // in text, of each word's folded form, a space and its spelling if that differs
	text    string
}

func (l *lexicon) size() (n int) {
	for i := range l {
		n += 16*len(l[i].letters) + len(l[i].text)
	}
	return n
}

func (s *shelf) entry(i int) Entry {
	folded, spelling, _ := strings.Cut(s.text[s.starts[i]:s.starts[i+1]], " ")
	return Entry{Key: folded, Text: cmp.Or(spelling, folded), Pages: int(s.pages[i])}
}

// lettersOf has a bit for each letter of a word, and another for each that it has twice.
func lettersOf(word string) (letters uint64) {
	for _, r := range word {
		bit := uint64(1) << (r % 32)
		letters |= bit | (letters&bit)<<32
	}
	return letters
}

func isSpelt(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// lexicon gathers at least the words that have a prefix.
func (j *job) lexicon(prefix string) *lexicon {
	key := cacheKey{pack: j.Pack, kind: "lexicon"}
	switch {
	case j.cache.has(key):
		prefix = ""
	case prefix == "": // Those who wait then find it made.
		j.gathering.Lock()
		defer j.gathering.Unlock()
	}
	key.term.Text = prefix
	return cached(key, func() *lexicon {
		var byLength [len(lexicon{})][]Entry
		for entry := range j.entries(prefix) {
			if n := utf8.RuneCountInString(entry.Key); n >= 2 && n <= maxSpeltLetters && isSpelt(entry.Key) {
				byLength[n] = append(byLength[n], entry)
			}
		}
		l := &lexicon{}
		for n, entries := range byLength {
			slices.SortFunc(entries, byCommonness)
			s := shelf{make([]uint64, len(entries)), make([]uint32, len(entries)), make([]uint32, len(entries)+1), ""}
			var all strings.Builder
			for i, entry := range entries {
				if all.WriteString(entry.Key); entry.Text != entry.Key {
					all.WriteString(" " + entry.Text)
				}
				s.letters[i], s.pages[i], s.starts[i+1] = lettersOf(entry.Key), uint32(entry.Pages), uint32(all.Len())
			}
			s.text = all.String()
			l[n] = s
		}
		return l
	})
}

// near returns the words that are a few edits from a folded word, or that start with something that is.
func (j *job) near(want Near) entryList {
	return cached(cacheKey{pack: j.Pack, kind: "near", term: Term{Text: fmt.Sprint(want)}}, func() (found entryList) {
		start := ""
		if want.Doubt {
			_, size := utf8.DecodeRuneInString(want.Word)
			start = want.Word[:size]
		}
		l, letters, length := j.lexicon(start), lettersOf(want.Word), utf8.RuneCountInString(want.Word)
		longest := length + want.Edits
		if want.Prefix {
			longest = maxSpeltLetters
		}
		for n := max(length-want.Edits, 0); n <= min(longest, maxSpeltLetters); n++ {
			s := &l[n]
			common, _ := slices.BinarySearchFunc(s.pages, want.MinPages-1, func(pages uint32, least int) int { return cmp.Compare(least, int(pages)) })
			// An edit that makes a word longer takes no letter from it, and the reverse.
			mayLose, mayGain := want.Edits-max(n-length, 0), want.Edits-max(length-n, 0)
			if want.Prefix {
				mayLose, mayGain = want.Edits, maxSpeltLetters
			}
			for i, has := range s.letters[:common] {
				if bits.OnesCount64(letters&^has) > mayLose || bits.OnesCount64(has&^letters) > mayGain {
					continue
				}
				if entry := s.entry(i); strings.HasPrefix(entry.Key, start) && want.reaches(entry.Key, length) {
					found = append(found, entry)
				}
			}
		}
		return found
	})
}

func (want Near) reaches(word string, length int) bool {
	if !want.Prefix {
		return word != want.Word && text.Distance(want.Word, word, want.Edits) <= want.Edits
	}
	letters := 0
	for end := range word + " " {
		if letters >= length-want.Edits && text.Distance(want.Word, word[:end], want.Edits) <= want.Edits {
			return true
		}
		if letters++; letters > length+want.Edits {
			break
		}
	}
	return false
}
