package query

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

const (
	maxSuggestions  = 8
	wordSuggestions = 3  // come first, and the rest are titles and headings if there are enough
	maxNames        = 16 // titles or headings that are considered
	maxCompletions  = 32 // words that are considered
	maxSuggestion   = 120
)

// Suggest completes what a visitor has typed from the site's words, titles and headings.
func (site *Site) Suggest(ctx context.Context, prefix string, scope Scope) (suggestions []string, err error) {
	err = site.run(ctx, packsearch.Query{Text: prefix}, scope, func(s *search) {
		typed := asWords(strings.ToLower(s.query.Text))
		if strings.HasSuffix(s.query.Text, " ") && typed != "" {
			typed += " "
		}
		if len(typed) > maxSuggestion || s.Pages() == 0 {
			return
		}
		if suggestions = s.suggest(typed); len(suggestions) == 0 {
			suggestions = s.suggest(s.respell(typed))
		}
	})
	return append([]string{}, suggestions...), err
}

// asWords makes a text safe to search for: nothing in it is an operator.
func asWords(s string) string {
	words := strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' || r == '*' || isQuote(r) })
	for i, word := range words {
		if name, _, ok := strings.Cut(word, ":"); ok && operatorKind(strings.TrimPrefix(name, "-")) != "" {
			word = strings.Replace(word, ":", " ", 1)
		}
		if words[i] = word; len(word) > 1 && word[0] == '-' && word[1] > '9' {
			words[i] = word[1:]
		}
	}
	return strings.Join(words, " ")
}

// A stub is what has been typed, split before the word or compound that is unfinished.
type stub struct {
	before, last string
	isCompound   bool
}

func stubOf(typed string) stub {
	var parts []text.Token
	for tokens, _ := text.Scan(nil, typed, 0); len(tokens) > 0; {
		parts, tokens = nextCompound(tokens)
	}
	if len(parts) == 0 || int(parts[len(parts)-1].End) < len(typed) || parts[0].Flags&text.Unspaced != 0 {
		return stub{before: typed}
	}
	return stub{typed[:parts[0].Start], typed[parts[0].Start:], len(parts) > 1}
}

// suggestions gathers texts that differ in more than punctuation.
type suggestions struct{ texts, keys []string }

func (all *suggestions) add(texts ...string) {
	for _, s := range texts {
		if len(all.texts) == maxSuggestions {
			return
		}
		if key := text.Key(s); len(s) <= maxSuggestion && !slices.Contains(all.keys, key) {
			all.texts, all.keys = append(all.texts, asWords(s)), append(all.keys, key)
		}
	}
}

func (s *search) suggest(typed string) []string {
	key := text.Key(typed)
	if key == "" {
		return nil
	}
	if strings.HasSuffix(typed, " ") {
		key += " "
	}
	var all suggestions
	words := s.completeWord(stubOf(typed))
	all.add(words[:min(len(words), wordSuggestions)]...)
	all.add(s.completeName(index.Titles, key)...)
	// One or two words are often in the middle of a title. More are seldom worth a search.
	if len(all.texts) < maxSuggestions && strings.Count(strings.TrimSpace(key), " ") < 2 && (len(words) > 0 || stubOf(typed).last == "") {
		all.add(s.titlesWith(append(words, typed)[0], key)...)
	}
	if len(all.texts) < maxSuggestions {
		all.add(s.completeName(index.Headings, key)...)
	}
	all.add(words...)
	return all.texts
}

// completeWord finishes the last word in the ways that some page has together with the words before.
func (s *search) completeWord(typed stub) []string {
	prefix := text.Fold(typed.last)
	if prefix == "" {
		return nil
	}
	entries := mergeEntries(s.ask(&Request{Complete: &Complete{Prefix: prefix, Compounds: typed.isCompound, Keep: s.widened(maxCompletions)}}), byCommonness)
	if typed.isCompound { // Keep its punctuation, where it is then still found as one word.
		for i := range entries {
			entries[i].Text = typed.last + entries[i].Key[len(prefix):]
		}
		entries = slices.DeleteFunc(entries, func(e Entry) bool {
			_, whole := partsOf(e.Text)
			return whole == ""
		})
	}
	return s.fitting(typed.before, entries)
}

