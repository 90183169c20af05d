package query

import (
	"math"
	"math/bits"

	"github.com/packsearch/packsearch/internal/index"
)

// top returns the best of the matches, of which there must be some, in order.
func (j *job) top(plan *Plan, clauses []bound, matches index.PageSet, count int) []Candidate {
	boosts, keep := j.bind(plan.Boosts), min(plan.Keep, count)
	switch {
	case plan.ByDate:
		newest := j.newest(matches, keep)
		j.podium.reset(keep)
		j.contend(plan, clauses, boosts, newest)
	case count <= 8*keep || len(clauses) == 0:
		j.pages = matches.AppendTo(j.pages[:0])
		j.podium.reset(keep)
		j.contend(plan, clauses, boosts, j.pages)
	default:
		// The most promising blocks set a floor, which few of the others can reach.
		blocks := j.blocksOf(clauses, boosts, matches, count)
		j.podium.reset(keep)
		for _, b := range blocks {
			j.podium.offer(contender{key: keyOf(b.bound, 0)})
		}
		promising := j.podium.worst().score()
		j.podium.reset(keep)
		j.contend(plan, clauses, boosts, j.pagesIn(blocks, promising, math.MaxFloat32))
		j.contend(plan, clauses, boosts, j.pagesIn(blocks, j.podium.worst().score(), promising))
	}
	j.podium.sort()
	best := make([]Candidate, keep)
	for i, c := range j.podium {
		if best[i] = (Candidate{Page: c.page, Rank: c.rank(), Score: c.score(), Date: c.date}); plan.URLs {
			best[i].URL = j.index.URL(c.page)
		}
	}
	return best
}

// contend scores pages and offers them to the podium.
func (j *job) contend(plan *Plan, clauses, boosts []bound, pages []uint32) {
	for pages := range j.batches(pages) {
		for i, score := range j.sumsOf(clauses, boosts) {
			c := contender{page: pages[i]}
			if len(clauses) == 0 {
				score = j.factors[c.page].prior
			}
			if plan.ByDate {
				c.date = j.dates[c.page]
			} else if score < j.podium.worst().score() {
				continue
			}
			c.key = keyOf(score, j.factors[c.page].rank)
			j.podium.offer(c)
		}
	}
}

// newest returns some number of the newest matches, and all that are as new as those.
func (j *job) newest(matches index.PageSet, n int) []uint32 {
	j.pages = matches.AppendTo(j.pages[:0])
	j.podium.reset(n)
	for _, page := range j.pages {
		j.podium.offer(contender{date: j.dates[page]})
	}
	kept := j.pages[:0]
	for _, page := range j.pages {
		if j.dates[page] >= j.podium.worst().date {
			kept = append(kept, page)
		}
	}
	return kept
}

// pagesIn returns the matches of the blocks whose bounds are from least up to but not including end.
func (j *job) pagesIn(blocks []block, least, end float32) []uint32 {
	pages := j.pages[:0]
	for _, b := range blocks {
		if least <= b.bound && b.bound < end {
			for matches := b.matches; matches != 0; matches &= matches - 1 {
				pages = append(pages, b.first+uint32(bits.TrailingZeros16(matches)))
			}
		}
	}
	j.pages = pages
	return pages
}
