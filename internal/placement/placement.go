// Package placement decides which servers hold which packs.
//
// [Next] is a pure function, and it is sticky. A copy leaves a server only when that server
// dies, drains or has outgrown its space, when a new server takes its share, when the pack
// has too many copies, or when a second copy is in the way of another pack's first.
package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/packsearch/packsearch/internal/cluster"
)

// A Server is one that is not dead.
type Server struct {
	*cluster.Report
	// Unreachable servers keep what they were given, but get no more, and their copies are not relied on.
	Unreachable bool
}

type planner struct {
	replicas int
	items    []*item // largest first
	bins     []*bin  // by ID
}

// Next returns the plan that follows last, which may be nil: last itself, if nothing need change.
// The files are the parts of the packs to serve.
func Next(files []cluster.File, servers []Server, last *cluster.Plan, replicas int) *cluster.Plan {
	p := newPlanner(files, servers, cmp.Or(last, &cluster.Plan{}), replicas)
	p.trim()
	for _, b := range p.bins {
		p.relieve(b)
	}
	for copies := 1; copies <= min(replicas, len(p.bins)); copies++ {
		p.place(copies)
	}
	p.welcome()
	next := p.plan()
	if last != nil && last.Replicas == replicas && slices.Equal(last.Shortfalls, next.Shortfalls) &&
		maps.EqualFunc(last.Servers, next.Servers, slices.Equal) {
		return last
	}
	return next
}

func newPlanner(files []cluster.File, servers []Server, last *cluster.Plan, replicas int) *planner {
	p, bySlot := &planner{replicas: replicas}, make(map[cluster.Slot]*item, len(files))
	for _, f := range files {
		bySlot[f.Slot] = &item{File: f}
		p.items = append(p.items, bySlot[f.Slot])
	}
	slices.SortFunc(p.items, func(a, b *item) int { return -smallestFirst(a, b) })
	for _, s := range servers {
		slots, known := last.Servers[s.ID]
		if s.Draining || s.Unreachable && !known {
			continue
		}
		b := newBin(s, bySlot, !known)
		for _, slot := range slots {
			if it := bySlot[slot]; it != nil && !it.isIn(b) {
				b.add(it)
			}
		}
		p.bins = append(p.bins, b)
	}
	slices.SortFunc(p.bins, func(a, b *bin) int { return cmp.Compare(a.ID, b.ID) })
	return p
}

// trim takes away the copies past the number wanted.
func (p *planner) trim() {
	for _, it := range p.items {
		for it.copies() > p.replicas {
			working := slices.DeleteFunc(slices.Clone(it.bins), it.failsOn)
			slices.MinFunc(working, func(a, b *bin) int {
				return cmp.Or(compareBools(it.isServedBy(a), it.isServedBy(b)), cmp.Compare(a.room(), b.room()))
			}).remove(it)
		}
	}
}

// relieve makes room for a swap on a server whose packs have grown, or whose space has shrunk.
func (p *planner) relieve(b *bin) {
	if b.room() >= 0 {
		return
	}
	items := slices.SortedFunc(slices.Values(b.items), smallestFirst)
	for i := len(items) - 1; i >= 0 && 2*items[i].Bytes > b.Space; i-- {
		if !p.shed(b, items[i]) && b.bytes <= b.Space {
			return // No other move would make room to swap this one.
		}
	}
	for _, it := range items {
		if b.room() < 0 && it.isIn(b) {
			p.shed(b, it)
		}
	}
}

// shed takes an item off a server if that leaves no site worse served than it must be.
func (p *planner) shed(b *bin, it *item) bool {
	to := p.choose(it, (*bin).fits)
	if to == nil && b.isStuckWith(it) && !it.isServedBeside(b) { // It can be swapped by moving it.
		to = p.choose(it, func(other *bin, it *item) bool { return !it.isHeldBy(other) && other.squeezes(it) })
	}
	if to != nil {
		to.add(it)
	} else if !it.isServedBeside(b) && (b.bytes <= b.Space || it.isHeldBy(b)) {
		return false
	}
	b.remove(it)
	return true
}

// place gives each item one more copy, if it has fewer than a number.
func (p *planner) place(copies int) {
	for _, it := range p.items {
		if it.copies() >= copies {
			continue
		}
		b := p.choose(it, (*bin).fits)
		if b == nil && it.copies() == 0 {
			if b = p.evictFor(it); b == nil {
				b = p.choose(it, (*bin).squeezes) // A site that cannot be updated is better than none.
			}
		}
		if b != nil {
			b.add(it)
		}
	}
}

