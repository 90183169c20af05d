package index

import (
	"bytes"
	"iter"
	"strings"

	"github.com/packsearch/packsearch/internal/text"
)

// The keys of the words dictionary:
//
//	1 kind 0 value 0 as-written                     a label, such as a tag or the host
//	2 key 0 as-written                              a whole title
//	3 key 0 as-written                              a whole heading
//	word 0 language [kept stem-ending 0 spelling]   a word as pages of one language have it
//
// As-written and spelling are empty when they add nothing. The stem is the
// word's first kept bytes and then its ending. The bracket is left out when the
// word is its own stem and spelling. The stems dictionary has a key
// "stem 0 language word" for each word that is not its own stem.
const (
	labelPrefix = "\x01"
	// Titles and Headings select a kind of name for [Reader.Names].
	Titles   = "\x02"
	Headings = "\x03"

	firstWord     = "\x04"
	joinedFlag    = 0x80
	maxLabelBytes = 250
	maxNameBytes  = 400
)

// A Form is a word as the pages of one language have it.
type Form struct {
	Entry
	// Word is folded, and Spelling has its accents and apostrophes.
	Word, Spelling, Stem string
	Language             text.Language
	// Joined is set when the word is a whole compound.
	Joined bool
}

func appendWordKey(b []byte, spelling string, language text.Language, joined bool) []byte {
	word, stem := text.Unaccent(spelling), language.Stem(spelling)
	tag := byte(language)
	if joined {
		tag |= joinedFlag
	}
	b = append(append(b, word...), 0, tag)
	if stem == word && spelling == word {
		return b
	}
	kept := text.CommonPrefix(word, stem)
	return appendAsWritten(append(append(b, byte(kept)), stem[kept:]...), word, spelling)
}

func appendAsWritten(b []byte, key, written string) []byte {
	if b = append(b, 0); written != key {
		b = append(b, written...)
	}
	return b
}

// wordKey is a key taken apart. The stem is word[:kept] and then ending.
type wordKey struct {
	word, ending, spelling []byte
	kept                   int
	tag                    byte
}

func splitWordKey(key []byte) wordKey {
	end := bytes.IndexByte(key, 0)
	k := wordKey{word: key[:end], spelling: key[:end], kept: end, tag: key[end+1]}
	if rest := key[end+2:]; len(rest) > 0 {
		k.kept = int(rest[0])
		k.ending, k.spelling = asWritten(rest[1:])
		if len(k.spelling) == 0 {
			k.spelling = k.word
		}
	}
	return k
}

func asWritten(b []byte) (key, written []byte) {
	key, written, _ = bytes.Cut(b, []byte{0})
	return key, written
}

func (k wordKey) form(entry Entry) Form {
	word := string(k.word)
	form := Form{entry, word, word, word[:k.kept] + string(k.ending), text.Language(k.tag &^ joinedFlag), k.tag&joinedFlag != 0}
	if string(k.spelling) != word {
		form.Spelling = string(k.spelling)
	}
	return form
}

// Forms yields the forms of a folded word.
func (r *Reader) Forms(word string) iter.Seq[Form] {
	return func(yield func(Form) bool) {
		if word < firstWord {
			return
		}
		for key, entry := range r.words.under(word + "\x00") {
			if !yield(splitWordKey(key).form(entry)) {
				return
			}
		}
	}
}

// Stemmed yields the other words that have a stem in one of the languages. It may repeat a word.
func (r *Reader) Stemmed(stem string, languages text.Languages) iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range r.stems.under(stem + "\x00") {
			if rest := key[len(stem)+1:]; languages.Has(text.Language(rest[0])) && !yield(string(rest[1:])) {
				return
			}
		}
	}
}

// Words yields, in order, each form of the words that start with a folded prefix,
// and of the whole compounds too if asked. A prefix that ends in a zero byte is one word.
func (r *Reader) Words(prefix string, compounds bool) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		for key, entry := range r.words.from(max(prefix, firstWord)) {
			if !bytes.HasPrefix(key, []byte(prefix)) {
				return
			}
			if k := splitWordKey(key); (compounds || k.tag&joinedFlag == 0) && !yield(Name{entry, k.word, k.spelling}) {
				return
			}
		}
	}
}

// A Name is a word, a label's value, a title or a heading. Its bytes are valid until the next.
type Name struct {
	Entry
	Key, Written []byte
}

// Names yields, in order, the [Titles] or [Headings] whose [text.Key] has a prefix.
func (r *Reader) Names(kind, prefix string) iter.Seq[Name] {
	return func(yield func(Name) bool) {
		for key, entry := range r.words.under(kind + prefix) {
			name := Name{Entry: entry}
			if name.Key, name.Written = asWritten(key[len(kind):]); len(name.Written) == 0 {
				name.Written = name.Key
			}
			if !yield(name) {
				return
			}
		}
	}
}

// Named yields the ways in which pages write one title or heading, given its [text.Key].
func (r *Reader) Named(kind, key string) iter.Seq[Name] {
	return r.Names(kind, clip(key, maxNameBytes)+"\x00")
}

// Labels yields the values of a kind, such as "host" or "tags", in order.
func (r *Reader) Labels(kind string) iter.Seq[Name] { return r.Names(labelKind(kind), "") }

// Labelled yields the ways in which pages write one value of a kind.
func (r *Reader) Labelled(kind, value string) iter.Seq[Name] {
	return r.Names(labelKind(kind), LabelID(value)+"\x00")
}

func labelKind(kind string) string { return labelPrefix + LabelID(kind) + "\x00" }

// LabelID returns the form of a value that filters compare.
func LabelID(value string) string { return strings.ToLower(clip(value, maxLabelBytes)) }

// clip makes text fit for a key.
func clip(s string, size int) string {
	return text.Clip(strings.TrimSpace(strings.ReplaceAll(s, "\x00", "")), size)
}
