package query_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/query"
)

// families are the words of the random pages. A family has one English stem;
// its second word is an inflection of the first, and its third a derivation.
var families = [][]string{
	{"the"}, {"of"}, {"boat", "boats"}, {"hospital", "hospitals", "hospitality"}, {"tide", "tides"}, {"ramp"}, {"harbor", "harbors"},
	{"ferry"}, {"dock", "docks"}, {"buoy"}, {"anchor"}, {"gull"}, {"kelp"}, {"reef"}, {"zinc"},
}

func isStop(word string) bool { return word == "the" || word == "of" }

func randomWords(random *rand.Rand, n int) string {
	words := make([]string, n)
	for i := range words {
		skew := random.Float64()
		family := families[int(skew*skew*skew*float64(len(families)))]
		words[i] = family[random.IntN(len(family))]
	}
	return strings.Join(words, " ")
}

func randomPages(random *rand.Rand, n int) []packsearch.Page {
	pages := make([]packsearch.Page, n)
	for i := range pages {
		pages[i] = packsearch.Page{
			URL: fmt.Sprintf("https://example.gov/?%d", i), Language: []string{"en", "en", "en", "vi"}[random.IntN(4)],
			Title: randomWords(random, random.IntN(4)), Description: randomWords(random, random.IntN(2)*5),
			Content: randomWords(random, random.IntN([]int{4, 4, 20, 900}[random.IntN(4)])),
		}
	}
	return pages
}

// A reference scores pages the slow and obvious way.
type reference struct {
	pages   []packsearch.Page
	fields  [][3][]string
	average [3]float64
	scores  map[string][]float64
}

func newReference(pages []packsearch.Page) *reference {
	r := &reference{pages: pages, scores: map[string][]float64{}}
	var filled [3]float64
	for _, p := range pages {
		fields := [3][]string{strings.Fields(p.Title), strings.Fields(p.Description), strings.Fields(p.Content)}
		for f, words := range fields {
			r.average[f], filled[f] = r.average[f]+float64(len(words)), filled[f]+float64(min(len(words), 1))
		}
		r.fields = append(r.fields, fields)
	}
	for f := range filled {
		r.average[f] /= filled[f]
	}
	return r
}

// tier says how words at the start of a text match a typed term: 0 exactly, 1 or 2 by stem, -1 not.
func tier(term string, text []string, language string) int {
	if phrase, ok := strings.CutPrefix(term, `"`); ok {
		words := strings.Fields(strings.TrimSuffix(phrase, `"`))
		return map[bool]int{true: 0, false: -1}[len(text) >= len(words) && slices.Equal(text[:len(words)], words)]
	}
	if prefix, ok := strings.CutSuffix(term, "*"); term == text[0] || ok && strings.HasPrefix(text[0], prefix) {
		return 0
	}
	for _, family := range families {
		if a, b := slices.Index(family, term), slices.Index(family, text[0]); a >= 0 && b >= 0 && language == "en" {
			return max(a, b)
		}
	}
	return -1
}

// score is BM25F with k1 = 1.5 and b = 0.75, without the term's rarity.
func (r *reference) score(page int, term string) float64 {
	if r.scores[term] == nil {
		for page := range r.pages {
			r.scores[term] = append(r.scores[term], r.count(page, term))
		}
	}
	return r.scores[term][page]
}

func (r *reference) count(page int, term string) float64 {
	var counts [3]float64
	for f, words := range r.fields[page] {
		for i := range words {
			if t := tier(term, words[i:], r.pages[page].Language); t >= 0 {
				counts[t] += [...]float64{3, 1.5, 1}[f] / (0.25 + 0.75*float64(len(words))/r.average[f])
			}
		}
	}
	saturate := func(n float64) float64 { return n / (n + 1.5) }
	a, b, c := saturate(counts[0]), saturate(counts[0]+counts[1]), saturate(counts[0]+counts[1]+counts[2])
	return a + 0.85*(b-a) + 0.35*(c-b)
}

// rarity counts, for a phrase, the pages that have all of its words.
func (r *reference) rarity(term string) float64 {
	parts := []string{term}
	if term[0] == '"' {
		parts = strings.Fields(`"` + strings.ReplaceAll(strings.Trim(term, `"`), " ", `" "`) + `"`)
	}
	n := 0.0
	for page := range r.pages {
		if !slices.ContainsFunc(parts, func(part string) bool { return r.score(page, part) == 0 }) {
			n++
		}
	}
	return math.Log(1 + (float64(len(r.pages))-n+0.5)/(n+0.5))
}

