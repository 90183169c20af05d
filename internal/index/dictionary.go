package index

import (
	"bytes"
	"encoding/binary"
	"iter"
	"sort"

	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A dictionary is sorted keys in blocks. An entry is the length of the prefix
// that it shares with the one before, the rest of its key, its number of pages,
// and the size of its postings. The index has, for each block and for the end,
// the offsets of its entries and of their postings, and the head of its first key.
type dictionary struct{ entries, index *sqlfile.Stream }

const (
	blockEntries = 32
	indexEntry   = 16
)

// An Entry locates a term's postings.
type Entry struct {
	Pages        int
	Offset, Size int
}

func openDictionary(f *sqlfile.File, name string) dictionary {
	return dictionary{f.Stream(name), f.Stream(name + "_index")}
}

func (d dictionary) blocks() int { return d.index.Len()/indexEntry - 1 }

func (d dictionary) block(i int) (entries []byte, postings int) {
	b := d.index.At(i*indexEntry, 2*indexEntry)
	start, end := int(binary.LittleEndian.Uint32(b)), int(binary.LittleEndian.Uint32(b[indexEntry:]))
	return d.entries.At(start, end-start), int(binary.LittleEndian.Uint32(b[4:]))
}

// headOf returns a key's first bytes, which decide most comparisons without a look at the key.
func headOf[T string | []byte](key T) uint64 {
	var head [8]byte
	copy(head[:], key)
	return binary.BigEndian.Uint64(head[:])
}

// A cursor walks a dictionary. Its key is valid until the next step.
type cursor struct {
	dictionary
	nextBlock int
	in        sqlfile.Decoder[[]byte]
	key       []byte
	entry     Entry
}

func (c *cursor) next() bool {
	if len(c.in.Rest) == 0 {
		if c.nextBlock >= c.blocks() {
			return false
		}
		c.entry = Entry{}
		c.in.Rest, c.entry.Offset = c.block(c.nextBlock)
		c.nextBlock++
	}
	shared := c.in.Number()
	c.key = append(c.key[:shared], c.in.Text()...)
	c.entry = Entry{Offset: c.entry.Offset + c.entry.Size, Pages: c.in.Number(), Size: c.in.Number()}
	return true
}

// from yields the entries whose keys are start or later. A key is valid until the next.
func (d dictionary) from(start string) iter.Seq2[[]byte, Entry] {
	return func(yield func([]byte, Entry) bool) {
		index, head := d.index.Window(), headOf(start)
		after := sort.Search(d.blocks(), func(i int) bool {
			if first := binary.BigEndian.Uint64(index.At(i*indexEntry+8, 8)); first != head {
				return first > head
			}
			entries, _ := d.block(i)
			first := sqlfile.Decoder[[]byte]{Rest: entries[1:]}
			return string(first.Text()) > start
		})
		c := cursor{dictionary: d, nextBlock: max(after-1, 0), key: make([]byte, 0, 48)}
		for c.next() {
			if string(c.key) >= start && !yield(c.key, c.entry) {
				return
			}
		}
	}
}

// under yields the entries whose keys have a prefix.
func (d dictionary) under(prefix string) iter.Seq2[[]byte, Entry] {
	return func(yield func([]byte, Entry) bool) {
		for key, entry := range d.from(prefix) {
			if !bytes.HasPrefix(key, []byte(prefix)) || !yield(key, entry) {
				return
			}
		}
	}
}

// dictionaryWriter takes keys in order. The file's Close reports its errors.
type dictionaryWriter struct {
	entries, index *sqlfile.StreamWriter
	buffer, starts []byte
	last           []byte
	count, offset  int
}

const writeBuffer = 256 << 10

func newDictionaryWriter(w *sqlfile.Writer, name string) *dictionaryWriter {
	return &dictionaryWriter{entries: w.Stream(name), index: w.Stream(name + "_index")}
}

func (w *dictionaryWriter) add(key []byte, pages, size int) {
	if w.count%blockEntries == 0 {
		w.startBlock(key)
	}
	shared := text.CommonPrefix(key, w.last)
	w.buffer = sqlfile.AppendText(sqlfile.AppendNumber(w.buffer, shared), key[shared:])
	w.buffer = sqlfile.AppendNumber(sqlfile.AppendNumber(w.buffer, pages), size)
	w.last = append(w.last[:0], key...)
	w.count, w.offset = w.count+1, w.offset+size
}

func (w *dictionaryWriter) startBlock(first []byte) {
	if len(w.buffer) > writeBuffer {
		w.flush()
	}
	w.starts = binary.LittleEndian.AppendUint32(w.starts, uint32(w.entries.Len()+len(w.buffer)))
	w.starts = binary.LittleEndian.AppendUint32(w.starts, uint32(w.offset))
	w.starts, w.last = binary.BigEndian.AppendUint64(w.starts, headOf(first)), w.last[:0]
}

func (w *dictionaryWriter) flush() {
	_, _ = w.entries.Write(w.buffer)
	_, _ = w.index.Write(w.starts)
	w.buffer, w.starts = w.buffer[:0], w.starts[:0]
}

func (w *dictionaryWriter) finish() {
	w.startBlock(nil)
	w.flush()
}
