package index

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomPlaces are mostly few, near and in the body. Some are many enough to widen a record past one read.
func randomPlaces(random *rand.Rand, wide bool) (places []Place) {
	for f := range Heading {
		n := random.IntN(3)
		if f != Body && random.IntN(8) > 0 {
			n = 0
		} else if wide && random.IntN(20) == 0 {
			n = 5000
		}
		for position := uint32(0); n > 0; n-- {
			position += random.Uint32N(1 << []int{1, 4, 9, 15}[random.IntN(4)])
			places = append(places, PlaceOf(f, position))
		}
	}
	if random.IntN(50) == 0 {
		places = append(places, PlaceOf(Body, 1<<positionBits-1))
	}
	return places
}

func TestPostingsReadAsWritten(t *testing.T) {
	const all = 700
	random, r := rand.New(rand.NewPCG(3, 0)), &Reader{Totals: Totals{Pages: all}}
	some := func(oneIn int) (pages []uint32) {
		for page := range uint32(all) {
			if random.IntN(oneIn) == 0 || page == 300 {
				pages = append(pages, page)
			}
		}
		return pages
	}
	var writer PostingsWriter
	for round := range 64 {
		pages, written := some([]int{1, 3, 20, all}[round%4]), map[uint32][]Place{}
		for _, page := range pages {
			written[page] = randomPlaces(random, round%16 == 0)
			writer.Add(page, slices.Clone(written[page]))
		}
		var p Postings
		r.Written(&p, writer.Finish(all), &Arena{})
		require.Equal(t, pages, Union([]Postings{p}, all, &Arena{}).AppendTo(nil))

		var selection Selection
		selection.Select(some([]int{1, 5, 100}[round%3]), all)
		var having []uint32
		for _, f := range p.Among(nil, &selection) {
			page, posting := selection.Pages[f.Index], Posting{}
			want, limit := written[page], PlaceOf(Field(random.IntN(int(Heading))), random.Uint32N(300))
			p.Read(&posting, f.Rank)
			require.Equal(t, want, p.AppendPlaces(nil, &posting, len(want), LastPlace))
			require.True(t, f.InBody == 0 || int(f.InBody) == len(want) && want[0].Field() == Body)

			first := p.AppendPlaces(nil, &posting, len(want), limit)
			require.True(t, slices.Equal(want[:len(first)], first) && (len(first) == len(want) || first[len(first)-1] > limit))
			having = append(having, page)
		}
		require.Equal(t, slices.DeleteFunc(selection.Pages, func(page uint32) bool { return !slices.Contains(pages, page) }), having)
	}
}
