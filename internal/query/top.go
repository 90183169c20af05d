package query

import (
	"math"
	"slices"
)

// A contender is a match, with its order as two numbers: the greater is the better.
type contender struct {
	date int64
	key  uint64 // the score's bits, and then the URL's rank reversed
	page uint32
}

func (c *contender) isWorse(other *contender) bool {
	return c.date < other.date || c.date == other.date && c.key < other.key
}

func (c *contender) score() float32 { return math.Float32frombits(uint32(c.key >> 32)) }

// top returns the best matches in order. It keeps them in a heap with the worst on top.
func (j *job) top(plan *Plan) []Candidate {
	contend := func(i int) contender {
		page := j.pages[i]
		c := contender{key: uint64(math.Float32bits(j.scores[i]))<<32 | uint64(^j.ranks[page]), page: page}
		if plan.ByDate {
			c.date = j.rows[page].Date()
		}
		return c
	}
	keep := min(plan.Keep, len(j.pages))
	heap := slices.Grow(j.heap[:0], keep)[:keep]
	for i := keep - 1; i >= 0; i-- {
		sink(heap, i, contend(i))
	}
	var floor float32
	for i, score := range j.scores[keep:] {
		if score < floor {
			continue
		}
		if c := contend(keep + i); heap[0].isWorse(&c) {
			sink(heap, 0, c)
		}
		if !plan.ByDate {
			floor = heap[0].score()
		}
	}
	j.heap = heap
	best := make([]Candidate, keep)
	for last := keep - 1; last >= 0; last-- {
		c := heap[0]
		best[last] = Candidate{Page: c.page, Rank: j.ranks[c.page], Score: c.score(), Date: c.date}
		if plan.URLs {
			best[last].URL = j.index.URL(c.page)
		}
		sink(heap[:max(last, 1)], 0, heap[last])
	}
	return best
}

// sink puts c in the heap at i, or below.
func sink(heap []contender, i int, c contender) {
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].isWorse(&heap[child]) {
			child++
		}
		if !heap[child].isWorse(&c) {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = c
}
