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

// bind finds the clauses' lists, but for those that are Late.
func (j *job) bind(clauses []Clause) []bound {
	all := make([]bound, len(clauses))
	for i := range clauses {
		if all[i].Clause = &clauses[i]; !clauses[i].Late {
			all[i].list = j.list(clauses[i].Term)
		}
	}
	return all
}

// bindLate finds the lists of the Late clauses, the rarest first, each among the pages that the others leave.
func (j *job) bindLate(plan *Plan, clauses []bound) {
	for {
		var next *bound
		var required []*list
		for i := range clauses {
			if c := &clauses[i]; c.list == nil && (next == nil || c.Pages < next.Pages) {
				next = c
			} else if c.list != nil && j.inEveryLanguage(c.Counts) {
				required = append(required, c.list)
			}
		}
		switch {
		case next == nil:
			return
		case required == nil:
			next.list = j.list(next.Term)
		default:
			j.pages = j.common(j.pages, required)
			next.list = j.listWithin(plan, next.Term, j.pages)
		}
	}
}

func (j *job) inEveryLanguage(set text.Languages) bool { return j.index.Totals.Languages&^set == 0 }

// match scores every matching page, and replies with the best.
func (j *job) match(plan *Plan, reply *Reply) {
	clauses := j.bind(plan.Clauses)
	j.bindLate(plan, clauses)
	// Scores are added in an order that is the same in every part, since it decides their rounding.
	// For the same reason each product is converted, which stops the compiler from fusing it with the sum.
	rarestFirst := slices.Clone(clauses)
	slices.SortStableFunc(rarestFirst, func(a, b bound) int { return cmp.Compare(a.Pages, b.Pages) })
	if len(clauses) == 0 {
		j.everyPage()
	} else if required := j.required(plan, rarestFirst); required != nil {
		j.intersect(required, rarestFirst)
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
		j.listed = boost.appendPages(j.listed[:0])
		for i, page := range j.listed {
			if k, ok := slices.BinarySearch(j.pages, page); ok {
				j.scores[k] += boost.Weight * boostOf(float32(boost.scores[i])/fullScore)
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

// required returns the lists that every match must be in, if pages need all of the clauses that count.
func (j *job) required(plan *Plan, clauses []bound) (lists []*list) {
	languages := j.index.Totals.Languages
	for l := range text.Language(text.LanguageCount) {
		if languages.Has(l) && plan.counting(l) != int(plan.Need[l]) {
			return nil
		}
	}
	for _, c := range clauses {
		if j.inEveryLanguage(c.Counts) {
			lists = append(lists, c.list)
		}
	}
	return lists
}

// common replaces pages with those that are in all the lists, which it sorts.
func (j *job) common(pages []uint32, lists []*list) []uint32 {
	slices.SortFunc(lists, byLength)
	if !slices.ContainsFunc(lists, func(l *list) bool { return l.set.pageSet == nil }) {
		j.set = append(j.set[:0], lists[0].set.pageSet...)
		for _, l := range lists[1:] {
			for i, word := range l.set.pageSet {
				j.set[i] &= word
			}
		}
		return j.set.appendTo(pages[:0])
	}
	pages = lists[0].appendPages(pages[:0])
	for _, l := range lists[1:] {
		kept := 0
		for _, page := range pages {
			pages[kept] = page
			if _, found := l.find(page); found {
				kept++
			}
		}
		pages = pages[:kept]
	}
	return pages
}

// intersect scores the pages that are in the required lists, and drops those
// that lack a clause which counts in their own language alone.
func (j *job) intersect(required []*list, clauses []bound) {
	j.pages = j.common(j.pages, required)
	j.scores = append(j.scores[:0], make([]float32, len(j.pages))...)
	for _, c := range clauses {
		j.check()
		pages, scores, weight, set := j.pages, j.scores, c.Weight/fullScore, c.set
		isRequired := slices.Contains(required, c.list)
		switch {
		case isRequired && c.len() == len(pages):
			for i, score := range c.scores {
				scores[i] += float32(weight * float32(score))
			}
		case set.pageSet != nil:
			for i, page := range pages {
				if at, found := set.find(page); found {
					scores[i] += float32(weight * float32(c.scores[at]))
				}
			}
		default:
			for i, k := 0, 0; i < len(pages) && k < len(c.pages); k++ {
				for i < len(pages)-1 && pages[i] < c.pages[k] {
					i++
				}
				if pages[i] == c.pages[k] {
					scores[i] += float32(weight * float32(c.scores[k]))
				}
			}
		}
		if !isRequired && c.Counts&j.index.Totals.Languages != 0 {
			j.keep(func(page uint32) bool { return !c.Counts.Has(j.languages[page]) || c.score(page) > 0 })
		}
	}
}

// unite adds up every clause, and keeps the pages that match enough of them.
func (j *job) unite(plan *Plan, clauses []bound) {
	if len(j.sums) < len(j.rows) {
		j.sums, j.matched = make([]float32, len(j.rows)), make([]uint8, len(j.rows))
	}
	sums, matched := j.sums[:len(j.rows)], j.matched[:len(j.rows)]
	for _, c := range clauses {
		j.check()
		weight, counts, scores := c.Weight/fullScore, c.Counts, c.scores
		j.listed = c.appendPages(j.listed[:0])
		for i, page := range j.listed {
			sums[page] += float32(weight * float32(scores[i]))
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
