package query

import (
	"slices"

	"github.com/packsearch/packsearch/internal/index"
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
	for slices.ContainsFunc(clauses, func(c bound) bool { return c.list == nil }) {
		var next *bound
		var required []*list
		for i := range clauses {
			if c := &clauses[i]; c.list == nil && (next == nil || c.Pages < next.Pages) {
				next = c
			} else if c.list != nil && j.index.Totals.Languages&^c.Counts == 0 {
				required = append(required, c.list)
			}
		}
		next.list = j.listWithin(plan, next.Term, j.common(required))
	}
}

// match counts the pages that match a plan, and replies with the best.
func (j *job) match(plan *Plan, reply *Reply) {
	clauses := j.bind(plan.Clauses)
	j.bindLate(plan, clauses)
	matches := j.matching(plan, clauses)
	for _, term := range plan.Without {
		matches.AndNot(j.setOf(j.list(term)))
	}
	j.narrow(matches, plan.Conditions, func(c Condition) bool { return !c.Chosen })
	reply.Exists, reply.Counts = !matches.IsEmpty(), j.counts(plan, matches)
	j.narrow(matches, plan.Conditions, func(c Condition) bool { return c.Chosen })
	if reply.Matches = matches.Len(); reply.Matches == 0 || plan.Keep == 0 {
		return
	}
	reply.Best = j.top(plan, clauses, matches, reply.Matches)
	j.rerank(plan, clauses, reply.Best[:min(len(reply.Best), plan.Rerank)])
}

// matching returns the pages that have enough of the clauses that count in their own language.
func (j *job) matching(plan *Plan, clauses []bound) index.PageSet {
	if len(clauses) == 0 {
		return j.arena.Clone(j.every)
	}
	var matches index.PageSet
	for left := j.index.Totals.Languages; left != 0; {
		// Languages in which the same clauses count are matched together.
		first, alike, pages := left.First(), left, j.newSet()
		var counting []*list
		for _, c := range clauses {
			if c.Counts.Has(first) {
				alike, counting = alike&c.Counts, append(counting, c.list)
			} else {
				alike &^= c.Counts
			}
		}
		for ; alike != 0; alike &= alike - 1 {
			if l := alike.First(); plan.Need[l] == plan.Need[first] {
				pages.Or(j.languages[l])
				left &^= text.Languages(1) << l
			}
		}
		if pages = j.inSome(pages, int(plan.Need[first]), counting); matches != nil {
			pages.Or(matches)
		}
		matches = pages
	}
	return matches
}

// inSome returns those of a set's pages that are in at least some number of the lists. It may change the set.
func (j *job) inSome(pages index.PageSet, need int, lists []*list) index.PageSet {
	if need == len(lists) {
		for _, l := range lists {
			pages.And(j.setOf(l))
		}
		return pages
	}
	inAtLeast := append(make([]index.PageSet, 0, 8), pages)
	for range need {
		inAtLeast = append(inAtLeast, j.newSet())
	}
	for i, l := range lists {
		set := j.setOf(l)
		// A page that is too far behind can no longer have enough.
		for n := min(i+1, need); n >= max(need-(len(lists)-1-i), 1); n-- {
			more, fewer := inAtLeast[n][:len(set)], inAtLeast[n-1][:len(set)]
			for w, word := range set {
				more[w] |= fewer[w] & word
			}
		}
	}
	return inAtLeast[need]
}
