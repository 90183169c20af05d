package facet

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A pack has these streams, which docs/facets.md specifies:
//
//	layout       the kinds' names, and where each field lies in a row
//	rows         the distinct rows, bit-packed and sorted by the leading kind
//	entities_N   the lists of kind N, which Open reads into memory
//	postings_N   the rows of each entity, except for the leading kind
//	grams_N      the entities whose names have each run of one to three bytes
//	summaries_N  for an entity with many rows, their sums by each other kind
var format = sqlfile.Format{ID: 0x506b4663, Version: 1} // "PkFc"

func streamName(name string, kind int) string { return fmt.Sprint(name, "_", kind) }

// A kind holds lists by entity. Entity zero is none, and the parent of those that have no other.
type kind struct {
	name   string
	number int
	field  field

	parent   []uint32
	end      []uint32 // of the entity's descendants, which follow it
	firstRow []uint32 // in the postings, with one more at the end
	total    []uint64
	rank     []uint32 // in alphabetical order
	records  texts    // id, label and attributes
	names    texts    // folded labels
	isWord   bitSet   // where words start in names.all

	byID, largest []uint32 // entities in those orders
	codes         texts    // folded ids and aliases, sorted
	codeOf        []uint32
	gramIndex     directory
	summaryIndex  directory

	isNested        bool
	letters         []uint64 // of each name
	postings, grams array
	summaries       *sqlfile.Stream
}

// lists returns what the entities stream holds, in order.
func (k *kind) lists() ([]*[]uint32, []*[]uint64, []*string) {
	return []*[]uint32{
			&k.parent, &k.end, &k.firstRow, &k.rank, &k.byID, &k.largest, &k.codeOf,
			&k.records.ends, &k.names.ends, &k.codes.ends, &k.gramIndex.ends, &k.summaryIndex.ends,
		},
		[]*[]uint64{&k.total, (*[]uint64)(&k.isWord), &k.gramIndex.keys, &k.summaryIndex.keys},
		[]*string{&k.records.all, &k.names.all, &k.codes.all}
}

func (k *kind) encode() []byte {
	small, large, texts := k.lists()
	b := appendLists(appendLists(nil, small), large)
	for _, text := range texts {
		b = sqlfile.AppendText(b, *text)
	}
	return b
}

func (k *kind) decode(d *sqlfile.Decoder[[]byte]) {
	small, large, texts := k.lists()
	readLists(d, small)
	readLists(d, large)
	for _, text := range texts {
		*text = string(d.Text())
	}
	for e, parent := range k.parent {
		if e > 0 && int(parent) >= e {
			sqlfile.Damaged("an entity comes before its parent")
		}
		k.isNested = k.isNested || parent != 0
	}
}

func appendLists[N uint32 | uint64](b []byte, lists []*[]N) []byte {
	for _, list := range lists {
		b = sqlfile.AppendNumber(b, len(*list))
		for _, n := range *list {
			b = sqlfile.AppendNumber(b, n)
		}
	}
	return b
}

func readLists[N uint32 | uint64](d *sqlfile.Decoder[[]byte], lists []*[]N) {
	for _, list := range lists {
		*list = make([]N, d.Count())
		for i := range *list {
			(*list)[i] = N(d.Number())
		}
	}
}

// spanAt returns the ith of the spans that start at zero and have these ends.
func spanAt(ends []uint32, i int) span {
	if i == 0 {
		return span{0, ends[0]}
	}
	return span{ends[i-1], ends[i]}
}

// texts is a list of strings that the garbage collector need not scan.
type texts struct {
	all  string
	ends []uint32
}

func joinTexts(n int, appendText func(b []byte, i int) []byte) (t texts) {
	var all []byte
	for i := range n {
		all = appendText(all, i)
		t.ends = append(t.ends, uint32(len(all)))
	}
	t.all = string(all)
	return t
}

func (t *texts) at(i int) string {
	s := spanAt(t.ends, i)
	return t.all[s.start:s.end]
}

// A directory finds the part of a stream that belongs to a key.
type directory struct {
	keys []uint64 // ascending
	ends []uint32
}

func (d *directory) add(key uint64, end int) {
	d.keys, d.ends = append(d.keys, key), append(d.ends, uint32(end))
}

func (d *directory) find(key uint64) (span, bool) {
	i, found := slices.BinarySearch(d.keys, key)
	if !found {
		return span{}, false
	}
	return spanAt(d.ends, i), true
}

// An array reads little-endian numbers from a mapped stream. None spans two blocks.
type array struct {
	blocks [][]byte
	size   uint32 // of a block
}

func mapArray(s *sqlfile.Stream) (a array) {
	for offset := 0; offset < s.Len(); offset += len(a.blocks[len(a.blocks)-1]) {
		a.blocks = append(a.blocks, s.From(offset))
		a.size = uint32(len(a.blocks[0]))
	}
	return a
}

func (a *array) from(offset uint32) []byte { return a.blocks[offset/a.size][offset%a.size:] }
func (a *array) uint32(i uint32) uint32    { return binary.LittleEndian.Uint32(a.from(4 * i)) }
func (a *array) uint64(i uint32) uint64    { return binary.LittleEndian.Uint64(a.from(8 * i)) }

// read fills the buffer with the first numbers of a span, or as many as one block has.
func (a *array) read(buffer []uint32, s span) []uint32 {
	block := a.from(4 * s.start)
	buffer = buffer[:min(len(buffer), s.len(), max(len(block)/4, 1))]
	for i := range buffer {
		buffer[i] = binary.LittleEndian.Uint32(block[4*i:])
	}
	return buffer
}

// A field is some bits of one of a row's 64-bit words.
type field struct{ word, shift, bits uint32 }

// A layout says how rows are stored.
type layout struct {
	kinds  []*kind
	lead   *kind
	weight field
}

// width is the number of words in a row.
func (l *layout) width() uint32 { return l.weight.word + 1 }

func (l *layout) fields() (fields []*field) {
	for _, k := range l.kinds {
		fields = append(fields, &k.field)
	}
	return append(fields, &l.weight)
}

// place puts each field after the last, or in the next word if it does not fit.
func (l *layout) place() {
	var next field
	for _, f := range l.fields() {
		if next.shift+f.bits > 64 {
			next = field{word: next.word + 1}
		}
		f.word, f.shift = next.word, next.shift
		next.shift += f.bits
	}
}

func (l *layout) encode() []byte {
	b := sqlfile.AppendNumber(nil, len(l.kinds))
	for _, k := range l.kinds {
		b = sqlfile.AppendText(b, k.name)
	}
	for _, f := range l.fields() {
		b = sqlfile.AppendNumber(b, f.bits)
	}
	return sqlfile.AppendNumber(b, l.lead.number)
}

func (l *layout) decode(d *sqlfile.Decoder[[]byte]) {
	for i := range d.Count() {
		l.kinds = append(l.kinds, &kind{name: string(d.Text()), number: i})
	}
	for _, f := range l.fields() {
		f.bits = uint32(d.Number())
	}
	l.lead = l.kinds[d.Number()]
	l.place()
}
