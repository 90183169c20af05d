package query

import (
	"cmp"
	"slices"

	"github.com/packsearch/packsearch/internal/text"
)

// A bound clause has its list in one pack.
type bound struct {
	*Clause
	*list
}

func (j *job) bind(clauses []Clause) []bound {
	all := make([]bound, len(clauses))
	for i := range clauses {
		all[i] = bound{&clauses[i], j.list(clauses[i].Term)}
	}
	return all
}

// match scores every matching page, and replies with the best.
func (j *job) match(plan *Plan, reply *Reply) {
	clauses := j.bind(plan.Clauses)
	// Scores are added in an order that is the same in every part, since it decides their rounding.
	rarestFirst := slices.Clone(clauses)
	slices.SortStableFunc(rarestFirst, func(a, b bound) int { return cmp.Compare(a.Pages, b.Pages) })
	if len(clauses) == 0 {
		j.everyPage()
	} else if seed := j.seed(plan, rarestFirst); seed != nil {
		j.intersect(seed, rarestFirst)
	} else {
		j.unite(plan, rarestFirst)
	}
	for _, term := range plan.Without {
		without := j.list(term)
		j.keep(func(page uint32) bool {
			_, found := without.find(page)
			return !found
		})
	}
	j.narrow(slices.DeleteFunc(slices.Clone(plan.Conditions), func(c Condition) bool { return c.Chosen }))
	reply.Exists, reply.Counts = len(j.pages) > 0, j.counts(plan)
	j.narrow(slices.DeleteFunc(slices.Clone(plan.Conditions), func(c Condition) bool { return !c.Chosen }))
	if reply.Matches = len(j.pages); reply.Matches == 0 || plan.Keep == 0 {
		return
	}
	for _, boost := range j.bind(plan.Boosts) {
		for i, page := range boost.pages {
			if k, ok := slices.BinarySearch(j.pages, page); ok {
				j.scores[k] += boost.Weight * boostOf(boost.scores[i])
			}
		}
	}
	reply.Best = j.top(plan)
	j.rerank(plan, clauses, reply.Best[:min(len(reply.Best), plan.Rerank)])
}

// boostOf gives half of a boost for matching at all.
func boostOf(score float32) float32 { return (1 + score) / 2 }

func (j *job) everyPage() {
	j.pages, j.scores = j.pages[:0], append(j.scores[:0], j.prior...)
	for page := range j.rows {
		j.pages = append(j.pages, uint32(page))
	}
}

// seed returns the rarest list that every match must be in, if pages need all of the clauses that count.
func (j *job) seed(plan *Plan, clauses []bound) *list {
	languages := j.index.Totals.Languages
	for l := range text.Language(text.LanguageCount) {
		if languages.Has(l) && plan.counting(l) != int(plan.Need[l]) {
			return nil
		}
	}
	for _, c := range clauses {
		if c.Counts&languages == languages {
			return c.list
		}
	}
	return nil
}

// intersect narrows the seed's pages by each clause.
func (j *job) intersect(seed *list, clauses []bound) {
	pages := append(j.pages[:0], seed.pages...)
	scores := append(j.scores[:0], make([]float32, len(pages))...)
	for _, c := range clauses {
		j.check()
		weight, kept, at := c.Weight, 0, 0
		if c.list == seed && len(pages) == len(seed.pages) {
			for i, score := range seed.scores {
				scores[i] += weight * score
			}
			continue
		}
		required := c.Counts&j.index.Totals.Languages == j.index.Totals.Languages
		for i, page := range pages {
			var found bool
			if c.set.pageSet != nil {
				at, found = c.set.find(page)
			} else {
				at = c.seek(at, page)
				found = at < len(c.pages) && c.pages[at] == page
			}
			if found {
				pages[kept], scores[kept] = page, scores[i]+weight*c.scores[at]
				kept++
			} else if !required && !c.Counts.Has(j.languages[page]) {
				pages[kept], scores[kept] = page, scores[i]
				kept++
			}
		}
		pages, scores = pages[:kept], scores[:kept]
	}
	j.pages, j.scores = pages, scores
}

// unite adds up every clause, and keeps the pages that match enough of them.
func (j *job) unite(plan *Plan, clauses []bound) {
	if len(j.sums) < len(j.rows) {
		j.sums, j.matched = make([]float32, len(j.rows)), make([]uint8, len(j.rows))
	}
	sums, matched := j.sums[:len(j.rows)], j.matched[:len(j.rows)]
	for _, c := range clauses {
		j.check()
		weight, counts := c.Weight, c.Counts
		for i, page := range c.pages {
			sums[page] += weight * c.scores[i]
			matched[page] += uint8(counts >> j.languages[page] & 1)
		}
	}
	pages, scores := slices.Grow(j.pages[:0], len(sums))[:len(sums)], slices.Grow(j.scores[:0], len(sums))[:len(sums)]
	kept := 0
	for page, n := range matched {
		if pages[kept], scores[kept] = uint32(page), sums[page]; n >= plan.Need[j.languages[page]%text.LanguageCount] {
			kept++
		}
	}
	clear(sums)
	clear(matched)
	j.pages, j.scores = pages[:kept], scores[:kept]
}

func (j *job) narrow(conditions []Condition) {
	if allowed := j.allowed(conditions, ""); allowed != nil {
		j.keep(allowed.has)
	}
}

func (j *job) keep(wanted func(page uint32) bool) {
	kept := 0
	for i, page := range j.pages {
		if j.pages[kept], j.scores[kept] = page, j.scores[i]; wanted(page) {
			kept++
		}
	}
	j.pages, j.scores = j.pages[:kept], j.scores[:kept]
}