// choose returns the best server that can take an item, or nil: one that has it already,
// or else the one with most room. Rooms that differ by less than the item go by traffic.
func (p *planner) choose(it *item, can func(*bin, *item) bool) (best *bin) {
	rank := func(a, b *bin) int {
		if order := cmp.Or(compareBools(it.isHeldBy(a), it.isHeldBy(b)), compareBools(!a.isFailing, !b.isFailing)); order != 0 {
			return order
		}
		more := a.room() - b.room()
		if max(more, -more) < it.Bytes && a.Traffic != b.Traffic {
			return cmp.Compare(b.Traffic, a.Traffic)
		}
		return cmp.Compare(more, 0)
	}
	for _, b := range p.bins {
		if b.mayTake(it) && can(b, it) && (best == nil || rank(b, best) > 0) {
			best = b
		}
	}
	return best
}

// evictFor makes room for an item's first copy by taking away second copies of others.
func (p *planner) evictFor(it *item) *bin {
	for _, b := range slices.SortedStableFunc(slices.Values(p.bins), func(a, b *bin) int { return cmp.Compare(b.room(), a.room()) }) {
		if !b.mayTake(it) {
			continue
		}
		var spare []*item
		var kept load
		for _, other := range b.items {
			if other.isServedBeside(b) {
				spare = append(spare, other)
			} else {
				kept = kept.with(other)
			}
		}
		if kept.with(it).need() > b.Space {
			continue
		}
		slices.SortFunc(spare, smallestFirst)
		for _, other := range spare {
			if more := kept.with(other); more.with(it).need() <= b.Space {
				kept = more
			} else {
				b.remove(other)
			}
		}
		return b
	}
	return nil
}

// welcome moves packs from the fuller servers to new ones, until those are as full as the average.
func (p *planner) welcome() {
	var joiners []*bin
	var bytes, space float64
	for _, b := range p.bins {
		if bytes, space = bytes+float64(b.bytes), space+float64(b.Space); b.isNew {
			joiners = append(joiners, b)
		}
	}
	if len(joiners) == 0 {
		return
	}
	const slack = 1.001 // for spaces that are nearly the same
	byFill := func(a, b *bin) int { return cmp.Compare(a.fill(0), b.fill(0)) }
	for _, heldOnly := range [...]bool{true, false} {
		for _, it := range p.items {
			var to *bin
			for _, b := range joiners {
				if b.mayTake(it) && b.fits(it) && (!heldOnly || it.isHeldBy(b)) && (to == nil || byFill(b, to) < 0) {
					to = b
				}
			}
			if to == nil || len(it.bins) == 0 {
				continue
			}
			from := slices.MaxFunc(it.bins, byFill)
			if from.fill(0) > bytes/space && to.fill(it.Bytes) <= slack*min(bytes/space, from.fill(-it.Bytes)) {
				from.remove(it)
				to.add(it)
			}
		}
	}
}

func (p *planner) plan() *cluster.Plan {
	plan := &cluster.Plan{Replicas: p.replicas, Servers: make(map[string][]cluster.Slot, len(p.bins))}
	short := func(it *item, cause string) {
		plan.Shortfalls = append(plan.Shortfalls, cluster.Shortfall{Slot: it.Slot, Cause: cause})
	}
	for _, b := range p.bins {
		slots := make([]cluster.Slot, len(b.items))
		for i, it := range b.items {
			if slots[i] = it.Slot; it.Bytes > b.Space-b.bytes {
				short(it, fmt.Sprintf("server %s has no room to swap in a new generation", b.ID))
			}
		}
		slices.SortFunc(slots, cluster.Slot.Compare)
		plan.Servers[b.ID] = slots
	}
	for _, it := range p.items {
		switch wanted := min(p.replicas, len(p.bins)); {
		case wanted == 0: // The plan says as much.
		case len(it.bins) == 0:
			short(it, "not placed: no server has room for it")
		case len(it.bins) < wanted:
			short(it, fmt.Sprintf("%d of %d copies placed: no other server has room for it", len(it.bins), wanted))
		}
	}
	slices.SortFunc(plan.Shortfalls, func(a, b cluster.Shortfall) int { return cmp.Or(a.Compare(b.Slot), cmp.Compare(a.Cause, b.Cause)) })
	return plan
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