func (s *search) fitting(before string, entries []Entry) (texts []string) {
	context := &Plan{Conditions: s.conditions}
	for _, w := range parse(before).words {
		if !w.stop.Has(text.English) {
			context.Clauses = append(context.Clauses, Clause{Term: s.expand(w.Term), Counts: ^text.Languages(0), Late: w.several && w.Also == ""})
		}
	}
	if before == "" && len(entries) > 1 { // A stop word alone is no use.
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return text.StopIn(e.Text).Has(text.English) })
	}
	if len(s.conditions) == 0 { // Otherwise some may be out of scope.
		entries = entries[:min(len(entries), maxSuggestions)]
	}
	if before != "" || len(context.Conditions) > 0 {
		terms := make([]Term, len(entries))
		for i, entry := range entries {
			terms[i] = Term{Kind: foldedTerm, Text: entry.Key}
		}
		for i, fit := range s.fit(context, terms) {
			entries[i].Pages = fit.Together
		}
		slices.SortFunc(entries, byCommonness)
	}
	for _, entry := range entries {
		// After other words, a completion far rarer than the best is a coincidence.
		if entry.Pages > 0 && (before == "" || 3*entry.Pages >= entries[0].Pages) {
			texts = append(texts, before+entry.Text)
		}
	}
	return texts
}

// completeName returns titles or headings that start with a key: of the shortest, the commonest first.
func (s *search) completeName(names, key string) (texts []string) {
	entries := mergeEntries(s.ask(&Request{Complete: &Complete{Prefix: key, Names: names, Keep: s.widened(maxNames)}}), byShortness)
	entries = entries[:min(len(entries), s.widened(maxNames))]
	if len(s.conditions) > 0 && len(entries) > 0 {
		terms := make([]Term, len(entries))
		for i, entry := range entries {
			if terms[i] = (Term{Kind: titleTerm, Text: entry.Key}); names == index.Headings {
				terms[i].Kind = headingTerm
			}
		}
		for i, fit := range s.fit(&Plan{Conditions: s.conditions}, terms) {
			entries[i].Pages = fit.Pages
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Pages - a.Pages })
	for _, entry := range entries {
		if entry.Pages > 0 {
			texts = append(texts, index.WithoutSiteName(entry.Text))
		}
	}
	return texts
}

// titlesWith returns the titles of a query's best pages, where they have what was typed.
func (s *search) titlesWith(query, key string) (texts []string) {
	plan := s.plan(parse(query), asTyped)
	plan.Keep, plan.Rerank, plan.Question = maxSuggestions, 0, false
	best := s.best(s.match(plan))
	best = best[:min(len(best), maxSuggestions)]
	replies := s.askAbout(best, func(pages []uint32) *Request { return &Request{Titles: pages} })
	for _, c := range best {
		reply := replies[c.part]
		if title := index.WithoutSiteName(reply.Samples[0]); strings.Contains(" "+text.Key(title)+" ", " "+key) {
			texts = append(texts, strings.ToLower(title))
		}
		reply.Samples = reply.Samples[1:]
	}
	return texts
}

// respell corrects the finished words and then, unless that was the slip, the start of the last.
func (s *search) respell(typed string) string {
	unfinished := stubOf(typed)
	before, last := unfinished.before, text.Fold(unfinished.last)
	if p := parse(before); len(p.words) > 0 {
		if corrected := s.correctUnknown(p, s.plan(p, asTyped)); corrected != "" {
			return corrected + typed[len(before):]
		}
	}
	if utf8.RuneCountInString(last) < oneEditLetters || !isSpelt(last) || unfinished.isCompound {
		return ""
	}
	entries := mergeEntries(s.ask(&Request{Near: &Near{Word: last, Edits: 1, Prefix: true}}), byCommonness)
	slices.SortStableFunc(entries, func(a, b Entry) int { // The first letter is seldom the wrong one.
		return min(int(a.Key[0]^last[0]), 1) - min(int(b.Key[0]^last[0]), 1)
	})
	return append(s.fitting(before, entries), "")[0]
}
