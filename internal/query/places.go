package query

import (
	"iter"
	"math"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

const allPlaces = math.MaxInt32

// A spot is the posting of one source on a chosen page.
type spot struct {
	index.Posting
	*source
	postings *index.Postings
	next     spotID // of the same list and page
}

// A spotID is a place in j.spots, or zero for none.
type spotID int32

func (j *job) forgetSpots() { j.spots, j.firstSpots = append(j.spots[:0], spot{}), j.firstSpots[:0] }

// locate returns the first spot of a list on each chosen page.
func (j *job) locate(l *list) []spotID {
	had, pages := len(j.spots), len(j.chosen.Pages)
	j.firstSpots = append(j.firstSpots, make([]spotID, pages)...)
	first := j.firstSpots[len(j.firstSpots)-pages:]
	for s := len(l.sources) - 1; s >= 0; s-- {
		p := &l.postings[s]
		for _, f := range j.among(p) {
			id := spotID(len(j.spots))
			j.spots, first[f.Index] = append(j.spots, spot{source: &l.sources[s], postings: p, next: first[f.Index]}), id
			p.Read(&j.spots[id].Posting, f.Rank)
		}
	}
	for i := had; i < len(j.spots); i++ {
		j.spots[i].postings.Warm(&j.spots[i].Posting)
	}
	return first
}

// locateAll locates each clause, and forgets other spots.
func (j *job) locateAll(clauses []bound) [][]spotID {
	j.forgetSpots()
	all := make([][]spotID, len(clauses))
	for i, c := range clauses {
		all[i] = j.locate(c.list)
	}
	return all
}

// spotsFrom yields a spot and those that follow it.
func (j *job) spotsFrom(id spotID) iter.Seq[*spot] {
	return func(yield func(*spot) bool) {
		for id != 0 && yield(&j.spots[id]) {
			id = j.spots[id].next
		}
	}
}

func (s *spot) appendPlaces(places []index.Place, most int, limit index.Place) []index.Place {
	return s.postings.AppendPlaces(places, &s.Posting, most, limit)
}

// placesOf replaces places with those at which a page matches a list, in order.
// It may leave out those beyond a limit, or beyond some number for each source.
func (j *job) placesOf(places []index.Place, first spotID, most int, limit index.Place) []index.Place {
	places = places[:0]
	for s := range j.spotsFrom(first) {
		if len(places) == 0 {
			places = s.appendPlaces(places, most, limit)
			continue
		}
		more := s.appendPlaces(j.places[2][:0], most, limit)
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
