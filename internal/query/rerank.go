package query

import (
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// Names in an explanation, beside those of the terms.
const (
	proximityPart = "proximity"
	feedbackPart  = "feedback"
)

// rerank sets the bonus of the best candidates.
func (j *job) rerank(plan *Plan, clauses []bound, best []Candidate) {
	clauses, feedback := major(clauses), j.bind(plan.Feedback)
	for i := range best {
		j.check()
		best[i].Bonus = j.proximity(clauses, best[i].Page) + sum(feedback, best[i].Page)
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

// proximity rewards a page for having each two neighbours of the query near each other.
func (j *job) proximity(clauses []bound, page uint32) (bonus float32) {
	decoded := -1 // the clause whose hits are in j.hits[1]
	for i := 1; i < len(clauses); i++ {
		a, b := clauses[i-1], clauses[i]
		atA, hasA := a.find(page)
		atB, hasB := b.find(page)
		if !hasA || !hasB {
			continue
		}
		if j.hits[0], j.hits[1] = j.hits[1], j.hits[0]; decoded != i-1 {
			j.hits[0] = j.hitsAt(j.hits[0], a.list, atA, 0)
		}
		j.hits[1], decoded = j.hitsAt(j.hits[1], b.list, atB, 0), i
		near := nearness(j.hits[0], j.hits[1], b.Offset-a.Offset)
		bonus += proximityWeight * min(a.Weight, b.Weight) * near / (near + 1)
	}
	return bonus
}

// nearness counts the times that b follows a as it does in the query, and a part of each near miss.
func nearness(a, b []hit, gap int) (near float32) {
	const reach = 5
	at := 0
	for _, h := range a {
		want := int(h.place) + gap
		for at < len(b) && int(b[at].place) < want {
			at++
		}
		miss := reach + 1
		if at < len(b) {
			miss = int(b[at].place) - want
		}
		if at > 0 && b[at-1].place != h.place {
			miss = min(miss, want-int(b[at-1].place))
		}
		if miss <= reach {
			near += fieldWeights[min(h.place.Field(), index.Body)] / float32(1+miss)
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
		if i, ok := c.find(page); ok {
			add(names[c.Kind]+c.Text, c.Weight*boostOf(c.scores[i]))
		}
	}
	add(proximityPart, j.proximity(major(clauses), page))
	add(feedbackPart, sum(j.bind(plan.Feedback), page))
	return parts
}
