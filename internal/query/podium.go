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

func keyOf(score float32, rank uint32) uint64 {
	return uint64(math.Float32bits(score))<<32 | uint64(^rank)
}

func (c *contender) score() float32 { return math.Float32frombits(uint32(c.key >> 32)) }
func (c *contender) rank() uint32   { return ^uint32(c.key) }

func (c *contender) isWorse(other *contender) bool {
	return c.date < other.date || c.date == other.date && c.key < other.key
}

// A podium keeps the best contenders, in a heap with the worst on top.
type podium []contender

// reset makes room for a number. Until that many are offered, the worst is one that loses to any.
func (p *podium) reset(places int) {
	*p = slices.Grow((*p)[:0], places)[:places]
	for i := range *p {
		(*p)[i] = contender{date: math.MinInt64}
	}
}

func (p podium) worst() *contender { return &p[0] }

func (p podium) offer(c contender) {
	if p[0].isWorse(&c) {
		p.replaceWorst(c)
	}
}

func (p podium) replaceWorst(c contender) {
	i := 0
	for child := 1; child < len(p); child = 2*i + 1 {
		if child+1 < len(p) && p[child+1].isWorse(&p[child]) {
			child++
		}
		if !p[child].isWorse(&c) {
			break
		}
		p[i], i = p[child], child
	}
	p[i] = c
}

// sort orders the contenders from the best, and ends the heap.
func (p podium) sort() {
	for last := len(p) - 1; last > 0; last-- {
		worst := p[0]
		p[:last].replaceWorst(p[last])
		p[last] = worst
	}
}
