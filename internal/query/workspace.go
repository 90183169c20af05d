package query

import (
	"sync"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// A workspace is the memory of one query in one part. The next query uses it again.
type workspace struct {
	// These last from one request of the query to the next.
	arena  index.Arena
	lists  []*list
	opened int // of the lists

	// Scoring.
	pages        []uint32
	set          index.PageSet
	chosen       index.Selection
	found        []index.Found
	tiers        [][tierCount]float32
	scores, sums []float32
	bounds       [][blocksPerWord]float32
	blocks       []block
	podium       podium

	// Positions.
	candidates []uint32
	spots      []spot
	firstSpots []spotID
	places     [3][]index.Place
	writer     index.PostingsWriter

	// Snippets.
	runs    []run
	hits    []hit
	excerpt index.Excerpt
	tokens  []text.Token
	snippet []byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// release ends a query. What stays must not point into a pack, which may be unmapped.
func (w *workspace) release() {
	for _, l := range w.lists[:w.opened] {
		clear(l.postings)
		*l = list{postings: l.postings}
	}
	w.opened = 0
	const mostKept = 8 << 20 // Few queries need more, and the pool would hold it for good.
	if w.arena.Reset(); w.arena.Size()+4*(cap(w.places[0])+cap(w.places[1])+cap(w.places[2])) <= mostKept {
		workspaces.Put(w)
	}
}
