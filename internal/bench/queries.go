package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/text"
)

// drawQueries returns n distinct runs of words, a third from titles and the rest from bodies.
func drawQueries(pages []packsearch.Page, fewest, most, n int) []string {
	random := rand.New(rand.NewPCG(1, uint64(most)))
	seen := map[string]bool{"": true}
	var queries []string
	for tries := 0; len(queries) < n && tries < 20*n; tries++ {
		page := pages[random.IntN(len(pages))]
		source := page.Title
		if random.IntN(3) > 0 && len(page.Content) > 0 {
			_, source, _ = strings.Cut(page.Content[random.IntN(len(page.Content)):], " ")
		}
		var words []string
		for word := range strings.FieldsSeq(source) {
			if word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }); word != "" && len(word) <= 40 {
				if words = append(words, word); len(words) == 3*most {
					break
				}
			}
		}
		if length := fewest + random.IntN(most-fewest+1); len(words) >= length {
			query := strings.ToLower(strings.Join(words[random.IntN(len(words)-length+1):][:length], " "))
			if !seen[query] {
				seen[query], queries = true, append(queries, query)
			}
		}
	}
	return queries
}

// each changes the queries, and drops those that become empty or repeat.
func each(queries []string, change func(string) string) (changed []string) {
	seen := map[string]bool{"": true}
	for _, q := range queries {
		if q = change(q); !seen[q] {
			seen[q], changed = true, append(changed, q)
		}
	}
	return changed
}

func kindsOf(pages []packsearch.Page, queries []string) []kind {
	random := rand.New(rand.NewPCG(2, 0))
	only := func(wanted func(string) bool) func(string) string {
		return func(q string) string { return map[bool]string{true: q}[wanted(q)] }
	}
	isStops := func(q string) bool {
		return !slices.ContainsFunc(strings.Fields(q), func(w string) bool { return !text.StopIn(w).Has(text.English) })
	}
	return []kind{
		{name: "One to four words", queries: share(queries, 7, 8)},
		{name: "With a slip", bleve: "forgive&", queries: each(queries, func(q string) string {
			typed, _ := misspell(q, random)
			return typed
		})},
		{name: "Phrases", queries: each(drawQueries(pages, 2, 3, 30_000), func(q string) string { return `"` + strings.ReplaceAll(q, `"`, "") + `"` })},
		{name: "Prefixes", queries: each(queries, func(q string) string {
			if word := longWord.FindString(q); word != "" {
				return string([]rune(word)[:3+len(q)%3]) + "*"
			}
			return ""
		})},
		{name: "Stop words alone", queries: each(queries, only(isStops))},
		{name: "Questions of 8 to 15 words", queries: drawQueries(pages, 8, 15, 20_000)},
		{name: "Chinese and Japanese", queries: each(queries, only(func(q string) bool {
			return strings.ContainsFunc(q, func(r rune) bool { return unicode.Is(unicode.Han, r) })
		}))},
	}
}

// worstQueries are made of the commonest words.
func worstQueries(pages []packsearch.Page) []kind {
	counts := map[string]int{}
	for i := 0; i < len(pages); i += 20 {
		for word := range strings.FieldsSeq(text.Key(pages[i].Content)) {
			counts[word]++
		}
	}
	common := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return 2*(counts[b]-counts[a]) + strings.Compare(a, b) })
	common = common[:min(len(common), 500)]
	join := func(words []string) []string { return []string{strings.Join(words, " ")} }
	quoted := func(words ...string) string { return `"` + strings.Join(words, " ") + `"` }
	var phrases []string
	for i := range 64 {
		phrases = append(phrases, quoted(common[i/8%len(common)], common[i%8%len(common)]))
	}
	return []kind{
		{name: "The 64 commonest words", queries: join(common[:min(64, len(common))])},
		{name: "The 500 commonest", queries: join(common)},
		{name: "The commonest 500 times, as a phrase", queries: []string{quoted(slices.Repeat(common[:1], 500)...)}},
		{name: "64 phrases of the 8 commonest", queries: join(append(common[len(common)-5:], phrases...))},
		{name: "64 misspelt words", bleve: "forgive&", queries: join(each(common, func(w string) string { return map[bool]string{true: w + "qx"}[len(w) > 6] })[:64])},
		{name: "A prefix of one letter", queries: []string{"s*"}},
	}
}
