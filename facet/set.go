package facet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A Set is a [packsearch.Faceter] over one pack file. It is safe for concurrent use until it is closed.
type Set struct {
	layout
	file *sqlfile.File
	rows array
	idle []sync.Pool // of workers, by kind
}

// A worker has the memory for one search of a kind.
type worker struct {
	summer  *summer
	matcher matcher
}

// Open maps a facet pack. Its entities are read into memory, and its rows are not.
func Open(path string) (*Set, error) {
	file, err := sqlfile.Map(path, format)
	if err != nil {
		return nil, err
	}
	s := &Set{file: file}
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return s, nil
}

func (s *Set) load() (err error) {
	defer sqlfile.Catch(&err)
	s.decode(&sqlfile.Decoder[[]byte]{Rest: s.file.Stream("layout").All()})
	s.rows, s.idle = mapArray(s.file.Stream("rows")), make([]sync.Pool, len(s.kinds))
	for i, k := range s.kinds {
		k.decode(&sqlfile.Decoder[[]byte]{Rest: s.file.Stream(streamName("entities", i)).All()})
		k.grams, k.summaries = mapArray(s.file.Stream(streamName("grams", i))), s.file.Stream(streamName("summaries", i))
		if k != s.lead {
			k.postings = mapArray(s.file.Stream(streamName("postings", i)))
		}
		k.letters = make([]uint64, len(k.parent))
		for e := range k.letters {
			k.letters[e] = letterSet(k.names.at(e))
		}
		s.idle[i].New = func() any {
			return &worker{newSummer(s, k), matcher{kind: k, open: newBitSet(len(k.parent))}}
		}
	}
	return nil
}

// Close releases the file. No query may be under way.
func (s *Set) Close() error { return s.file.Close() }

// Facet implements [packsearch.Faceter]. It ignores the query's Name.
func (s *Set) Facet(ctx context.Context, q packsearch.FacetQuery) (_ packsearch.FacetResults, err error) {
	defer sqlfile.Catch(&err)
	sqlfile.Check(ctx.Err())
	start, end, err := query.CheckFacet(q)
	if sqlfile.Check(err); q.Kind == "" {
		return s.listKinds(), nil
	}
	target := s.kind(q.Kind)
	var choices []choice
	for _, name := range slices.Sorted(maps.Keys(q.Filter)) {
		if k := s.kind(name); k != target && len(q.Filter[name]) > 0 {
			choices = append(choices, k.choose(q.Filter[name]))
		}
	}
	answer := packsearch.FacetResults{Total: len(target.byID), Values: []packsearch.FacetValue{}}
	if len(choices) == 0 && q.Text == "" {
		for _, e := range page(target.largest, start, end) {
			answer.Values = append(answer.Values, target.value(e, target.total[e]))
		}
		return answer, nil
	}
	w := s.idle[target.number].Get().(*worker) // One that fails is not put back.
	m := &w.matcher
	if len(choices) == 0 {
		m.sums = target.total
		m.open.addSpan(span{1, uint32(len(target.parent))})
	} else {
		w.summer.sum(ctx, choices)
		m.sums = w.summer.sums
		copy(m.open, w.summer.seen)
	}
	m.search(q.Text, end)
	answer.Total = m.total
	for _, found := range page(m.best, start, end) {
		answer.Values = append(answer.Values, target.value(found.entity, found.count))
	}
	w.summer.reset()
	s.idle[target.number].Put(w)
	return answer, nil
}

func page[T any](list []T, start, end int) []T {
	return list[min(start, len(list)):min(end, len(list))]
}

// kind ends the query if there is no such kind.
func (s *Set) kind(name string) *kind {
	i := slices.IndexFunc(s.kinds, func(k *kind) bool { return k.name == name })
	if i < 0 {
		var names []string
		for _, k := range s.kinds {
			names = append(names, k.name)
		}
		sqlfile.Check(invalid.Errorf("there is no kind %.80q: the kinds are %s", name, strings.Join(names, ", ")))
	}
	return s.kinds[i]
}

func (s *Set) listKinds() packsearch.FacetResults {
	answer := packsearch.FacetResults{Total: len(s.kinds)}
	for _, k := range s.kinds {
		answer.Values = append(answer.Values, packsearch.FacetValue{ID: k.name, Label: k.name, Count: int64(len(k.byID))})
	}
	return answer
}
