package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/text"
)

type forgivenessCommand struct {
	Site         string `arg:"" type:"existingfile" help:"One host's pages, as JSON Lines."`
	Misspellings string `type:"existingfile" help:"A wrong word, a tab and the right word on each line."`
	Seed         uint64 `default:"1" help:"Chooses the slips."`
	Misses       bool   `help:"Print each miss."`
}

// A tally counts how often a query gave what it should.
type tally struct {
	name        string
	hits, tries int
	verbose     bool
}

func (t *tally) note(typed, want, got string) {
	if t.tries++; got == want {
		t.hits++
	} else if t.verbose {
		fmt.Printf("%s: %q gave %s, not %s\n", t.name, typed, got, want)
	}
}

func (c forgivenessCommand) Run(ctx context.Context, b *bench) (err error) {
	b.Pages = c.Site
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	s, err := b.serve(ctx, pages)
	if err != nil {
		return err
	}
	search := func(typed string) packsearch.Results {
		answer, failure := s.search(ctx, typed)
		err = cmp.Or(err, failure)
		return answer
	}
	first := func(typed string) string { return append(search(typed).Results, packsearch.Result{})[0].URL }
	random := rand.New(rand.NewPCG(c.Seed, 0))
	titles, slipped := tally{name: "A unique title puts its page first", verbose: c.Misses}, tally{name: "The same with a slip", verbose: c.Misses}
	for _, page := range uniquelyTitled(pages) {
		url, _, _ := address.URL(page.URL)
		titles.note(page.Title, url, first(page.Title))
		if typed, ok := misspell(page.Title, random); ok {
			slipped.note(typed, url, first(typed))
		}
	}
	same := tally{name: "A query with a slip keeps its first result", verbose: c.Misses}
	for _, q := range queries[:min(len(queries), 5000)] {
		if right := search(q); right.Total > 0 && right.Corrected == "" && right.Relaxed == "" {
			if typed, ok := misspell(q, random); ok {
				same.note(typed, right.Results[0].URL, first(typed))
			}
		}
	}
	known := tally{name: "A known misspelling is corrected", verbose: c.Misses}
	if c.Misspellings != "" {
		pairs, failure := readTabs(c.Misspellings, 2)
		err = cmp.Or(err, failure)
		for _, pair := range pairs {
			if right := search(`"` + pair[1] + `"`); right.Total > 0 && right.Corrected == "" && right.Relaxed == "" {
				answer := search(pair[0])
				known.note(pair[0], text.Key(pair[1]), text.Key(answer.Corrected+answer.DidYouMean))
			}
		}
	}
	fmt.Printf("| %s | Share | Of |\n|---|--:|--:|\n", s.host)
	for _, t := range [...]tally{titles, slipped, same, known} {
		if t.tries > 0 {
			fmt.Printf("| %s | %.1f%% | %d |\n", t.name, 100*float64(t.hits)/float64(t.tries), t.tries)
		}
	}
	return errors.Join(err, s.Close())
}

// uniquelyTitled returns the pages whose titles differ from all others in more than case.
func uniquelyTitled(pages []packsearch.Page) []packsearch.Page {
	count := map[string]int{"": 1}
	key := func(p packsearch.Page) string { return strings.ToLower(strings.TrimSpace(p.Title)) }
	for _, page := range pages {
		count[key(page)]++
	}
	return slices.DeleteFunc(slices.Clone(pages), func(p packsearch.Page) bool { return count[key(p)] > 1 })
}

var longWord = regexp.MustCompile(`\pL{6,}`)

// misspell drops, adds, changes or swaps a letter, anywhere in one word of six letters or more.
func misspell(s string, random *rand.Rand) (string, bool) {
	words := longWord.FindAllStringIndex(s, -1)
	if len(words) == 0 {
		return "", false
	}
	at := words[random.IntN(len(words))]
	for {
		word, letter := []rune(s[at[0]:at[1]]), 'a'+random.Int32N(26)
		switch i := random.IntN(len(word)); random.IntN(4) {
		case 0:
			word = slices.Delete(word, i, i+1)
		case 1:
			word = slices.Insert(word, i, letter)
		case 2:
			word[i] = letter
		default:
			i = max(i, 1)
			word[i-1], word[i] = word[i], word[i-1]
		}
		if typed := s[:at[0]] + string(word) + s[at[1]:]; !strings.EqualFold(typed, s) {
			return typed, true
		}
	}
}
