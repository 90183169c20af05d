package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/internal/text"
	"github.com/packsearch/packsearch/route/serve"
)

type kindsCommand struct{}

// A kind is a sort of query, and what is added to its URL. One with such a parameter has no peer.
type kind struct {
	name, path string
	queries    []string
}

// Run times each kind of query over HTTP, each interface, and the worst queries one at a time.
func (kindsCommand) Run(ctx context.Context, b *bench) (err error) {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	bucket, host, err := b.packed(ctx)
	if err != nil {
		return err
	}
	server, err := b.start(ctx, "up", "--bucket", bucket)
	if err != nil {
		return err
	}
	defer server.kill()
	baseline, err := b.bleve(pages)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, baseline.Close()) }()
	api := "/api/v1/search?site=" + host
	plain := func(share int) []string { return queries[share*len(queries)/8:][:len(queries)/8] }
	if _, err := b.drive(ctx, plain(0), b.Duration, getter(server.URL+api+"&q=")); err != nil {
		return err
	}
	fmt.Printf("| %d pages, requests/s | Packsearch | bleve | Ours is |\n|---|--:|--:|--:|\n", len(pages))
	for _, k := range append(kindsOf(pages, queries), []kind{
		{"Offset 1,000", api + "&offset=1000&q=", plain(1)},
		{"Two filters, three counts, by date", api + "&filter=type:html&exclude=path:/a&count=path&count=type&count=changed&sort=date&q=", plain(2)},
		{"Type-ahead", "/api/v1/suggest?site=" + host + "&q=", each(plain(3), func(q string) string { return strings.ToValidUTF8(q[:len(q)-len(q)/5], "") })},
		{"The page", "/search?site=" + host + "&q=", plain(4)},
		{"Search.gov's API, ten results", "/api/v2/search/i14y?access_key=k&limit=10&affiliate=" + host + "&query=", plain(5)},
	}...) {
		if len(k.queries) == 0 {
			continue
		}
		path, peer := k.path, rate{}
		if path == "" {
			path = api + "&q="
			if peer, err = b.drive(ctx, k.queries, b.Duration, baseline.Ask); err != nil {
				return err
			}
		}
		ours, err := b.drive(ctx, k.queries, b.Duration, getter(server.URL+path))
		if err != nil {
			return err
		}
		if fmt.Printf("| %s | %.0f |", k.name, ours.PerSecond); peer.PerSecond > 0 {
			fmt.Printf(" %.0f | %.1fx |\n", peer.PerSecond, ours.PerSecond/peer.PerSecond)
		} else {
			fmt.Println(" | |")
		}
	}
	if err := b.withoutHTTP(ctx, bucket, host, plain(6)); err != nil {
		return err
	}
	fmt.Println("\n| One query, the first time | Packsearch | bleve |\n|---|--:|--:|")
	for _, k := range worstQueries(pages) {
		ours, err1 := b.drive(ctx, k.queries, time.Minute, getter(server.URL+api+"&q="))
		peer, err2 := b.drive(ctx, k.queries, time.Minute, baseline.Ask)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s |\n", k.name, ours.P50.Round(time.Millisecond), peer.P50.Round(time.Millisecond))
	}
	return nil
}

// withoutHTTP times the library and the command.
func (b *bench) withoutHTTP(ctx context.Context, folder, host string, queries []string) error {
	bucket, err := store.OpenBucket(ctx, folder, false)
	if err != nil {
		return err
	}
	server := serve.New(bucket, &serve.Options{Dir: b.scratch})
	err = server.Sync(ctx)
	library, err1 := b.load(ctx, queries, b.Duration, func(ctx context.Context, q string) error {
		_, err := server.Search(ctx, packsearch.Query{Site: host, Text: q})
		return err
	})
	command, err2 := b.run(ctx, "search", "--bucket", folder, "--site", host, "--", queries[0])
	fmt.Printf("| From Go, without HTTP | %.0f | | |\n\nThe search command, which copies and verifies the pack first: %s.\n", library.PerSecond, command.Time)
	return errors.Join(err, err1, err2, server.Close(), bucket.Close())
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
		{"One to four words", "", queries[7*len(queries)/8:]},
		{"With a slip", "", each(queries, func(q string) string {
			typed, _ := misspell(q, random)
			return typed
		})},
		{"Phrases", "", each(drawQueries(pages, 2, 3, 30_000), func(q string) string { return `"` + strings.ReplaceAll(q, `"`, "") + `"` })},
		{"Prefixes", "", each(queries, func(q string) string {
			if word := longWord.FindString(q); word != "" {
				return string([]rune(word)[:3+len(q)%3]) + "*"
			}
			return ""
		})},
		{"Stop words alone", "", each(queries, only(isStops))},
		{"Questions of 8 to 15 words", "", drawQueries(pages, 8, 15, 20_000)},
		{"Chinese and Japanese", "", each(queries, only(func(q string) bool {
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
		{"The 64 commonest words", "", join(common[:min(64, len(common))])},
		{"The 500 commonest", "", join(common)},
		{"The commonest 500 times, as a phrase", "", []string{quoted(slices.Repeat(common[:1], 500)...)}},
		{"64 phrases of the 8 commonest", "", []string{strings.TrimPrefix(strings.Join(append(common[len(common)-5:], phrases...), " "), `"`)}},
		{"64 misspelt words", "", join(each(common, func(w string) string { return map[bool]string{true: w + "qx"}[len(w) > 6] })[:64])},
		{"A prefix of one letter", "", []string{"s*"}},
	}
}
