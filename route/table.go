package route

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
)

// A table is what queries see. It is replaced whole.
type table struct {
	contents *cluster.Contents
	routes   cluster.Routes
	// packs has the generations of each series whose every part has a holder, newest first.
	packs    map[store.ID][]*generation
	byPrefix map[string]*generation
	// replaced is closed when there is a newer table.
	replaced chan struct{}
}

// A generation is a pack and its holders.
type generation struct {
	cluster.File // any of its parts
	// holders are by part.
	holders [][]*peer
	// site coordinates a split pack's parts. It is made when first needed, and shared with later tables.
	site *atomic.Pointer[query.Site]
}

// rebuild makes a table of the contents and the servers' reports. The mutex must be held.
func (r *Router) rebuild() {
	old := r.table.Load()
	t := &table{contents: r.contents, packs: map[store.ID][]*generation{}, byPrefix: map[string]*generation{}, replaced: make(chan struct{})}
	for _, p := range r.peers {
		if !p.dead {
			for _, f := range p.report.Load().Holds {
				t.add(f, p, old)
			}
		}
	}
	for _, g := range t.byPrefix {
		if g.copies(func(*peer) bool { return true }) > 0 {
			t.packs[g.ID()] = append(t.packs[g.ID()], g)
		}
	}
	for _, generations := range t.packs {
		slices.SortFunc(generations, func(a, b *generation) int { return cmp.Compare(b.Pack, a.Pack) })
	}
	if t.contents != nil {
		t.routes = t.contents.Routes(old.routes, func(old, next store.ID) bool { return t.packs[old] != nil && t.packs[next] == nil })
	}
	r.table.Store(t)
	close(old.replaced)
	r.planning.Wake()
}

func (t *table) add(f cluster.File, p *peer, old *table) {
	const maxParts = 1 << 16
	if f.Part < 0 || f.Part >= f.Parts || f.Parts > maxParts {
		return
	}
	g := t.byPrefix[f.Pack]
	if g == nil {
		g = &generation{File: f, holders: make([][]*peer, f.Parts), site: new(atomic.Pointer[query.Site])}
		if before := old.byPrefix[f.Pack]; before != nil {
			g.site = before.site
		}
		t.byPrefix[f.Pack] = g
	}
	if f.Parts == g.Parts {
		g.holders[f.Part] = append(g.holders[f.Part], p)
	}
}

// copies returns the fewest holders that count of any part.
func (g *generation) copies(counts func(*peer) bool) int {
	fewest := len(g.holders[0])
	for _, holders := range g.holders {
		n := 0
		for _, p := range holders {
			if counts(p) {
				n++
			}
		}
		fewest = min(fewest, n)
	}
	return fewest
}

func (p *peer) isUp() bool { return !p.down.Load() }

// current returns the generation to answer from: the newest whose holders are up, or else the newest, or nil.
func (t *table) current(id store.ID) *generation {
	generations := t.packs[id]
	if len(generations) == 0 {
		return nil
	}
	for _, g := range generations {
		if len(generations) == 1 || g.copies((*peer).isUp) > 0 {
			return g
		}
	}
	return generations[0]
}

// A choice is a server to try, with its state when the query began.
type choice struct {
	*peer
	// age is the number of newer generations.
	age  int
	rank [4]int64
}

// choices orders the holders of a part: up, then with the newest generation, then not slow, then least busy.
func choices(part int, generations ...*generation) (list []choice) {
	number := func(set bool) int64 {
		if set {
			return 1
		}
		return 0
	}
	for age, g := range generations {
		for _, p := range g.holders[part] {
			if !slices.ContainsFunc(list, func(c choice) bool { return c.peer == p }) {
				busy := p.inFlight.Load()<<16 | rand.Int64N(1<<16)
				list = append(list, choice{p, age, [...]int64{number(p.down.Load()), int64(age), number(p.slow.Load()), busy}})
			}
		}
	}
	slices.SortFunc(list, func(a, b choice) int { return slices.Compare(a.rank[:], b.rank[:]) })
	return list
}