// search returns each matching page's score for the terms alone.
func (r *reference) search(terms []string, without string) map[string]float64 {
	onlyStops := !slices.ContainsFunc(terms, func(term string) bool { return !isStop(term) })
	scores := map[string]float64{}
	for page, p := range r.pages {
		lacks := func(term string) bool {
			return r.score(page, term) == 0 && (onlyStops || !isStop(term) || p.Language != "en")
		}
		if !slices.ContainsFunc(terms, lacks) && r.score(page, without) == 0 {
			scores[p.URL] = 0
		}
	}
	for _, term := range terms {
		weight := r.rarity(term)
		if isStop(term) && !onlyStops {
			weight /= 4
		}
		for page, p := range r.pages {
			if _, ok := scores[p.URL]; ok {
				scores[p.URL] += weight * r.score(page, term)
			}
		}
	}
	return scores
}

func randomTerms(random *rand.Rand) (terms []string, without, typed string) {
	terms = strings.Fields(randomWords(random, 1+random.IntN(3)))
	slices.Sort(terms)
	switch terms = slices.Compact(terms); random.IntN(5) {
	case 0:
		terms[0] = `"` + randomWords(random, 2) + `"`
	case 1:
		terms[0] = terms[0][:1+random.IntN(2)] + "*"
	case 2:
		without = families[4+random.IntN(8)][0]
		return terms, without, strings.Join(terms, " ") + " -" + without
	}
	return terms, "absent", strings.Join(terms, " ")
}

func TestEqualsTheReference(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		pages := randomPages(random, 20+60*int(seed))
		site, slow := siteOf(t, 1, pages...), newReference(pages)
		for range 60 {
			terms, without, typed := randomTerms(random)
			want, got := slow.search(terms, without), map[string]float64{}
			for offset := 0; offset <= len(want); offset += 100 {
				answer := search(t, site, packsearch.Query{Text: typed, Offset: offset, Limit: 100, Verbatim: true, Explain: true})
				if answer.Relaxed != "" {
					break
				}
				require.Equal(t, len(want), answer.Total, typed)
				for _, result := range answer.Results {
					total := 0.0
					for part, score := range result.Explanation {
						if total += score; !strings.HasPrefix(part, "title") && part != "proximity" {
							got[result.URL] += score
						}
					}
					require.InDelta(t, result.Score, total, 1e-4, "the explanation of %q adds up", typed)
				}
			}
			require.InDeltaMapValues(t, want, got, 1e-3, typed)
		}
	}
}

// Few of many matches are scored. Small parts score them all, and must agree.
func TestSkippingMatchesChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 0))
	pages := randomPages(random, 2500)
	for i := range pages {
		pages[i].Content = pages[i].Content[:min(len(pages[i].Content), 200)]
		pages[i].Changed = time.Date(2020+random.IntN(3), 1, 1, 0, 0, 0, 0, time.UTC)
	}
	whole, split := siteOf(t, 1, pages...), siteOf(t, 25, pages...)
	for i := range 150 {
		_, _, typed := randomTerms(random)
		typed += [...]string{"", "", " boat-ramp", " gull kelp reef zinc buoy"}[i%4]
		q := packsearch.Query{Text: typed, Limit: 20, ByDate: i%7 == 0}
		require.Equal(t, search(t, split, q), search(t, whole, q), typed)
	}
}

func TestPartsAndPagingChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	pages := randomPages(random, 300)
	whole, split := siteOf(t, 1, pages...), siteOf(t, 3, pages...)
	for i := range 200 {
		_, _, typed := randomTerms(random)
		typed += [...]string{"", " harbr", " boat-ramp", " gull kelp reef zinc buoy"}[i%4]
		q := packsearch.Query{Text: typed, Limit: 40, ByDate: i%7 == 0}
		want := search(t, whole, q)
		require.Equal(t, want, search(t, split, q), typed)

		q.Offset, q.Limit = random.IntN(30), 1+random.IntN(10)
		require.Equal(t, want.Results[min(q.Offset, want.Total):min(q.Offset+q.Limit, want.Total)], search(t, split, q).Results, typed)

		prefix := typed[:1+random.IntN(len(typed))]
		one, err := whole.Suggest(t.Context(), prefix, query.Scope{})
		require.NoError(t, err)
		several, err := split.Suggest(t.Context(), prefix, query.Scope{})
		require.NoError(t, err)
		require.Equal(t, one, several, prefix)
	}
}
