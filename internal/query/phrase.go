package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// A phrasePart is a word of a phrase.
type phrasePart struct {
	*list
	offset index.Place
}

// withAll returns the pages that have every token of s, in any order, and
// unless there are none the tokens' lists, with the shortest first.
func (j *job) withAll(s string, tokens []text.Token, kind TermKind) (index.PageSet, []phrasePart) {
	pages, parts := j.arena.Clone(j.every), make([]phrasePart, 0, len(tokens))
	for _, token := range tokens {
		l := j.list(Term{Kind: kind, Text: token.Text(s)})
		if pages.And(j.setOf(l)); pages.IsEmpty() {
			return pages, nil
		}
		parts = append(parts, phrasePart{l, index.Place(token.Position)})
	}
	slices.SortStableFunc(parts, func(a, b phrasePart) int { return cmp.Compare(j.lenOf(a.list), j.lenOf(b.list)) })
	return pages, parts
}

// A Spread describes a compound or a phrase without reading positions, which is slow where its words are common.
type Spread struct {
	// Whole counts the pages that have it as one word, and Parts those that have all its words anywhere.
	Whole, Parts int
}

func (Spread) size() int { return 0 }

func (j *job) spread(term Term) Spread {
	return cached(cacheKey{pack: j.Pack, kind: "spread", term: term}, func() (spread Spread) {
		parts, whole := partsOf(term.Text)
		for _, s := range j.appendWord(nil, whole, term.Kind, exact) {
			spread.Whole += s.Pages
		}
		pages, _ := j.withAll(term.Text, parts, term.Kind)
		spread.Parts = pages.Len()
		return spread
	})
}

// listWithin returns a list that is right for some pages, which are all that a plan can match.
// If they are few, it looks at them alone; if not, the whole list is worth making and keeping.
func (j *job) listWithin(plan *Plan, term Term, pages index.PageSet) *list {
	if l := j.held(term, plan); l != nil {
		return l
	}
	if !j.cache.has(j.sourcesKey(term)) {
		if spread := j.spread(term); 2*(pages.Len()+8) < spread.Parts-spread.Whole {
			l := j.open(term, j.sourcesOf(term, pages))
			l.plan = plan
			return l
		}
	}
	return j.list(term)
}

// phrase returns a source for the places where the tokens of s stand in a row. It may have no pages.
// It passes over the pages that have s as one word, since reading positions is slow and they match anyway.
func (j *job) phrase(s string, tokens []text.Token, kind TermKind, within index.PageSet, asOneWord sources) source {
	pages, parts := j.withAll(s, tokens, kind)
	if within != nil {
		pages.And(within)
	}
	if len(asOneWord) > 0 {
		whole := slices.DeleteFunc(slices.Clone(asOneWord), func(s source) bool { return s.tier != exact })
		pages.AndNot(j.setOf(j.open(Term{Kind: noTerm}, whole)))
	}
	j.candidates = pages.AppendTo(j.candidates[:0])
	for batch := range slices.Chunk(j.candidates, 256) {
		j.addPhrases(batch, parts)
	}
	return source{own: j.writer.Finish(j.index.Totals.Pages), words: uint16(min(tokens[len(tokens)-1].Position+1, math.MaxUint16))}
}

// addPhrases gives j.writer the places at which some pages have the parts in a row. It goes
// part by part rather than page by page, so that the pages' postings are fetched together.
func (j *job) addPhrases(pages []uint32, parts []phrasePart) {
	starts, ends := j.places[0][:0], make([]int, len(pages)) // where each page's starts end
	for n, part := range parts {
		j.check()
		j.choose(pages)
		j.forgetSpots()
		spots, begin, kept, size := j.locate(part.list), 0, 0, 0
		for i, page := range pages {
			if n == 0 {
				j.places[1] = j.placesOf(j.places[1], spots[i], allPlaces, index.LastPlace)
				starts = appendStarts(starts, j.places[1], part.offset)
			} else {
				before := starts[begin:ends[i]:ends[i]]
				j.places[1], begin = j.placesOf(j.places[1], spots[i], allPlaces, before[len(before)-1]+part.offset), ends[i]
				starts = appendFollowed(starts[:size], before, j.places[1], part.offset)
			}
			if len(starts) > size {
				pages[kept], ends[kept], kept, size = page, len(starts), kept+1, len(starts)
			}
		}
		if pages = pages[:kept]; kept == 0 {
			break
		}
	}
	j.places[0] = starts
	begin := 0
	for i, page := range pages {
		j.writer.Add(page, starts[begin:ends[i]])
		begin = ends[i]
	}
}

// appendStarts appends places, moved back by an offset.
func appendStarts(starts, places []index.Place, offset index.Place) []index.Place {
	for i, place := range places {
		if place.Position() >= uint32(offset) && (i == 0 || place != places[i-1]) {
			starts = append(starts, place-offset)
		}
	}
	return starts
}

// appendFollowed appends the starts that have a place at the offset.
func appendFollowed(kept, starts, places []index.Place, offset index.Place) []index.Place {
	for _, start := range starts {
		if places = from(places, start+offset); len(places) > 0 && places[0] == start+offset {
			kept = append(kept, start)
		}
	}
	return kept
}
