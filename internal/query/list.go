package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// A list is the pages that match a term, each with its score and the way to its positions.
// It is small, because a busy site's lists must fit in the cache.
type list struct {
	// A short list has pages, and a long one a set.
	pages []uint32
	set   rankedSet
	// scores are fractions of fullScore, in the order of the pages.
	scores []uint16
	// from has, if there are several sources, a bit for each that has the page. Every eighth shares one.
	from    []uint8
	sources []source
}

const fullScore = math.MaxUint16

// A source is the postings of one word or phrase that a list draws on.
type source struct {
	index.Entry
	own  []byte // in place of the pack's postings
	tier tier
	// words is the length of a match, or wholeCompound.
	words uint16
	// marks has an entry for every markEvery postings, and then the end.
	marks []mark
}

const (
	wholeCompound = 0
	markEvery     = 8
)

// A mark is the page of a posting, and its offset among the source's.
type mark struct{ page, offset uint32 }

func (l *list) size() int {
	n := 4*cap(l.pages) + 12*len(l.set.before) + 2*len(l.scores) + len(l.from) + 80*cap(l.sources)
	for i := range l.sources {
		n += cap(l.sources[i].own) + 8*cap(l.sources[i].marks)
	}
	return n
}

func (l *list) len() int { return len(l.scores) }

func (l *list) hasPhrase() bool { return len(l.sources) > 0 && l.sources[0].own != nil }

func byLength(a, b *list) int { return cmp.Compare(a.len(), b.len()) }

func (l *list) appendPages(pages []uint32) []uint32 {
	return l.set.appendTo(append(slices.Grow(pages, l.len()), l.pages...))
}

// find returns a page's index in the list.
func (l *list) find(page uint32) (int, bool) {
	if l.set.pageSet != nil {
		return l.set.find(page)
	}
	return slices.BinarySearch(l.pages, page)
}

// score returns a page's score, from 0 to 1.
func (l *list) score(page uint32) float32 {
	if i, ok := l.find(page); ok {
		return float32(l.scores[i]) / fullScore
	}
	return 0
}

// decoded is a posting of a source.
type decoded struct {
	page  uint32
	count float32
}

// merge makes one list of the sources.
func (j *job) merge(sources []source, loose bool) *list {
	all, ends := j.decoded[:0], make([]int, len(sources))
	for i := range sources {
		j.check()
		all = j.decode(all, &sources[i])
		ends[i] = len(all)
	}
	j.decoded = all
	l, weights := &list{sources: slices.Clone(sources)}, tierWeights[loose]
	if len(all) == 0 {
		return l
	}
	n := len(all)
	if len(sources) > 1 || j.isLong(n) {
		j.set = append(j.set[:0], make(pageSet, (len(j.rows)+63)/64)...)
		for _, d := range all {
			j.set.add(d.page)
		}
		l.set, n = j.set.ranked()
	}
	l.scores = make([]uint16, n)
	if len(sources) == 1 {
		for i, d := range all {
			l.scores[i] = j.quantize(d.page, weights[sources[0].tier]*saturate(d.count))
		}
	} else {
		j.combine(l, ends, weights)
	}
	switch {
	case j.isLong(n):
		l.set.pageSet = slices.Clone(j.set)
	case len(sources) > 1:
		l.pages, l.set = j.set.appendTo(make([]uint32, 0, n)), rankedSet{}
	default:
		l.pages = make([]uint32, n)
		for i, d := range all {
			l.pages[i] = d.page
		}
	}
	return l
}

func (j *job) isLong(pages int) bool { return pages*64 > len(j.rows) }

func (j *job) quantize(page uint32, score float32) uint16 {
	return uint16(score*j.prior[page]*(fullScore-1)) + 1
}

func (j *job) postings(s *source, start, end int) []byte {
	if s.own != nil {
		return s.own[start:end]
	}
	return j.index.Postings().At(s.Offset+start, end-start)
}

// decode appends a source's postings to all, and marks them.
func (j *job) decode(all []decoded, s *source) []decoded {
	b := j.postings(s, 0, s.Size)
	s.marks = make([]mark, 0, min(s.Pages, s.Size)/markEvery+2)
	var page uint32
	var counts index.Counts
	for at, n := 0, 0; at < len(b); n++ {
		distance, positions := index.ReadPosting(b, at, &counts)
		if page += distance; n%markEvery == 0 {
			s.marks = append(s.marks, mark{page, uint32(at)})
		}
		count := float32(counts[index.Body]) * j.weights[index.Body][page]
		if !counts.BodyOnly() {
			for f, n := range counts {
				if n > 0 && index.Field(f) != index.Body {
					count += float32(float32(n) * j.weights[f][page])
				}
			}
		}
		all = append(all, decoded{page, count})
		at = index.SkipPositions(b, positions, counts.Positions())
	}
	s.marks = append(s.marks, mark{math.MaxUint32, uint32(len(b))})
	return all
}

// combine scores pages that may have several of the sources, whose decoded postings end at ends.
// Each tier adds, at its weight, what it raises the saturated count by.
func (j *job) combine(l *list, ends []int, weights [tierCount]float32) {
	l.from = make([]uint8, l.len())
	j.tiers = append(j.tiers[:0], make([][tierCount]float32, l.len())...)
	start := 0
	for s, end := range ends {
		tier, bit := l.sources[s].tier, uint8(1)<<(s%8)
		for _, d := range j.decoded[start:end] {
			i, _ := l.set.find(d.page)
			j.tiers[i][tier] += d.count
			l.from[i] |= bit
		}
		start = end
	}
	j.listed = l.set.appendTo(j.listed[:0])
	for i, page := range j.listed {
		counts := &j.tiers[i]
		a, b, c := saturate(counts[exact]), saturate(counts[exact]+counts[inflected]), saturate(counts[exact]+counts[inflected]+counts[derived])
		l.scores[i] = j.quantize(page, weights[exact]*a+weights[inflected]*(b-a)+weights[derived]*(c-b))
	}
}
