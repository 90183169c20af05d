package query

import (
	"cmp"
	"slices"

	"github.com/packsearch/packsearch/internal/index"
)

// A run is the places at which the page being described has one source of a clause.
type run struct {
	places []index.Place
	clause int
	words  uint16
	// These are the places in the field being searched for a passage, and those not yet passed.
	field, ahead []index.Place
}

// findRuns reads the places of a chosen page, given each clause's spots.
func (j *job) findRuns(spots [][]spotID, chosen int) {
	most := allPlaces
	if len(spots) == 1 {
		most = 2 * snippetWords // The first passage is as good as any.
	}
	places := j.places[0][:0]
	j.runs = j.runs[:0]
	for i := range spots {
		for s := range j.spotsFrom(spots[i][chosen]) {
			had := len(places)
			if places = s.appendPlaces(places, most, index.LastPlace); len(places) > had {
				j.runs = append(j.runs, run{places: places[had:], clause: i, words: s.words})
			}
		}
	}
	j.places[0] = places
}

// A hit is a match to highlight.
type hit struct {
	position uint32
	words    uint16
}

const allPositions = 1 << 27

// hitsIn returns the hits from one position of a field to another, in order.
func (j *job) hitsIn(f index.Field, first, last uint32) []hit {
	j.hits = j.hits[:0]
	for _, r := range j.runs {
		for _, place := range from(r.places, index.PlaceOf(f, first)) {
			if place > index.PlaceOf(f, last) {
				break
			}
			j.hits = append(j.hits, hit{place.Position(), r.words})
		}
	}
	slices.SortFunc(j.hits, func(a, b hit) int { return cmp.Compare(a.position, b.position) })
	return j.hits
}

// A passage is a stretch of positions, and the weight of the clauses that it has.
type passage struct {
	first, last uint32
	covered     float32
}

func (p passage) beats(other passage) bool {
	if p.covered != other.covered {
		return p.covered > other.covered
	}
	length, otherLength := p.last-p.first, other.last-other.first
	return length < otherLength || length == otherLength && p.first < other.first
}

const (
	passageReach = 16 // how far a passage goes to either side of its centre
	maxCentres   = 4  // clauses whose places are tried as the centre
)

// bestPassage finds the shortest passage of a field that has the most of the query.
// It looks around each place of the clause with the fewest, and further only if some are never near it.
func (j *job) bestPassage(f index.Field, clauses []bound) (best passage) {
	var counts [maxWords]int
	var buffer [8]int
	present, all := buffer[:0], float32(0)
	for i := range j.runs {
		r := &j.runs[i]
		if r.field = inField(r.places, f); len(r.field) > 0 && counts[r.clause] == 0 {
			present, all = append(present, r.clause), all+clauses[r.clause].Weight
		}
		counts[r.clause] += len(r.field)
	}
	slices.SortStableFunc(present, func(a, b int) int { return cmp.Compare(counts[a], counts[b]) })
	for _, clause := range present[:min(len(present), maxCentres)] {
		most := all - all/1024 // allows for rounding
		for _, centre := range j.runs {
			if centre.clause == clause && len(centre.field) > 0 {
				best = j.improve(best, centre, clauses, most)
			}
		}
		// Any other passage lacks this clause.
		if all -= clauses[clause].Weight; best.covered >= all {
			break
		}
	}
	return best
}

// improve tries a run's places as centres. Once a passage covers the most that one can, it tries only a few more.
func (j *job) improve(best passage, centre run, clauses []bound, most float32) passage {
	for i := range j.runs {
		j.runs[i].ahead = j.runs[i].field
	}
	inARow, tries := clauses[len(clauses)-1].Offset-clauses[0].Offset+int(centre.words), 8
	for _, place := range centre.field {
		p := j.around(place, clauses)
		if p.beats(best) {
			best = p
		}
		if best.covered >= most {
			if tries--; tries == 0 || len(j.runs) == 1 || p.covered >= most && int(p.last-p.first) <= inARow {
				break
			}
		}
	}
	return best
}

// around returns the passage from a centre to the nearest place of each clause that is within reach.
func (j *job) around(centre index.Place, clauses []bound) passage {
	p := passage{first: centre.Position(), last: centre.Position()}
	for i := 0; i < len(j.runs); {
		clause, least, nearest := j.runs[i].clause, index.Place(passageReach+1), hit{}
		for ; i < len(j.runs) && j.runs[i].clause == clause; i++ {
			r := &j.runs[i]
			r.ahead = from(r.ahead, centre-min(centre, passageReach))
			for k := 0; k < len(r.ahead) && r.ahead[k] < centre+least; k++ {
				if distance := max(r.ahead[k], centre) - min(r.ahead[k], centre); distance < least {
					least, nearest = distance, hit{r.ahead[k].Position(), max(r.words, 1)}
				}
			}
		}
		if least <= passageReach {
			p = passage{min(p.first, nearest.position), max(p.last, nearest.position+uint32(nearest.words)-1), p.covered + clauses[clause].Weight}
		}
	}
	return p
}
