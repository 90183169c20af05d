package query

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
)

// A Cache keeps what was decoded from any number of packs within one budget. It holds no results.
type Cache struct {
	// The long lists of words fill any budget, and are the cheapest for their
	// size to make again, so they may not push out the rest.
	long, rest  *otter.Cache[cacheKey, sized]
	closedBytes atomic.Int64
}

// sized is a cached value. It must not point into a pack's mapped file.
type sized interface{ size() int }

type cacheKey struct {
	pack *Pack
	view *view // nil unless the value depends on the site's totals
	kind string
	term Term
}

// entryBytes is the memory of an entry beside its value and its key's text.
const entryBytes = 400

// NewCache returns a cache with a budget in bytes, 80 MiB if zero.
func NewCache(budget int64) *Cache {
	share := func(quarters int64) *otter.Cache[cacheKey, sized] {
		return otter.Must(&otter.Options[cacheKey, sized]{
			MaximumWeight: uint64(max(cmp.Or(budget, 80<<20)/4*quarters, 1)),
			Weigher: func(key cacheKey, value sized) uint32 {
				return uint32(min(entryBytes+len(key.term.Text)+len(key.term.Also)+value.size(), math.MaxInt32))
			},
			Executor: func(upkeep func()) { upkeep() },
		})
	}
	return &Cache{long: share(3), rest: share(1)}
}

func (c *Cache) get(key cacheKey) (sized, bool) {
	if value, ok := c.long.GetIfPresent(key); ok {
		return value, true
	}
	return c.rest.GetIfPresent(key)
}

func cached[V sized](key cacheKey, build func() V) V {
	c := key.pack.cache
	if value, ok := c.get(key); ok {
		return value.(V)
	}
	value := build()
	if l, ok := sized(value).(*list); ok && !l.hasPhrase() && l.size() > 2<<10 || value.size() > 1<<20 {
		c.long.Set(key, value)
	} else {
		c.rest.Set(key, value)
	}
	return value
}

// forget drops the entries of a closed pack. Finding them takes a pass over the
// cache, so it waits until the closed packs are large enough to be worth one.
func (c *Cache) forget(pack *Pack) {
	const worthAPass = 8 << 20
	if pack.closed.Store(true); c.closedBytes.Add(int64(pack.index.Size())) < worthAPass {
		return
	}
	c.closedBytes.Store(0)
	for _, entries := range [...]*otter.Cache[cacheKey, sized]{c.long, c.rest} {
		for key := range entries.Keys() {
			if key.pack.closed.Load() {
				entries.Invalidate(key)
			}
		}
	}
}
