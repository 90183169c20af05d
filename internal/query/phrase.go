package query

import (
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

// withAll leaves in j.listed the pages that have every token of s, in any order, and
// returns the tokens' lists with the shortest first. Within may be nil.
func (j *job) withAll(s string, tokens []text.Token, kind TermKind, within *list) []phrasePart {
	parts, lists := make([]phrasePart, 0, len(tokens)), make([]*list, 0, len(tokens)+1)
	for _, token := range tokens {
		l := j.list(Term{Kind: kind, Text: token.Text(s)})
		if l.len() == 0 {
			j.listed = j.listed[:0]
			return nil
		}
		parts, lists = append(parts, phrasePart{l, index.Place(token.Position)}), append(lists, l)
	}
	if within != nil {
		lists = append(lists, within)
	}
	j.listed = j.common(j.listed, lists)
	slices.SortStableFunc(parts, func(a, b phrasePart) int { return byLength(a.list, b.list) })
	return parts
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
		j.withAll(term.Text, parts, term.Kind, nil)
		spread.Parts = len(j.listed)
		return spread
	})
}

// listWithin returns a list that is right for some pages, in order, which are all that a plan can match.
// If they are few, it looks at them alone; if not, the whole list is worth making and keeping.
func (j *job) listWithin(plan *Plan, term Term, pages []uint32) *list {
	return j.hold(term, plan, func() *list {
		if l, ok := j.cache.get(cacheKey{pack: j.Pack, view: j.view, term: term}); ok {
			return l.(*list)
		}
		// A whole list reads positions where the parts stand apart, and either kind reads the whole word's postings.
		if spread := j.spread(term); 2*len(pages)+spread.Whole/4 > spread.Parts-spread.Whole {
			return j.list(term)
		}
		return j.build(term, &list{pages: pages, scores: make([]uint16, len(pages))})
	})
}

// phrase returns a source for the places where the tokens of s stand in a row. It may have no pages.
// It passes over the pages that have s as one word, since reading positions is slow and they match anyway.
func (j *job) phrase(s string, tokens []text.Token, kind TermKind, within *list, asOneWord []source) (found source) {
	parts := j.withAll(s, tokens, kind, within)
	if len(asOneWord) > 0 {
		matched := newPageSet(len(j.rows))
		for _, whole := range asOneWord {
			if whole.tier == exact {
				for _, page := range j.index.AppendPages(make([]uint32, 0, min(whole.Pages, len(j.rows))), whole.Entry) {
					matched.add(page)
				}
			}
		}
		j.listed = slices.DeleteFunc(j.listed, matched.has)
	}
	var last uint32
	for i, page := range j.listed {
		if i%64 == 0 {
			j.check()
		}
		j.places[0] = j.placesOf(j.places[0], parts[0].list, page, allPlaces)
		starts := startsOf(j.places[0], parts[0].offset)
		for k := 1; k < len(parts) && len(starts) > 0; k++ {
			j.places[1] = j.placesOf(j.places[1], parts[k].list, page, allPlaces)
			starts = followedBy(starts, j.places[1], parts[k].offset)
		}
		if len(starts) > 0 {
			found.own, last = index.AppendPosting(found.own, page-last, starts, 0), page
			found.Pages++
		}
	}
	found.own, found.Size = slices.Clone(found.own), len(found.own)
	found.words = uint16(min(tokens[len(tokens)-1].Position+1, math.MaxUint16))
	return found
}

// startsOf moves places back by an offset, in place.
func startsOf(places []index.Place, offset index.Place) []index.Place {
	starts := places[:0]
	for _, place := range places {
		if place.Position() >= uint32(offset) {
			starts = append(starts, place-offset)
		}
	}
	return slices.Compact(starts)
}

// followedBy keeps the starts that have a place at the offset.
func followedBy(starts, places []index.Place, offset index.Place) []index.Place {
	kept := starts[:0]
	for _, start := range starts {
		if places = from(places, start+offset); len(places) > 0 && places[0] == start+offset {
			kept = append(kept, start)
		}
	}
	return kept
}
