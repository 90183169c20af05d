package query

import (
	"iter"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// A source is a word or a phrase that a term draws on.
type source struct {
	index.Entry
	own  index.Written // in place of the pack's postings
	tier tier
	// words is the length of a match, or wholeCompound.
	words uint16
}

const wholeCompound = 0

// sources are all those of a term.
type sources []source

func (all sources) size() int {
	n := 64 * cap(all)
	for i := range all {
		n += cap(all[i].own.Bytes)
	}
	return n
}

// A list is the pages that match a term. It reads them where they lie, and lasts for one query.
type list struct {
	term     Term
	sources  sources
	postings []index.Postings // by source
	view     *view
	plan     *Plan // if the list is good for this plan alone
	// These are found when they are first needed.
	set   index.PageSet
	pages int
}

// open makes a term's list of its sources.
func (j *job) open(term Term, from sources) *list {
	if j.opened == len(j.lists) {
		j.lists = append(j.lists, &list{})
	}
	l := j.lists[j.opened]
	j.opened++
	*l = list{term: term, sources: from, postings: append(l.postings[:0], make([]index.Postings, len(from))...), view: j.view}
	for i, s := range from {
		if s.own.Pages > 0 {
			j.index.Written(&l.postings[i], s.own, &j.arena)
		} else {
			j.index.Postings(&l.postings[i], s.Entry, &j.arena)
		}
	}
	return l
}

// held returns the list that the query has opened for a term, or nil. The plan may be nil.
func (j *job) held(term Term, plan *Plan) *list {
	for _, l := range j.lists[:j.opened] {
		if l.term == term && l.view == j.view && (l.plan == nil || l.plan == plan) {
			return l
		}
	}
	return nil
}

// setOf returns a list's pages, which the caller must not change.
func (j *job) setOf(l *list) index.PageSet {
	if l.set == nil {
		l.set = index.Union(l.postings, j.index.Totals.Pages, &j.arena)
	}
	return l.set
}

// lenOf counts a list's pages.
func (j *job) lenOf(l *list) int {
	if len(l.sources) == 1 {
		return l.sources[0].Pages + l.sources[0].own.Pages
	}
	if l.pages == 0 && len(l.sources) > 0 {
		l.pages = j.setOf(l).Len()
	}
	return l.pages
}

func (j *job) newSet() index.PageSet { return j.arena.Set(j.index.Totals.Pages) }

// common returns a new set of the pages that are in all the lists.
func (j *job) common(lists []*list) index.PageSet {
	set := j.arena.Clone(j.every)
	for _, l := range lists {
		set.And(j.setOf(l))
	}
	return set
}

// choose makes pages, which are in order, those that scoresOf and locate are about.
func (j *job) choose(pages []uint32) { j.chosen.Select(pages, j.index.Totals.Pages) }

// batches chooses and yields a few of the pages at a time, so that their working memory stays small.
func (j *job) batches(pages []uint32) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		for batch := range slices.Chunk(pages, 1024) {
			j.check()
			if j.choose(batch); !yield(batch) {
				return
			}
		}
	}
}

// chooseAny is choose for pages in any order.
func (j *job) chooseAny(pages []uint32) {
	j.pages = append(j.pages[:0], pages...)
	slices.Sort(j.pages)
	j.choose(j.pages)
}
