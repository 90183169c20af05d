package index

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A source is the sorted terms of a pack or of a run.
type source interface {
	// next moves to the next term and returns its key, or nil at the end.
	next() []byte
	// copyTo adds the term's postings, under their pages' numbers in the new pack.
	copyTo(w *PostingsWriter)
}

// dropped stands for the new number of a page that is left out.
const dropped = ^uint32(0)

type packSource struct {
	words    cursor
	numbers  []uint32 // by page
	postings Postings
	arena    Arena
	pages    []uint32
}

func (s *packSource) next() []byte {
	if !s.words.next() {
		return nil
	}
	return s.words.key
}

func (s *packSource) copyTo(w *PostingsWriter) {
	p, entry := &s.postings, s.words.entry
	s.arena.Reset()
	b := p.data.At(entry.Offset, entry.Size+padding) // All is then read from one window.
	p.open(p.data, entry, len(s.numbers), &s.arena)
	s.pages = p.appendPages(s.pages[:0])
	records := p.records - 8*entry.Offset
	posting := Posting{start: p.positions - 8*entry.Offset}
	for rank, page := range s.pages {
		if p.readRecord(&posting, b, records+p.recordAt(rank)); s.numbers[page] != dropped {
			w.copy(s.numbers[page], &posting, b[posting.start>>3:])
		}
		posting.start += posting.size()
	}
}

// A runSource reads what [run.spill] wrote.
type runSource struct {
	in            *bufio.Reader
	first         uint32 // the new number of its first page
	key, postings []byte
}

func (s *runSource) next() []byte {
	if _, err := s.in.Peek(1); errors.Is(err, io.EOF) {
		return nil
	}
	s.key = s.readText(s.key)
	return s.key
}

func (s *runSource) readText(b []byte) []byte {
	n, err := binary.ReadUvarint(s.in)
	sqlfile.Check(err)
	b = slices.Grow(b[:0], int(n)+padding)[:n]
	_, err = io.ReadFull(s.in, b)
	sqlfile.Check(err)
	return b
}

func (s *runSource) copyTo(w *PostingsWriter) {
	s.postings = s.readText(s.postings)
	var posting Posting
	for d, page := (sqlfile.Decoder[[]byte]{Rest: s.postings}), s.first; len(d.Rest) > 0; {
		page += readLogged(&d, &posting)
		w.copy(page, &posting, d.Rest[:len(d.Rest)+padding])
		d.Rest = d.Rest[bytesFor(posting.size()):]
	}
}
