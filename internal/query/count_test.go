package query_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/query"
)

// filterChoices holds the values that the queries filter by.
var filterChoices = map[string][]string{
	"host":            {"a.gov", "WWW.a.gov", "ba.gov", "a.gov:8080", "c.gov"},
	"site":            {"a.gov", "a.gov/news", "www.a.gov"},
	"path":            {"/news", "a.gov/news/", "/new", "www.a.gov/news/2024", "/News", "/forms"},
	"language":        {"en", "es", "fr"},
	"type":            {"html", "PDF", "txt"},
	"tags":            {"boats", "FEES", "tag 3", "tag 7", "none"},
	"fields.audience": {"pilots", "crew"},
	"changed":         {"2023", "2024-02", "2022..2023-06", "2024-01-31..", "..2021"},
	"created":         {"2021", "2022-03..2023"},
}

var countChoices = []string{
	"host", "path", "path:/news", "path:a.gov", "language", "type", "tags", "fields.audience", "changed", "created", "changed:2022..2023-06",
}

func oneOf(random *rand.Rand, values ...string) string { return values[random.IntN(len(values))] }

func pagesToCount(random *rand.Rand, n int) (pages []packsearch.Page) {
	date := func() (t time.Time) {
		if random.IntN(4) > 0 {
			t = time.Date(2021+random.IntN(4), time.Month(1+random.IntN(12)), 1, 0, 0, -random.IntN(2), 0, time.UTC)
		}
		return t
	}
	for i := range n {
		p := packsearch.Page{
			URL: fmt.Sprint(oneOf(random, "https://", "https://", "http://"), oneOf(random, "a.gov", "www.a.gov", "ba.gov", "a.gov:8080"),
				oneOf(random, "/", "/news/", "/news/2024/", "/news/old/x/", "/news?p=/", "/newsroom/", "/News/", "/forms/", "/news-"), i),
			Content:  oneOf(random, "kayak", "kayak", "kayak yurt", "yurt") + oneOf(random, "", "", "", "", "", "", "", "", "", " zebu"),
			Language: oneOf(random, "en", "en-US", "es", "es-MX"), Type: oneOf(random, "html", "pdf", "txt"),
			Created: date(), Changed: date(), Fields: map[string][]string{},
		}
		for range random.IntN(4) {
			p.Tags = append(p.Tags, oneOf(random, "boats", "Boats", "fees", fmt.Sprint("tag ", random.IntN(200)), fmt.Sprint("tag ", random.IntN(200))))
			p.Fields["audience"] = append(p.Fields["audience"], oneOf(random, "pilots", "crew", "visitors"))
		}
		pages = append(pages, p)
	}
	return pages
}

func lastChange(p packsearch.Page) time.Time { return cmp.Or(p.Changed, p.Created) }

