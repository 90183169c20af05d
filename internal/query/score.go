package query

import (
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// scoresOf returns how well each chosen page matches a clause, from 0 to 1. They are valid until the next call.
func (j *job) scoresOf(c bound) []float32 {
	pages := j.chosen.Pages
	j.tiers = append(j.tiers[:0], make([][tierCount]float32, len(pages))...)
	j.scores = slices.Grow(j.scores[:0], len(pages))[:len(pages)]
	tiers, scores, factors := j.tiers, j.scores, j.factors
	if c.Kind == titleTerm {
		clear(scores)
		for s := range c.postings {
			for _, f := range j.among(&c.postings[s]) {
				scores[f.Index] = 1
			}
		}
		return scores
	}
	for s := range c.postings {
		p, tier := &c.postings[s], c.sources[s].tier
		for _, f := range j.among(p) {
			count := float32(float32(f.InBody) * factors[pages[f.Index]].body)
			if f.InBody == 0 {
				count = j.countOf(p, f.Rank, pages[f.Index])
			}
			tiers[f.Index][tier] += count
		}
	}
	// Each tier adds, at its weight, what it raises the saturated count by.
	weights := tierWeights(c.Loose)
	for i, page := range pages {
		counts := &tiers[i]
		near := counts[exact] + counts[inflected]
		a, b, c := saturate(counts[exact]), saturate(near), saturate(near+counts[derived])
		scores[i] = factors[page].prior * (weights[exact]*a + weights[inflected]*(b-a) + weights[derived]*(c-b))
	}
	return scores
}

func (j *job) among(p *index.Postings) []index.Found {
	j.found = p.Among(j.found, &j.chosen)
	return j.found
}

// countOf weighs a posting's count in each field.
func (j *job) countOf(p *index.Postings, rank, page uint32) (count float32) {
	var posting index.Posting
	p.Counts(&posting, rank)
	weights := &j.traits[page].weights
	for f, n := range posting.Counts {
		count += float32(float32(n) * weights[f])
	}
	return count
}

// sumsOf adds up what the clauses and the boosts give each chosen page. The sums are valid until the next call.
// Each product is converted, which stops the compiler from fusing it with the sum on some machines alone.
func (j *job) sumsOf(clauses, boosts []bound) []float32 {
	j.sums = append(j.sums[:0], make([]float32, len(j.chosen.Pages))...)
	sums := j.sums
	for _, c := range clauses {
		j.check()
		for i, score := range j.scoresOf(c) {
			sums[i] += float32(c.Weight * score)
		}
	}
	for _, c := range boosts {
		if len(c.sources) == 0 {
			continue
		}
		for i, score := range j.scoresOf(c) {
			if score > 0 { // Half of a boost is for matching at all.
				sums[i] += float32(c.Weight * (1 + score) / 2)
			}
		}
	}
	return sums
}

// sumsFor is sumsOf for some pages in any order.
func (j *job) sumsFor(pages []uint32, clauses, boosts []bound) []float32 {
	j.chooseAny(pages)
	chosen, sums := j.sumsOf(clauses, boosts), make([]float32, len(pages))
	for i, page := range pages {
		sums[i] = chosen[j.chosen.Index(page)]
	}
	return sums
}
