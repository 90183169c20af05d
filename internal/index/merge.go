package index

import (
	"bufio"
	"bytes"
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// dropped stands for the new number of a page that is left out.
const dropped = ^uint32(0)

// A source is the sorted terms of a pack or of a run.
type source struct {
	order   int
	numbers []uint32 // each page's number in the new pack
	in      *bufio.Reader
	words   *cursor // nil for a run, whose keys are among its postings
	key     []byte
	size    int // of the postings that are next in the reader
}

const readBuffer = 32 << 10

func (s *source) next() (bool, error) {
	if s.words != nil {
		more := s.words.next()
		s.key, s.size = s.words.key, s.words.entry.Size
		return more, nil
	}
	n, err := binary.ReadUvarint(s.in)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	s.key = slices.Grow(s.key[:0], int(n))[:n]
	if _, err = io.ReadFull(s.in, s.key); err != nil {
		return false, err
	}
	n, err = binary.ReadUvarint(s.in)
	s.size = int(n)
	return true, err
}

// queue orders sources by key, and equal keys so that page numbers rise.
type queue []*source

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	order := bytes.Compare(q[i].key, q[j].key)
	return order < 0 || order == 0 && q[i].order < q[j].order
}
func (q *queue) Push(s any) { *q = append(*q, s.(*source)) }
func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

// merger writes the words, postings and stems of a pack.
type merger struct {
	words    *dictionaryWriter
	postings *sqlfile.StreamWriter
	stems    [][]byte
	arena    []byte // holds the newest stems

	out, scratch []byte
	pages        int // that have the current term
	last         uint32
}

func mergeTerms(ctx context.Context, w *sqlfile.Writer, sources []*source) (err error) {
	defer sqlfile.Catch(&err)
	m := merger{words: newDictionaryWriter(w, "words"), postings: w.Stream("postings")}
	var q queue
	for i, s := range sources {
		s.order = i
		if more, err := s.next(); err != nil {
			return err
		} else if more {
			heap.Push(&q, s)
		}
	}
	for key := []byte(nil); len(q) > 0; {
		key = append(key[:0], q[0].key...)
		start := len(m.out)
		m.pages, m.last = 0, 0
		for len(q) > 0 && bytes.Equal(q[0].key, key) {
			if err := m.take(q[0]); err != nil {
				return err
			}
			if more, err := q[0].next(); err != nil {
				return err
			} else if more {
				heap.Fix(&q, 0)
			} else {
				heap.Pop(&q)
			}
		}
		if m.pages > 0 {
			m.words.add(key, m.pages, len(m.out)-start)
			m.noteStem(key)
		}
		if len(m.out) > writeBuffer || len(q) == 0 {
			if _, err := m.postings.Write(m.out); err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			m.out = m.out[:0]
		}
	}
	m.words.finish()
	m.writeStems(newDictionaryWriter(w, "stems"))
	return nil
}

// take appends the source's postings of the current term, with their new page numbers.
func (m *merger) take(s *source) error {
	b, err := s.in.Peek(min(s.size, readBuffer))
	if len(b) == s.size {
		_, err = s.in.Discard(s.size)
	} else if err == nil {
		buffer := bytes.NewBuffer(m.scratch[:0]) // It grows with the data, whatever a damaged size says.
		_, err = io.CopyN(buffer, s.in, int64(s.size))
		b = buffer.Bytes()
		m.scratch = b
	}
	if err != nil {
		return err
	}
	var page uint32
	var counts Counts
	copied := 0 // Postings whose distance stays the same are copied in bulk.
	for at := 0; at < len(b); {
		distance, positions := ReadPosting(b, at, &counts)
		end := SkipPositions(b, positions, counts.Positions())
		page += distance
		if now := s.numbers[page]; now == dropped {
			m.out, copied = append(m.out, b[copied:at]...), end
		} else {
			if now-m.last != distance {
				head, rest := number(b, at)
				m.out, copied = sqlfile.AppendNumber(append(m.out, b[copied:at]...), (now-m.last)<<2|head&3), rest
			}
			m.pages, m.last = m.pages+1, now
		}
		at = end
	}
	m.out = append(m.out, b[copied:]...)
	return nil
}

func (m *merger) noteStem(key []byte) {
	if key[0] < firstWord[0] {
		return
	}
	k := splitWordKey(key)
	if k.kept == len(k.word) && len(k.ending) == 0 {
		return
	}
	if cap(m.arena)-len(m.arena) < 2*len(key) {
		m.arena = make([]byte, 0, readBuffer)
	}
	start := len(m.arena)
	m.arena = append(append(m.arena, k.word[:k.kept]...), k.ending...)
	m.arena = append(append(m.arena, 0, k.tag&^joinedFlag), k.word...)
	m.stems = append(m.stems, m.arena[start:])
}

func (m *merger) writeStems(w *dictionaryWriter) {
	slices.SortFunc(m.stems, bytes.Compare)
	for _, key := range slices.CompactFunc(m.stems, bytes.Equal) {
		w.add(key, 0, 0)
	}
	w.finish()
}
