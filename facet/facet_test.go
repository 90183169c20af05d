package facet_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
)

// read takes lists of specs that are separated by spaces.
func read(t *testing.T, table, kinds, parents, attributes, weight string) (*facet.Builder, error) {
	schema, err := facet.ParseSchema(strings.Fields(kinds), strings.Fields(parents), strings.Fields(attributes), weight)
	if err != nil {
		return nil, err
	}
	return facet.Read(t.Context(), strings.NewReader(table), schema)
}

func TestTablesAndJSONLinesAgree(t *testing.T) {
	for _, table := range []string{
		"geo_city,geo_region,geo_country,zone,n\nLondon,,GB,,1\nLondon,England,GB,GMT,\"1,200\"\nLondon,,GB,,0\nLondon,Ontario,CA,\\N,3\n,,CA,,4\n,,,,9\n",
		"\ufeff" + `{"geo": {"city": "London", "country": "GB"}, "n": 1}
		{"geo": {"City": "London", "region": "England", "country": "GB"}, "zone": "GMT", "n": "1200", "other": [1]}

		{"geo.city": "London", "geo.country": "GB", "n": 0}
		{"geo": {"city": "London", "region": "Ontario", "country": "CA"}, "zone": null, "n": 3.0}
		{"geo": {"country": "CA"}, "n": 4}
		{"geo": null, "n": 9}`,
	} {
		b, err := read(t, table, "place=geo.city+geo.country", "place=geo.region place=geo.country", "place=zone:time", "n")
		require.NoError(t, err)
		answer, err := open(t, b).Facet(t.Context(), packsearch.FacetQuery{Kind: "place"})
		require.NoError(t, err)
		require.Equal(t, []packsearch.FacetValue{
			{ID: "England", Label: "England", Count: 1201, Parent: "GB", Within: []string{"GB"}},
			{ID: "GB", Label: "GB", Count: 1201},
			{ID: "London/GB", Label: "London", Count: 1201, Parent: "England", Within: []string{"England", "GB"}, Attributes: map[string]string{"time": "GMT"}},
			{ID: "CA", Label: "CA", Count: 7},
			{ID: "London/CA", Label: "London", Count: 3, Parent: "Ontario", Within: []string{"Ontario", "CA"}},
			{ID: "Ontario", Label: "Ontario", Count: 3, Parent: "CA", Within: []string{"CA"}},
		}, answer.Values)
	}
}

func TestTotalsAndAccents(t *testing.T) {
	b, err := read(t, "firm,n\nElf\u00e9,\"1,200\"\nElfe\u0301,3\nTotal,7\nGrand total:,\"1,210\"\n", "firm=firm", "", "", "n")
	require.NoError(t, err)
	answer, err := open(t, b).Facet(t.Context(), packsearch.FacetQuery{Kind: "firm"})
	require.NoError(t, err)
	require.Equal(t, []packsearch.FacetValue{{ID: "Elfé", Label: "Elfé", Count: 1203}, {ID: "Total", Label: "Total", Count: 7}}, answer.Values)
}

func TestAFilterTakesEitherEncodingOfAnAccent(t *testing.T) {
	b, err := read(t, "firm,year\nElf\u00e9,2024\nCafe\u0301,2024\nOther,2024\n", "firm=firm year=year", "", "", "")
	require.NoError(t, err)
	answer, err := open(t, b).Facet(t.Context(), packsearch.FacetQuery{Kind: "year", Filter: packsearch.Filter{"firm": {"Elfe\u0301", "Caf\u00e9"}}})
	require.NoError(t, err)
	require.Equal(t, []packsearch.FacetValue{{ID: "2024", Label: "2024", Count: 2}}, answer.Values)
}

