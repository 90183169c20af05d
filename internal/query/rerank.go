package query

import (
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// Names in an explanation, beside those of the terms.
const (
	proximityPart = "proximity"
	coveragePart  = "title coverage"
	feedbackPart  = "feedback"
)

// rerank sets the bonus of the best candidates.
func (j *job) rerank(plan *Plan, clauses []bound, best []Candidate) {
	clauses = major(clauses)
	for i := range best {
		j.check()
		best[i].Bonus = j.closely(plan, clauses, best[i].Page).sum()
	}
}

func major(clauses []bound) []bound {
	return slices.DeleteFunc(slices.Clone(clauses), func(c bound) bool { return c.Minor })
}

func sum(clauses []bound, page uint32) (score float32) {
	for _, c := range clauses {
		score += c.Weight * c.score(page)
	}
	return score
}

// A bonus is what positions say of a page.
type bonus struct{ proximity, coverage float32 }

func (b bonus) sum() float32 { return b.proximity + b.coverage }

// closely rewards a page for having each two neighbours of the query near each
// other, and for a title that is mostly the query.
func (j *job) closely(plan *Plan, clauses []bound, page uint32) (b bonus) {
	var all, inTitle float32
	most := 256 // A page with more of a word has shown how it uses it.
	if len(clauses) == 1 {
		most = 1
	}
	previous, places := j.places[0][:0], j.places[1]
	for i, c := range clauses {
		places = j.placesOf(places, c.list, page, most)
		if all += c.Weight; len(places) > 0 && places[0].Field() == index.Title && j.isInTitle(c.list, page) {
			inTitle += c.Weight
		}
		if len(places) > 0 && len(previous) > 0 {
			near := nearness(previous, places, c.Offset-clauses[i-1].Offset)
			b.proximity += proximityWeight * min(clauses[i-1].Weight, c.Weight) * near / (near + 1)
		}
		previous, places = places, previous
	}
	j.places[0], j.places[1] = previous, places
	if inTitle > 0 {
		typed, title := float32(plan.Words), float32(j.rows[page].Words[index.Title])
		share := inTitle / all * min(typed, title) / max(typed, title)
		if share > 0.75 || !plan.Question { // A title with some of a question's words has been counted enough.
			b.coverage = coverageWeight * inTitle * share * share
		}
	}
	return b
}

// isInTitle reports whether a page's title has a term as typed or inflected.
func (j *job) isInTitle(l *list, page uint32) bool {
	for s, along := range l.sourcesAt(page) {
		if s.tier != derived {
			if j.places[2] = j.appendPlaces(j.places[2][:0], s, page, along, 1); len(inField(j.places[2], index.Title)) > 0 {
				return true
			}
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

// explain names the parts of a page's score.
func (j *job) explain(plan *Plan, clauses []bound, page uint32) map[string]float64 {
	parts := map[string]float64{}
	add := func(name string, score float32) {
		if score > 0 {
			parts[name] += float64(score)
		}
	}
	if len(clauses) == 0 {
		add("prior", j.prior[page])
	}
	names := [...]string{wordTerm: "word ", phraseTerm: "phrase ", prefixTerm: "prefix ", titleTerm: "title "}
	for _, c := range clauses {
		add(names[c.Kind]+c.Text, c.Weight*c.score(page))
	}
	for _, c := range j.bind(plan.Boosts) {
		if score := c.score(page); score > 0 {
			add(names[c.Kind]+c.Text, c.Weight*boostOf(score))
		}
	}
	bonus := j.closely(plan, major(clauses), page)
	add(proximityPart, bonus.proximity)
	add(coveragePart, bonus.coverage)
	add(feedbackPart, sum(j.bind(plan.Feedback), page))
	return parts
}
