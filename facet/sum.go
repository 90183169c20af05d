package facet

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// batchRows rows are read at a time, a field at a time, so that their cache misses overlap.
const batchRows = 1024

// A choice is the entities that a query picks of one kind, with their descendants.
type choice struct {
	*kind
	families []span // ascending and apart
	rows     int
}

func (k *kind) family(e uint32) span { return span{e, k.end[e]} }
func (k *kind) rowsOf(entities span) span {
	return span{k.firstRow[entities.start], k.firstRow[entities.end]}
}

// choose ignores an id that is unknown, repeated, or within another.
func (k *kind) choose(ids []string) choice {
	var entities []uint32
	for _, id := range ids {
		if e, ok := k.find(id); ok {
			entities = append(entities, e)
		}
	}
	slices.Sort(entities)
	c, covered := choice{kind: k}, uint32(0)
	for _, e := range entities {
		if e >= covered {
			c.families, covered = append(c.families, k.family(e)), k.end[e]
			c.rows += k.rowsOf(k.family(e)).len()
		}
	}
	return c
}

// A summer sums rows by one kind. Each is used by one query at a time, and then reused.
type summer struct {
	*tally
	set    *Set
	target *kind

	checks   []choice
	chosen   []bitSet // by kind
	rows     []uint32 // the batch so far
	entities [batchRows]uint64
	weights  [batchRows]uint64
	summary  []byte
}

func newSummer(set *Set, target *kind) *summer {
	return &summer{
		tally: newTally(target), set: set, target: target,
		chosen: make([]bitSet, len(set.kinds)), rows: make([]uint32, 0, batchRows),
	}
}

// sum tallies the rows that are in every choice. It lists the rows of one choice, and checks them against the others.
func (s *summer) sum(ctx context.Context, choices []choice) {
	var lead choice
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.kind == s.set.lead }); i >= 0 {
		lead = choices[i]
	}
	// An entity's postings are in the order of the leading kind, so a search skips those outside its choice.
	canSkip := func(c choice) bool {
		return lead.kind != nil && c.kind != lead.kind && !c.isNested && c.rows > 32*len(c.families)*len(lead.families)
	}
	cost := func(c choice) int64 {
		if canSkip(c) {
			return int64(c.rows) * int64(lead.rows) / int64(lead.firstRow[len(lead.parent)])
		}
		return int64(c.rows)
	}
	slices.SortFunc(choices, func(a, b choice) int { return cmp.Or(cmp.Compare(cost(a), cost(b)), cmp.Compare(a.number, b.number)) })
	listed, skips := choices[0], canSkip(choices[0])
	s.check(slices.DeleteFunc(choices[1:], func(c choice) bool { return skips && c.kind == lead.kind }))
	for _, family := range listed.families {
		postings := listed.rowsOf(family)
		if summary, ok := listed.summaryIndex.find(summaryKey(family.start, s.target)); ok && len(choices) == 1 {
			s.summary = slices.Grow(s.summary[:0], summary.len())[:summary.len()]
			listed.summaries.Read(s.summary, int(summary.start))
			s.addSummary(s.summary)
		} else if !skips {
			s.list(ctx, listed.kind, postings)
		} else {
			for _, family := range lead.families {
				rows := lead.rowsOf(family)
				postings.start = listed.seek(postings, rows.start)
				s.list(ctx, listed.kind, span{postings.start, listed.seek(postings, rows.end)})
			}
		}
	}
	s.flush()
	s.rollUp(s.target)
}

func (s *summer) check(choices []choice) {
	s.checks = choices
	for _, c := range choices {
		if s.chosen[c.number] == nil {
			s.chosen[c.number] = newBitSet(len(c.parent))
		}
		clear(s.chosen[c.number])
		for _, family := range c.families {
			s.chosen[c.number].addSpan(family)
		}
	}
}

// seek returns the first of one entity's postings that is not before a row.
func (k *kind) seek(postings span, row uint32) uint32 {
	return postings.start + uint32(sort.Search(postings.len(), func(i int) bool {
		return k.postings.uint32(postings.start+uint32(i)) >= row
	}))
}

// list adds the rows of some postings to the batch.
func (s *summer) list(ctx context.Context, k *kind, postings span) {
	for postings.start < postings.end {
		room := s.rows[len(s.rows):batchRows]
		if k == s.set.lead {
			room = room[:min(len(room), postings.len())]
			for i := range room {
				room[i] = postings.start + uint32(i)
			}
		} else {
			room = k.postings.read(room, postings)
		}
		postings.start += uint32(len(room))
		if s.rows = s.rows[:len(s.rows)+len(room)]; len(s.rows) == batchRows {
			sqlfile.Check(ctx.Err())
			s.flush()
		}
	}
}

// flush checks and tallies the batch.
func (s *summer) flush() {
	rows := s.rows
	for _, c := range s.checks {
		chosen, kept := s.chosen[c.number], uint64(0)
		for i, e := range s.set.read(s.entities[:], c.field, rows) {
			rows[kept] = rows[i]
			kept += chosen.bit(uint32(e))
		}
		rows = rows[:kept]
	}
	weights := s.set.read(s.weights[:], s.set.weight, rows)
	for i, e := range s.set.read(s.entities[:], s.target.field, rows) {
		s.add(uint32(e), weights[i])
	}
	s.rows = s.rows[:0]
}

// read fills values with one field of some rows.
func (s *Set) read(values []uint64, f field, rows []uint32) []uint64 {
	words, width, mask := s.rows, s.width(), uint64(1)<<f.bits-1
	values = values[:len(rows)]
	for i, row := range rows {
		values[i] = words.uint64(row*width+f.word) >> (f.shift % 64) & mask
	}
	return values
}