func TestBadTables(t *testing.T) {
	var chain strings.Builder
	for i := range 40 {
		fmt.Fprintf(&chain, "%d,%d\n", i, i+1)
	}
	for _, c := range []struct{ table, kinds, parents, weight, message string }{
		{"a,b\n1,2\n", "x=c", "", "", `there is no column "c": the columns are "a", "b"`},
		{`{"a": {"b": 1}}`, "x=a.b", "", "n", `there is no column "n": the columns are "a.b"`},
		{"{\"a\": 1}\n{\"a\": 2, \"n\": 1}", "x=a", "", "n", `line 1: invalid input: n is ""`},
		{"{\"a\": 1}\n{\"a\": ", "x=a", "", "", "line 2: invalid input: it is not one JSON object"},
		{"{\"a\": 1} {\"a\": 2}", "x=a", "", "", "line 1: invalid input: it is not one JSON object"},
		{`{"a": [1, 2]}`, "x=a", "", "", "a is [1, 2], and must be text or a number"},
		{`[{"a": 1}]`, "x=a", "", "", "save one object on each line"},
		{"Title\na,n\nx,1\n\ny,-2\n", "x=a", "", "n", `line 5: invalid input: n is "-2"`},
		{"a,n\nx,9223372036854775807\ny,1\n", "x=a", "", "n", "line 3: invalid input: the weights add up to more than"},
		{"a,b\n", "x=a", "", "", "the table has no rows"},
		{"a,b\nLondon,GB\nLondon,CA\n", "x=a", "x=b", "", `line 3: invalid input: the x "London" is in both "GB" and "CA"`},
		{"a,b\n1,2\n2,1\n", "x=a", "x=b", "", `the x "2" would be its own ancestor`},
		{"a,al,b,bl\n1,Rome,2,Italy\n3,Lima,1,Peru\n", "x=a:al", "x=b:bl", "", `the x "1" is "Rome" at one level and "Peru" at another`},
		{"a,b\n" + chain.String(), "x=a", "x=b", "", "more ancestors than the limit of 32"},
		{"a\n1\n", "x=a x=a", "", "", `the kind "x" is named twice`},
		{"a\n1\n", "x:y=a", "", "", `the name of a kind is "x:y"`},
		{"a\n1\n", "x", "", "", "must be KIND=COLUMN"},
		{"a\n1\n", "x=a", "y=a", "", "there is no such kind"},
	} {
		b, err := read(t, c.table, c.kinds, c.parents, "", c.weight)
		if err == nil {
			dir := t.TempDir()
			err = b.WriteFile(t.Context(), filepath.Join(dir, "set.sqlite"))
			require.NoError(t, os.Remove(dir), "nothing is left behind")
		}
		assert.ErrorIs(t, err, packsearch.ErrInvalid, c.message)
		assert.ErrorContains(t, err, c.message)
	}
}

func TestMatching(t *testing.T) {
	b, err := facet.NewBuilder("name")
	require.NoError(t, err)
	for i, label := range []string{
		"York", "Yorkshire", "New York", "Nyorko", "Level 3 Parent, LLC", "AT&T", "São Paulo", "Łódź", "İstanbul", "東京都", "Москва",
		"Philadelphia", "Bolton", "Boston", "???", "C++", "C#", "Winston-Salem",
	} {
		require.NoError(t, b.Describe("name", facet.Entity{ID: fmt.Sprint("id-", 100+i), Label: label}))
		require.NoError(t, b.Add(int64(i), fmt.Sprint("id-", 100+i)))
	}
	require.NoError(t, b.Describe("name", facet.Entity{ID: "id-102", Aliases: []string{"NYC"}}))
	require.NoError(t, b.Describe("name", facet.Entity{ID: "unused", Label: "York"}))
	set := open(t, b)
	for typed, want := range map[string]string{
		"york": "York|Yorkshire|New York|Nyorko", " NEW-york ": "New York", "wyo": "New York", "nyc": "New York",
		"level3": "Level 3 Parent, LLC", "parent level": "Level 3 Parent, LLC", "levl 3": "Level 3 Parent, LLC", "levl 4": "",
		"att": "AT&T", "at & t": "AT&T", "sa\u0303o p": "São Paulo", "lodz": "Łódź", "istanbul": "İstanbul", "京": "東京都",
		"МОСК": "Москва", "масква": "Москва", "filadelphia": "Philadelphia", "boston": "Boston", "bozton": "Boston|Bolton", "saelm": "Winston-Salem",
		"id-114": "???", "ID114": "???", "114": "???", "???": "", "zzzz": "", "\xff": "", strings.Repeat("a ", 2000): "",
	} {
		answer, err := set.Facet(t.Context(), packsearch.FacetQuery{Kind: "name", Text: typed})
		require.NoError(t, err)
		var labels []string
		for _, value := range answer.Values {
			labels = append(labels, value.Label)
		}
		assert.Equal(t, want, strings.Join(labels, "|"), typed)
		assert.Len(t, labels, answer.Total)
	}
}

