package index

import (
	"bytes"
	"container/heap"
	"context"
	"errors"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A queued source has its place among the sources, and its current key.
type queued struct {
	source
	order int
	key   []byte
}

// queue orders sources by key, and equal keys so that page numbers rise.
type queue []*queued

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	order := bytes.Compare(q[i].key, q[j].key)
	return order < 0 || order == 0 && q[i].order < q[j].order
}
func (q *queue) Push(s any) { *q = append(*q, s.(*queued)) }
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
	term     PostingsWriter
	out      []byte
}

func mergeTerms(ctx context.Context, w *sqlfile.Writer, sources []source, pages int) (err error) {
	defer sqlfile.Catch(&err)
	m := merger{words: newDictionaryWriter(w, "words"), postings: w.Stream("postings")}
	var q queue
	for i, s := range sources {
		if key := s.next(); key != nil {
			heap.Push(&q, &queued{s, i, key})
		}
	}
	for key := []byte(nil); len(q) > 0; {
		key = append(key[:0], q[0].key...)
		for len(q) > 0 && bytes.Equal(q[0].key, key) {
			q[0].copyTo(&m.term)
			if q[0].key = q[0].next(); q[0].key != nil {
				heap.Fix(&q, 0)
			} else {
				heap.Pop(&q)
			}
		}
		if start, having := len(m.out), len(m.term.pages); having > 0 {
			m.out = m.term.appendTo(m.out, pages)
			m.words.add(key, having, len(m.out)-start)
			m.noteStem(key)
		}
		if len(m.out) > writeBuffer {
			if _, err := m.postings.Write(m.out); err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			m.out = m.out[:0]
		}
	}
	_, _ = m.postings.Write(append(m.out, make([]byte, padding)...)) // The file's Close reports errors.
	m.words.finish()
	m.writeStems(newDictionaryWriter(w, "stems"))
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
		m.arena = make([]byte, 0, 32<<10)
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
