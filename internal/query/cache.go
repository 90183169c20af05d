package query

import (
	"cmp"
	"math"

	"github.com/maypok86/otter/v2"
)

// A Cache keeps what was decoded from any number of packs within one budget. It holds no results.
type Cache struct {
	entries *otter.Cache[cacheKey, sized]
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

// NewCache returns a cache with a budget in bytes, 64 MiB if zero.
func NewCache(budget int64) *Cache {
	return &Cache{otter.Must(&otter.Options[cacheKey, sized]{
		MaximumWeight: uint64(cmp.Or(budget, 64<<20)),
		Weigher: func(key cacheKey, value sized) uint32 {
			return uint32(min(entryBytes+len(key.term.Text)+len(key.term.Also)+value.size(), math.MaxUint32))
		},
		Executor: func(upkeep func()) { upkeep() },
	})}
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

func (c *Cache) forget(pack *Pack) {
	for key := range c.entries.Keys() {
		if key.pack == pack {
			c.entries.Invalidate(key)
		}
	}
}
