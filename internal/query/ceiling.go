package query

import (
	"encoding/binary"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// A block is a few pages in a row. None of its matches scores more than its bound.
type block struct {
	first   uint32
	matches uint16
	bound   float32
}

const (
	blockPages    = 16
	blocksPerWord = 64 / blockPages
)

// ceilings hold a term's best score in each block, rounded up to a fraction of fullScore.
// They skip the words of its set that are empty. They are small enough to keep for every common term.
type ceilings [][blocksPerWord]uint8

const fullScore = 254

func (c ceilings) size() int { return blocksPerWord * cap(c) }

// blocksOf returns the blocks that have matches, in order.
func (j *job) blocksOf(clauses, boosts []bound, matches index.PageSet, count int) []block {
	j.bounds = append(j.bounds[:0], make([][blocksPerWord]float32, len(matches))...)
	for _, c := range clauses {
		// A list is read whole for its ceilings, which is not worth it for a small share of it.
		if key := j.ceilingsKey(c); c.plan == nil && (j.lenOf(c.list) <= 16*count || j.cache.has(key)) {
			j.addCeilings(c, cached(key, func() ceilings { return j.ceilingsOf(c) }))
		} else {
			j.addWeight(c)
		}
	}
	for _, c := range boosts {
		if len(c.sources) > 0 {
			j.addWeight(c)
		}
	}
	blocks, n := slices.Grow(j.blocks[:0], blocksPerWord*len(matches))[:blocksPerWord*len(matches)], 0
	for w, word := range matches {
		if word == 0 {
			continue
		}
		for b, bound := range j.bounds[w] {
			has := uint16(word >> (b * blockPages))
			blocks[n] = block{uint32(64*w + b*blockPages), has, bound * (1 + 1.0/4096)} // allows for rounding
			n += int(min(has, 1))
		}
	}
	j.blocks = blocks
	return blocks[:n]
}

// ceilingsKey names a clause by its sources, since many that are typed differently have the same.
func (j *job) ceilingsKey(c bound) cacheKey {
	key, name := cacheKey{pack: j.Pack, view: j.view, kind: "ceilings", term: c.Term}, make([]byte, 0, 64)
	for _, s := range c.sources {
		if s.own.Pages > 0 {
			return key
		}
		name = append(binary.LittleEndian.AppendUint32(name, uint32(s.Offset)), byte(s.tier))
	}
	key.term = Term{Kind: noTerm, Text: string(name), Loose: c.Loose}
	return key
}

func (j *job) addCeilings(c bound, all ceilings) {
	bounds, unit := j.bounds, c.Weight/fullScore
	for w, word := range j.setOf(c.list) {
		if word != 0 {
			b, of := &bounds[w], all[0]
			b[0], b[1], b[2], b[3] = b[0]+unit*float32(of[0]), b[1]+unit*float32(of[1]), b[2]+unit*float32(of[2]), b[3]+unit*float32(of[3])
			all = all[1:]
		}
	}
}

// addWeight raises the bounds as if each page that has a clause got all that it can give.
func (j *job) addWeight(c bound) {
	for w, word := range j.setOf(c.list) {
		for b := 0; word != 0; b, word = b+1, word>>blockPages {
			j.bounds[w][b] += c.Weight * float32(min(uint16(word), 1))
		}
	}
}

func (j *job) ceilingsOf(c bound) (all ceilings) {
	j.pages = j.setOf(c.list).AppendTo(j.pages[:0])
	word := ^uint32(0)
	for pages := range j.batches(j.pages) {
		for i, score := range j.scoresOf(c) {
			if pages[i]/64 != word {
				all, word = append(all, [blocksPerWord]uint8{}), pages[i]/64
			}
			ceiling := &all[len(all)-1][pages[i]%64/blockPages]
			*ceiling = max(*ceiling, uint8(score*fullScore)+1)
		}
	}
	return slices.Clone(all)
}
