package query

import (
	"iter"
	"math"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

const allPlaces = math.MaxInt32

// sourcesAt yields the sources that may have a page, and how far along the list it is, from 0 to 1.
func (l *list) sourcesAt(page uint32) iter.Seq2[*source, float32] {
	return func(yield func(*source, float32) bool) {
		i, ok := l.find(page)
		if !ok {
			return
		}
		from := uint8(1)
		if l.from != nil {
			from = l.from[i]
		}
		for s := range l.sources {
			if from>>(s%8)&1 != 0 && !yield(&l.sources[s], (float32(i)+0.5)/float32(l.len())) {
				return
			}
		}
	}
}

// markBefore returns the last mark that is not after a page, or else the first. It searches
// outward from where the page should be, which touches less memory than from the ends.
func (s *source) markBefore(page uint32, along float32) int {
	end := len(s.marks) - 1
	low := min(int(along*float32(s.Pages))/markEvery, end-1)
	high := low + 1
	for step := 2; low > 0 && s.marks[low].page > page; step *= 2 {
		low, high = max(low-step, 0), low
	}
	for step := 2; s.marks[high].page <= page; step *= 2 {
		low, high = high, min(high+step, end)
	}
	for n := high - low; n > 1; n -= n / 2 { // a binary search with no branch to mispredict
		low += n / 2 &^ int((int64(page)-int64(s.marks[low+n/2].page))>>63)
	}
	return low
}

// appendPlaces appends the first places, at most some number, at which a page has a source.
func (j *job) appendPlaces(places []index.Place, s *source, page uint32, along float32, most int) []index.Place {
	first := s.markBefore(page, along)
	at := s.marks[first]
	if at.page > page {
		return places
	}
	return index.AppendPlaces(places, j.postings(s, int(at.offset), int(s.marks[first+1].offset)), page-at.page, most)
}

// placesOf replaces places with those at which a page matches a list, in order.
func (j *job) placesOf(places []index.Place, l *list, page uint32, most int) []index.Place {
	places = places[:0]
	for s, along := range l.sourcesAt(page) {
		if len(places) == 0 {
			places = j.appendPlaces(places, s, page, along, most)
			continue
		}
		more := j.appendPlaces(j.places[2][:0], s, page, along, most)
		j.places[2] = more
		// Merge from the back, in place.
		old := len(places) - 1
		places = slices.Grow(places, len(more))[:len(places)+len(more)]
		for next := len(more) - 1; next >= 0; next-- {
			for ; old >= 0 && places[old] > more[next]; old-- {
				places[old+next+1] = places[old]
			}
			places[old+next+1] = more[next]
		}
	}
	return places
}

// from drops the places before one. It is quick when there are few to drop.
func from(places []index.Place, first index.Place) []index.Place {
	for len(places) > 16 && places[16] < first {
		places = places[16:]
	}
	for len(places) > 0 && places[0] < first {
		places = places[1:]
	}
	return places
}

func inField(places []index.Place, f index.Field) []index.Place {
	if places = from(places, index.PlaceOf(f, 0)); f == index.Body {
		return places
	}
	return places[:len(places)-len(from(places, index.PlaceOf(f+1, 0)))]
}
