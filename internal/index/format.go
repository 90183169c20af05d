// Package index writes, merges and reads the pack of a site's pages.
//
// A pack is an [sqlfile] with these streams. docs/format.md has the bytes.
//
//	meta                JSON: the analysis version and the [Totals]
//	pages               a 64-byte [Row] for each page; a page's number is its place here
//	records             what a result shows: URL, title, description, tags
//	text                each page's body, in compressed chunks
//	primers             the zstd dictionaries of the chunks
//	words, words_index  the sorted terms, and where each one's postings are
//	postings            for each term, the pages that have it and its positions there
//	stems, stems_index  the words that have each stem
//
// Nothing in a pack depends on its other pages, so packs merge without analysis.
package index

import (
	"encoding/binary"
	"time"

	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// Format identifies packs of pages: "PkSr".
var Format = sqlfile.Format{ID: 0x506b5372, Version: 2}

// A Field is a part of a page that is weighted on its own.
type Field int

// The fields. Each numbers its positions from zero.
const (
	Title Field = iota
	Description
	URL
	Labels // tags and fields
	Body
	Heading // counts the words of Body that are in a heading, and has no positions
	FieldCount
)

// Totals describe a set of pages. Those of a site's parts add up to the site's.
type Totals struct {
	Pages int `json:"pages"`
	// Words counts the words in each field, and Filled the pages that have any there.
	Words     [FieldCount]int `json:"words"`
	Filled    [FieldCount]int `json:"filled"`
	Languages text.Languages  `json:"languages"`
	// Newest is the latest [Row.Date].
	Newest int64 `json:"newest"`
}

// Add includes other's pages in t.
func (t *Totals) Add(other Totals) {
	t.Pages += other.Pages
	for f := range FieldCount {
		t.Words[f] += other.Words[f]
		t.Filled[f] += other.Filled[f]
	}
	t.Languages |= other.Languages
	t.Newest = max(t.Newest, other.Newest)
}

type meta struct {
	Analysis int `json:"analysis"`
	Totals
}

// A Row holds what ranking, sorting and filtering need to know of a page.
type Row struct {
	record, text span
	// Rank is the page's place among the pack's URLs.
	Rank  uint32
	Words [FieldCount]uint32
	// Created and Changed count seconds from the zero [time.Time].
	Created, Changed int64
	Language         text.Language
	// Depth counts the segments of the URL's path.
	Depth uint8
	// Download is set when the page is not HTML.
	Download bool
}

type span struct{ offset, size uint32 }

func (s span) in(w *sqlfile.Window) []byte { return w.At(int(s.offset), int(s.size))[:s.size] }

const (
	rowSize       = 64
	secondsTo1970 = 62_135_596_800
)

// Seconds returns a time as a [Row] holds it: zero for none.
func Seconds(t time.Time) int64 { return t.Unix() + secondsTo1970 }

// Time reverses [Seconds].
func Time(seconds int64) time.Time { return time.Unix(seconds-secondsTo1970, 0).UTC() }

// Date is when the page last changed, or else when it was created.
func (r *Row) Date() int64 {
	if r.Changed != 0 {
		return r.Changed
	}
	return r.Created
}

func (r *Row) totals() Totals {
	t := Totals{Pages: 1, Languages: 1 << r.Language, Newest: r.Date()}
	for f, n := range r.Words {
		t.Words[f], t.Filled[f] = int(n), int(min(n, 1))
	}
	return t
}

func (r *Row) numbers() [11]*uint32 {
	w := &r.Words
	return [...]*uint32{&r.record.offset, &r.record.size, &r.text.offset, &r.text.size, &r.Rank, &w[0], &w[1], &w[2], &w[3], &w[4], &w[5]}
}

func (r *Row) append(b []byte) []byte {
	for _, n := range r.numbers() {
		b = binary.LittleEndian.AppendUint32(b, *n)
	}
	b = binary.LittleEndian.AppendUint64(b, uint64(r.Created))
	b = binary.LittleEndian.AppendUint64(b, uint64(r.Changed))
	var download byte
	if r.Download {
		download = 1
	}
	return append(b, byte(r.Language), r.Depth, download, 0)
}

func (r *Row) decode(b []byte) {
	for i, n := range r.numbers() {
		*n = binary.LittleEndian.Uint32(b[4*i:])
	}
	r.Created, r.Changed = int64(binary.LittleEndian.Uint64(b[44:])), int64(binary.LittleEndian.Uint64(b[52:]))
	r.Language, r.Depth, r.Download = text.Language(b[60]%text.LanguageCount), b[61], b[62] != 0
}