func TestLimitsAndExtremes(t *testing.T) {
	b, err := facet.NewBuilder("a", "b", "empty")
	require.NoError(t, err)
	require.NoError(t, b.Add(math.MaxInt64, "x", "y", ""))
	set := open(t, b)
	answer, err := set.Facet(t.Context(), packsearch.FacetQuery{Kind: "a", Filter: packsearch.Filter{"b": {"y"}, "empty": {}}})
	require.NoError(t, err)
	require.Equal(t, []packsearch.FacetValue{{ID: "x", Label: "x", Count: math.MaxInt64}}, answer.Values)
	for _, q := range []packsearch.FacetQuery{{Kind: "empty"}, {Kind: "empty", Text: "seattle"}, {Kind: "a", Filter: packsearch.Filter{"empty": {""}}}} {
		answer, err = set.Facet(t.Context(), q)
		require.NoError(t, err)
		require.Equal(t, packsearch.FacetResults{Values: []packsearch.FacetValue{}}, answer)
	}
	_, err = set.Facet(t.Context(), packsearch.FacetQuery{Kind: "a", Limit: 101})
	require.ErrorIs(t, err, packsearch.ErrInvalid)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = set.Facet(ended, packsearch.FacetQuery{Kind: "a"})
	require.ErrorIs(t, err, context.Canceled)
}

func TestQueriesAtOnce(t *testing.T) {
	b, err := facet.NewBuilder("a", "b")
	require.NoError(t, err)
	for i := range 8000 {
		require.NoError(t, b.Add(int64(i%8), fmt.Sprint(i/8), fmt.Sprint(i%8)))
	}
	set := open(t, b)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for range 50 {
				answer, err := set.Facet(t.Context(), packsearch.FacetQuery{Kind: "a", Text: "999", Filter: packsearch.Filter{"b": {fmt.Sprint(i)}}})
				assert.NoError(t, err)
				assert.Equal(t, []packsearch.FacetValue{{ID: "999", Label: "999", Count: int64(i)}}, answer.Values)
			}
		})
	}
	group.Wait()
}

// testdata/v1.sqlite was built from testdata/v1.csv, with the flags in this test.
func TestFormat1(t *testing.T) {
	table, err := os.ReadFile("testdata/v1.csv")
	require.NoError(t, err)
	b, err := read(t, string(table), "city=city client=client:client_name", "city=country", "", "tests")
	require.NoError(t, err)
	old, err := facet.Open("testdata/v1.sqlite")
	require.NoError(t, err)
	defer old.Close()
	for _, set := range []*facet.Set{old, open(t, b)} {
		answer, err := set.Facet(t.Context(), packsearch.FacetQuery{Kind: "city", Text: "lev", Filter: packsearch.Filter{"client": {"AS812"}}})
		require.NoError(t, err)
		require.Equal(t, []packsearch.FacetValue{{ID: "Lévis", Label: "Lévis", Count: 1200, Parent: "Canada", Within: []string{"Canada"}}}, answer.Values)
	}
}

func TestDamageNeverCrashes(t *testing.T) {
	whole, err := os.ReadFile("testdata/v1.sqlite")
	require.NoError(t, err)
	var used []int
	for i, c := range whole {
		if c != 0 {
			used = append(used, i)
		}
	}
	random, path, refused := rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "damaged.sqlite"), 0
	for range 200 {
		damaged := []byte(string(whole))
		damaged[used[random.IntN(len(used))]] = byte(random.Uint32())
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		set, err := facet.Open(path)
		if err != nil {
			refused++
			continue
		}
		for _, text := range []string{"", "le", "seatle"} {
			require.NotPanics(t, func() {
				_, _ = set.Facet(t.Context(), packsearch.FacetQuery{Kind: "city", Text: text, Filter: packsearch.Filter{"client": {"AS812", "AS7922"}}})
			})
		}
		require.NoError(t, set.Close())
	}
	require.Positive(t, refused)
}