// valuesOfPage is the reference for counts.
func valuesOfPage(p packsearch.Page, name string) []string {
	_, place, _ := strings.Cut(p.URL, "://")
	place, _, _ = strings.Cut(place, "?")
	segments := strings.Split(place, "/")
	switch kind, within, _ := strings.Cut(name, ":"); {
	case kind == "path":
		// A folder's own page, such as /news?p=1, is in it too.
		if depth := strings.Count(within, "/") + 2; (within == "" || pageHas(p, kind, within)) && len(segments) >= depth {
			if len(segments) > depth || segments[depth-1] == "news" {
				return []string{strings.Join(segments[:depth], "/")}
			}
		}
	case within != "" && pageHas(p, kind, within):
		return []string{within}
	case name == "changed" && !lastChange(p).IsZero():
		return []string{lastChange(p).Format("2006")}
	case name == "created" && !p.Created.IsZero():
		return []string{p.Created.Format("2006")}
	}
	values := map[string][]string{
		"host": segments[:1], "language": {p.Language[:2]}, "type": {p.Type}, "tags": p.Tags, "fields.audience": p.Fields["audience"],
	}[name]
	var ids []string
	for _, value := range values {
		ids = append(ids, strings.ToLower(value))
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// pageHas is the reference for filters.
func pageHas(p packsearch.Page, kind, value string) bool {
	switch kind {
	case "path", "site":
		_, place, _ := strings.Cut(p.URL, "://")
		host, path, _ := strings.Cut(place, "/")
		wantedHost, folder, _ := strings.Cut(strings.TrimSuffix(value, "/"), "/")
		return (wantedHost == "" || host == wantedHost || kind == "site" && strings.HasSuffix(host, "."+wantedHost)) &&
			(folder == "" || strings.HasPrefix(path, folder+"/") || strings.HasPrefix(path, folder+"?") || path == folder)
	case "changed", "created":
		date := map[string]time.Time{"changed": lastChange(p), "created": p.Created}[kind]
		from, to, isRange := strings.Cut(value, "..")
		if !isRange {
			to = from
		}
		day := date.Format(time.DateOnly)
		return !date.IsZero() && day >= from && day[:len(to)] <= to
	}
	return slices.Contains(valuesOfPage(p, kind), strings.ToLower(value))
}

func pagePasses(p packsearch.Page, q packsearch.Query, lifted string) bool {
	hasOne := func(kind string, values []string) bool {
		return slices.ContainsFunc(values, func(value string) bool { return pageHas(p, kind, value) })
	}
	passes := strings.Contains(p.Content, q.Text)
	for kind, values := range q.Filter {
		passes = passes && (kind == lifted || hasOne(kind, values))
	}
	for kind, values := range q.Exclude {
		passes = passes && !hasOne(kind, values)
	}
	return passes
}

func expectedCounts(pages []packsearch.Page, q packsearch.Query, name string) (counts []string) {
	kind, _, _ := strings.Cut(name, ":")
	byID := map[string]int{}
	for _, p := range pages {
		if pagePasses(p, q, kind) {
			for _, id := range valuesOfPage(p, name) {
				byID[id]++
			}
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(byID), func(a, b string) int { return cmp.Or(byID[b]-byID[a], cmp.Compare(a, b)) }) {
		counts = append(counts, fmt.Sprint(id, "=", byID[id]))
	}
	return counts[:min(len(counts), 100)]
}

func TestFiltersCountsAndDatesMatchAReference(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	pages := pagesToCount(random, 500)
	sites := []*query.Site{siteOf(t, 1, pages...), siteOf(t, 4, pages...)}
	filter := func(values int) packsearch.Filter {
		f := packsearch.Filter{}
		for range values {
			kind := oneOf(random, slices.Sorted(maps.Keys(filterChoices))...)
			for range 1 + random.IntN(2) {
				f[kind] = append(f[kind], oneOf(random, filterChoices[kind]...))
			}
		}
		return f
	}
	for range 150 {
		q := packsearch.Query{
			Text: oneOf(random, "kayak", "yurt", "zebu"), Filter: filter(random.IntN(4)), Exclude: filter(random.IntN(3) / 2),
			Count: countChoices, ByDate: true, Limit: 20, Offset: 7 * random.IntN(2),
		}
		var dates []time.Time
		matches := map[string]bool{}
		for _, p := range pages {
			if pagePasses(p, q, "") {
				dates, matches[p.URL] = append(dates, lastChange(p)), true
			}
		}
		slices.SortFunc(dates, func(a, b time.Time) int { return b.Compare(a) })
		counts := map[string][]string{}
		for _, name := range q.Count {
			counts[name] = expectedCounts(pages, q, name)
		}
		for _, site := range sites {
			answer, err := site.Search(t.Context(), q, query.Scope{})
			require.NoError(t, err)
			require.Equal(t, len(dates), answer.Total, "%+v", q)
			require.Len(t, answer.Results, max(min(len(dates)-q.Offset, q.Limit), 0))
			for i, r := range answer.Results {
				require.True(t, matches[r.URL], "%s in %+v", r.URL, q)
				require.True(t, dates[q.Offset+i].Equal(cmp.Or(r.Changed, r.Created)), "%s in %+v", r.URL, q)
			}
			for name, want := range counts {
				var got []string
				for _, value := range answer.Counts[name] {
					got = append(got, fmt.Sprint(value.ID, "=", value.Count))
				}
				require.Equal(t, want, got, "%s in %+v", name, q)
			}
		}
	}
}
