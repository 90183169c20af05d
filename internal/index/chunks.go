package index

import (
	"encoding/binary"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A page's body is stored in chunks, so that a snippet costs the same on any
// page. First come the number of chunks, the id of their primer and,
// for each, its first position and
// its end. A chunk is a zstd frame holding its marks, its sections and its text.
// A mark pairs a position with a byte offset, as a place to start scanning.
const (
	chunkBytes  = 2 << 10
	markSpacing = 48
	textHead    = 8
	chunkEntry  = 8
	// maxExcerptChunks ends an excerpt that runs into a long stretch without words.
	maxExcerptChunks = 16
)

// A section starts at a position of the body.
type section struct {
	position        uint32
	heading, anchor string
}

// chunkEnd chooses where the first chunk of s ends: after a line or a sentence if it can.
func chunkEnd(s string) int {
	if len(s) <= chunkBytes*3/2 {
		return len(s)
	}
	const earliest = chunkBytes * 7 / 8
	for _, end := range [...]string{"\n", ". ", "。"} {
		if i := strings.Index(s[earliest:chunkBytes*5/4], end); i >= 0 {
			return earliest + i + len(end)
		}
	}
	end := chunkBytes
	for end < len(s) && !text.CanCut(s, end) && (end < 8*chunkBytes || !utf8.RuneStart(s[end])) {
		end++
	}
	return end
}

// chunkWriter encodes one page's body at a time.
type chunkWriter struct {
	encoder            *zstd.Encoder
	primerID           uint32
	table, frames, raw []byte
}

// add takes a chunk with its tokens and the sections that overlap it.
func (w *chunkWriter) add(chunk string, position uint32, tokens []text.Token, sections []section) {
	raw := w.raw[:0]
	last := text.Token{Position: position}
	for i := markSpacing; i < len(tokens); i++ {
		if t := tokens[i]; t.Flags&(text.Linked|text.Joined) == 0 {
			raw = sqlfile.AppendNumber(sqlfile.AppendNumber(raw, t.Position-last.Position), t.Start-last.Start)
			last, i = t, i+markSpacing-1
		}
	}
	raw = sqlfile.AppendNumber(append(raw, 0), len(sections))
	for _, s := range sections {
		raw = sqlfile.AppendText(sqlfile.AppendText(sqlfile.AppendNumber(raw, s.position), s.heading), s.anchor)
	}
	w.raw = append(raw, chunk...)
	w.frames = w.encoder.EncodeAll(w.raw, w.frames)
	w.table = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(w.table, position), uint32(len(w.frames)))
}

// finish appends the page's text to b.
func (w *chunkWriter) finish(b []byte) []byte {
	b = binary.LittleEndian.AppendUint32(b, uint32(len(w.table)/chunkEntry))
	b = binary.LittleEndian.AppendUint32(b, w.primerID)
	b = append(append(b, w.table...), w.frames...)
	w.table, w.frames = w.table[:0], w.frames[:0]
	return b
}

// An Excerpt is a stretch of a page's body. Reuse one to save allocations.
type Excerpt struct {
	Text   string
	Tokens []text.Token
	// Heading and Anchor are those of the section at the focus.
	Heading, Anchor string
	// Opens and Closes are set when Text starts and ends where a chunk and the body do.
	Opens, Closes bool

	decoder decoder
	raw     []byte
}

// Excerpt fills e with a page's body around the position focus: from position
// from or the start of its chunk, to at least position to.
func (r *Reader) Excerpt(e *Excerpt, page, from, focus, to uint32) {
	*e = Excerpt{Tokens: e.Tokens[:0], decoder: e.decoder, raw: e.raw, Opens: true, Closes: true}
	base := int(r.Row(page).text.offset)
	number := func(offset int) uint32 { return binary.LittleEndian.Uint32(r.text.At(base+offset, 4)) }
	chunks := int(number(0))
	position := func(chunk int) uint32 { return number(textHead + chunk*chunkEntry) }
	first := max(0, sort.Search(chunks, func(i int) bool { return position(i) > focus })-1)
	for i := first; i < chunks && (i == first || position(i) <= to); i++ {
		start, end := 0, int(number(textHead+i*chunkEntry+4))
		if i > 0 {
			start = int(number(textHead + i*chunkEntry - 4))
		}
		e.raw = e.decoder.decode(e.raw[:0], r.text.At(base+textHead+chunks*chunkEntry+start, end-start), r, number(4))
		e.extend(position(i), from, focus, to)
		if i-first == maxExcerptChunks {
			e.Closes = false
			return
		}
		e.Closes = e.Closes && (i == chunks-1 || position(i+1) <= to)
	}
}

// extend adds the part of the chunk in e.raw that the marks say holds from and to.
func (e *Excerpt) extend(position, from, focus, to uint32) {
	d := sqlfile.Decoder[[]byte]{Rest: e.raw}
	start, end := 0, -1
	for at, offset, step := position, 0, d.Number(); step != 0; step = d.Number() {
		at, offset = at+uint32(step), offset+d.Number()
		if at <= from {
			position, start, e.Opens = at, offset, false
		} else if at > to && end < 0 {
			end, e.Closes = offset, false
		}
	}
	var heading, anchor []byte
	for range d.Count() {
		if at, h, a := d.Number(), d.Text(), d.Text(); uint32(at) <= focus {
			heading, anchor = h, a
		}
	}
	if end < 0 {
		end = len(d.Rest)
	}
	if e.Text == "" {
		e.Heading, e.Anchor = string(heading), string(anchor)
	}
	had, shift := len(e.Tokens), len(e.Text)
	e.Text += string(d.Rest[start:end])
	tokens, _ := text.Scan(e.Tokens[had:], e.Text[shift:], position)
	for i := range tokens {
		tokens[i].Start += uint32(shift)
		tokens[i].End += uint32(shift)
	}
	e.Tokens = append(e.Tokens[:had], tokens...)
}
