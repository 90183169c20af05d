package query

import (
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// rerank sets the bonus of the best candidates.
func (j *job) rerank(plan *Plan, clauses []bound, best []Candidate) {
	pages := make([]uint32, len(best))
	for i := range best {
		pages[i] = best[i].Page
	}
	for i, b := range j.bonuses(plan, clauses, pages) {
		best[i].Bonus = b.proximity + b.coverage
	}
}

func major(clauses []bound) []bound {
	return slices.DeleteFunc(slices.Clone(clauses), func(c bound) bool { return c.Minor })
}

// A bonus is what positions say of a page.
type bonus struct{ proximity, coverage float32 }

func (j *job) bonuses(plan *Plan, clauses []bound, pages []uint32) []bonus {
	j.chooseAny(pages)
	clauses = major(clauses)
	spots, bonuses := j.locateAll(clauses), make([]bonus, len(pages))
	for i, page := range pages {
		j.check()
		bonuses[i] = j.closely(plan, clauses, spots, page)
	}
	return bonuses
}

// closely rewards a page for having each two neighbours of the query near each
// other, and for a title that is mostly the query.
func (j *job) closely(plan *Plan, clauses []bound, spots [][]spotID, page uint32) (b bonus) {
	var all, inTitle float32
	const most = 256 // A page with more of a word has shown how it uses it.
	previous, places, chosen := j.places[0][:0], j.places[1][:0], j.chosen.Index(page)
	for i, c := range clauses {
		if all += c.Weight; j.isInTitle(spots[i][chosen]) {
			inTitle += c.Weight
		}
		if len(clauses) > 1 {
			places = j.placesOf(places, spots[i][chosen], most, index.LastPlace)
		}
		if len(places) > 0 && len(previous) > 0 {
			near := nearness(previous, places, c.Offset-clauses[i-1].Offset)
			b.proximity += proximityWeight * min(clauses[i-1].Weight, c.Weight) * near / (near + 1)
		}
		previous, places = places, previous
	}
	j.places[0], j.places[1] = previous, places
	if inTitle > 0 {
		typed, title := float32(plan.Words), float32(j.traits[page].titleWords)
		share := inTitle / all * min(typed, title) / max(typed, title)
		if share > 0.75 || !plan.Question { // A title with some of a question's words has been counted enough.
			b.coverage = coverageWeight * inTitle * share * share
		}
	}
	return b
}

// isInTitle reports whether a page's title has a term as typed or inflected.
func (j *job) isInTitle(first spotID) bool {
	for s := range j.spotsFrom(first) {
		if s.tier != derived && s.Counts[index.Title] > 0 {
			return true
		}
	}
	return false
}

// nearness counts the times that b follows a as it does in the query, and a part of each near miss.
func nearness(a, b []index.Place, gap int) (near float32) {
	if len(a) > len(b) {
		a, b, gap = b, a, -gap
	}
	const reach, enough = 5, 20
	for _, place := range a {
		want := int(place) + gap
		b = from(b, index.Place(max(want-reach, 0)))
		miss := reach + 1
		for i := 0; i < len(b) && int(b[i]) <= want+reach; i++ {
			if b[i] != place {
				miss = min(miss, max(int(b[i])-want, want-int(b[i])))
			}
		}
		if miss <= reach {
			if near += fieldWeights[min(place.Field(), index.Body)] / float32(1+miss); near >= enough {
				return enough
			}
		}
	}
	return near
}
