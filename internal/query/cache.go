package query

import (
	"cmp"
	"math"
	"sync"

	"github.com/maypok86/otter/v2"
)

// A Cache keeps what was looked up in any number of packs within one budget: the
// forms of words, the places of phrases, the ceilings of scores, and filters. It holds no results.
type Cache struct {
	entries *otter.Cache[cacheKey, sized]
	budget  int64

	mu                     sync.Mutex
	openBytes, closedBytes int64 // of packs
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

// By default the budget follows the size of the open packs, within bounds that suit a small machine.
const (
	leastBudget    = 64 << 20
	mostBudget     = 160 << 20
	packsPerBudget = 16
)

// NewCache returns a cache with a budget in bytes, or zero for the default.
func NewCache(budget int64) *Cache {
	return &Cache{budget: budget, entries: otter.Must(&otter.Options[cacheKey, sized]{
		MaximumWeight: uint64(max(cmp.Or(budget, leastBudget), 1)),
		Weigher: func(key cacheKey, value sized) uint32 {
			return uint32(min(entryBytes+len(key.term.Text)+len(key.term.Also)+value.size(), math.MaxInt32))
		},
		Executor: func(upkeep func()) { upkeep() },
	})}
}

func (c *Cache) has(key cacheKey) bool {
	_, ok := c.entries.GetEntryQuietly(key)
	return ok
}

func cached[V sized](key cacheKey, build func() V) V {
	entries := key.pack.cache.entries
	if value, ok := entries.GetIfPresent(key); ok {
		return value.(V)
	}
	value := build()
	entries.Set(key, value)
	return value
}

// resize follows the bytes of the open packs. The caller holds the lock.
func (c *Cache) resize(change int) {
	if c.openBytes += int64(change); c.budget == 0 {
		c.entries.SetMaximum(uint64(min(max(c.openBytes/packsPerBudget, leastBudget), mostBudget)))
	}
}

func (c *Cache) opened(pack *Pack) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resize(pack.index.Size())
}

// forget drops the entries of a closed pack. Finding them takes a pass over the
// cache, so it waits until the closed packs are large enough to be worth one.
func (c *Cache) forget(pack *Pack) {
	const worthAPass = 8 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.resize(-pack.index.Size())
	pack.closed = true
	if c.closedBytes += int64(pack.index.Size()); c.closedBytes < worthAPass {
		return
	}
	c.closedBytes = 0
	for key := range c.entries.Keys() {
		if key.pack.closed {
			c.entries.Invalidate(key)
		}
	}
}
