package query

import (
	"cmp"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// A list is the pages that match a term, each with its score and the way to its positions.
type list struct {
	pages  []uint32
	scores []float32 // from 0 to 1
	set    rankedSet // of pages, if there are many

	// refs locate each page's posting: in the pack's postings or, past their end, in own.
	// A page with several has severalRefs and a place in more, which holds a count and then refs.
	refs, more []uint32
	own        []byte
	spans      []spanOf
}

const severalRefs = 1 << 31

// spanOf says how many words long the matches are in a range of refs, where that is not one.
type spanOf struct {
	start, end uint32
	words      uint16
}

// wholeCompound is the span of a match that reaches to the end of its compound.
const wholeCompound = 0

func (l *list) size() int {
	return 12*len(l.pages) + 12*len(l.set.before) + 4*cap(l.more) + cap(l.own) + 12*cap(l.spans)
}

// find returns a page's index in the list.
func (l *list) find(page uint32) (int, bool) {
	if l.set.pageSet != nil {
		return l.set.find(page)
	}
	return slices.BinarySearch(l.pages, page)
}

// seek returns the first index from i on whose page is not before page.
func (l *list) seek(i int, page uint32) int {
	pages, step := l.pages, 8
	for ; i+step < len(pages) && pages[i+step] < page; step *= 2 {
		i += step
	}
	for step /= 2; step >= 8; step /= 2 {
		if i+step < len(pages) && pages[i+step] < page {
			i += step
		}
	}
	for i < len(pages) && pages[i] < page {
		i++
	}
	return i
}

// score returns a page's score, or zero.
func (l *list) score(page uint32) float32 {
	if i, ok := l.find(page); ok {
		return l.scores[i]
	}
	return 0
}

// A source is the postings of one word or phrase that a list draws on.
type source struct {
	index.Entry
	own  []byte // in place of Entry
	tier tier
	span uint16
}

// decoded is a posting of a source.
type decoded struct {
	page, ref uint32
	count     float32
	tier      tier
}

// merge makes one list of the sources.
func (j *job) merge(sources []source, loose bool) *list {
	l := &list{}
	postings := j.index.Postings()
	all := j.decoded[:0]
	for _, s := range sources {
		j.check()
		b, base := s.own, postings.Len()+len(l.own)
		if l.own = append(l.own, s.own...); s.own == nil {
			b, base = postings.At(s.Offset, s.Size), s.Offset
		}
		if s.span != 1 {
			l.spans = append(l.spans, spanOf{uint32(base), uint32(base + len(b)), s.span})
		}
		all = j.decode(all, b, uint32(base), s.tier)
	}
	j.decoded = all
	weights := tierWeights[loose]
	// A set costs a bit and a half for each page of the pack, and a list twelve bytes for each of its own.
	isLong := len(all)*128 > len(j.rows)
	if len(sources) > 1 || isLong {
		set := newPageSet(len(j.rows))
		for _, d := range all {
			set.add(d.page)
		}
		var n int
		if l.set, n = set.ranked(); n < len(all) {
			j.combine(l, n, all, weights)
			all = nil
		} else if len(sources) > 1 {
			all = j.sorted(l, all)
		}
		if !isLong {
			l.set = rankedSet{}
		}
	}
	if len(all) > 0 {
		l.pages, l.scores, l.refs = make([]uint32, len(all)), make([]float32, len(all)), make([]uint32, len(all))
		for i, d := range all {
			l.pages[i], l.scores[i], l.refs[i] = d.page, weights[d.tier]*saturate(d.count)*j.prior[d.page], d.ref
		}
	}
	return l
}

func (j *job) decode(all []decoded, b []byte, base uint32, t tier) []decoded {
	var page uint32
	var counts index.Counts
	for at := 0; at < len(b); {
		distance, positions := index.ReadPosting(b, at, &counts)
		page += distance
		count := float32(counts[index.Body]) * j.bodyWeight[page]
		if counts[index.Body] == 0 {
			count = 0 // The weight is not a number on a site without bodies.
		}
		if !counts.BodyOnly() {
			for f, n := range counts {
				if n > 0 && index.Field(f) != index.Body {
					count += float32(n) * fieldWeight(index.Field(f), &j.rows[page], &j.site)
				}
			}
		}
		all = append(all, decoded{page, base + uint32(at), count, t})
		at = index.SkipPositions(b, positions, counts.Positions())
	}
	return all
}

// sorted orders postings of which no two have one page.
func (j *job) sorted(l *list, all []decoded) []decoded {
	j.decoded = slices.Grow(all, len(all))
	sorted := j.decoded[len(all) : 2*len(all)]
	for _, d := range all {
		i, _ := l.set.find(d.page)
		sorted[i] = d
	}
	return sorted
}

// combine fills a list of n pages, some of which have several postings.
func (j *job) combine(l *list, n int, all []decoded, weights [tierCount]float32) {
	l.pages, l.scores, l.refs = l.set.appendTo(make([]uint32, 0, n)), make([]float32, n), make([]uint32, n)
	j.tiers = append(j.tiers[:0], make([][tierCount]float32, n)...)
	for k := range all {
		d := &all[k]
		i, _ := l.set.find(d.page)
		d.page = uint32(i)
		j.tiers[i][d.tier] += d.count
		l.refs[i]++
	}
	more := 0
	for i, postings := range l.refs {
		var count, score, reached float32
		for t, weight := range weights {
			if j.tiers[i][t] > 0 {
				count += j.tiers[i][t]
				score, reached = score+weight*(saturate(count)-reached), saturate(count)
			}
		}
		if l.scores[i] = score * j.prior[l.pages[i]]; postings > 1 {
			l.refs[i] = severalRefs | uint32(more)
			more += 1 + int(postings)
		}
	}
	l.more = make([]uint32, more)
	for _, d := range all {
		if ref := l.refs[d.page]; ref&severalRefs == 0 {
			l.refs[d.page] = d.ref
		} else {
			several := l.more[ref&^severalRefs:]
			several[0]++
			several[several[0]] = d.ref
		}
	}
}

// A hit is where a page matches a term.
type hit struct {
	place  index.Place
	words  uint16
	clause uint16
}

// hitsAt replaces hits with those of the list's ith page, in order.
func (j *job) hitsAt(hits []hit, l *list, i, clause int) []hit {
	refs := l.refs[i : i+1]
	if ref := refs[0]; ref&severalRefs != 0 {
		several := l.more[ref&^severalRefs:]
		refs = several[1 : 1+several[0]]
	}
	hits = hits[:0]
	for _, ref := range refs {
		words := uint16(1)
		for _, span := range l.spans {
			if span.start <= ref && ref < span.end {
				words = span.words
			}
		}
		j.places = j.placesAt(j.places[:0], l, int(ref))
		// Merge from the back, in place.
		old := len(hits) - 1
		hits = slices.Grow(hits, len(j.places))[:len(hits)+len(j.places)]
		for next, k := len(j.places)-1, len(hits)-1; next >= 0; k-- {
			if old >= 0 && hits[old].place > j.places[next] {
				hits[k], old = hits[old], old-1
			} else {
				hits[k], next = hit{j.places[next], words, uint16(clause)}, next-1
			}
		}
	}
	return hits
}

// hitsOf is hitsAt for a page, which the list may lack.
func (j *job) hitsOf(hits []hit, l *list, page uint32, clause int) []hit {
	if i, ok := l.find(page); ok {
		return j.hitsAt(hits, l, i, clause)
	}
	return hits[:0]
}

func (j *job) placesAt(places []index.Place, l *list, ref int) []index.Place {
	postings := j.index.Postings()
	if ref < postings.Len() {
		return index.AppendPlacesAt(places, postings, ref)
	}
	var counts index.Counts
	_, at := index.ReadPosting(l.own, ref-postings.Len(), &counts)
	return index.AppendPlaces(places, l.own, at, &counts)
}

func byPages(a, b *list) int { return cmp.Compare(len(a.pages), len(b.pages)) }
