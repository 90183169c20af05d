package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// list returns the pages that match a term.
func (j *job) list(term Term) *list {
	return j.hold(term, nil, func() *list {
		switch term.Kind {
		case titleTerm: // Nearly every query is not a title, which is not worth remembering.
			return j.named(index.Titles, term.Text)
		case headingTerm:
			return j.named(index.Headings, term.Text)
		}
		return cached(cacheKey{pack: j.Pack, view: j.view, term: term}, func() *list { return j.build(term, nil) })
	})
}

// held keeps a query's lists from one request to the next, even if the cache has no room for them.
type held []heldList

type heldList struct {
	Term
	view *view
	plan *Plan // if the list is good for this plan alone
	list *list
}

func (j *job) hold(term Term, plan *Plan, find func() *list) *list {
	for i := range *j.held {
		if h := &(*j.held)[i]; h.Term == term && h.view == j.view && (h.plan == nil || h.plan == plan) {
			return h.list
		}
	}
	l := find()
	if len(*j.held) < 2*maxWords {
		*j.held = append(*j.held, heldList{term, j.view, plan, l})
	}
	return l
}

// build makes a term's list. Unless within is nil, it looks for phrases in that list's pages alone.
func (j *job) build(term Term, within *list) *list {
	var sources []source
	add := func(s string, kind TermKind, best tier) {
		parts, whole := partsOf(s)
		had := len(sources)
		if sources = j.appendWord(sources, whole, kind, best); len(parts) > 1 {
			if phrase := j.phrase(s, parts, kind, within, sources[had:]); phrase.Pages > 0 {
				phrase.tier = best
				sources = append(sources, phrase)
			}
		}
	}
	if term.Kind != prefixTerm {
		add(term.Text, term.Kind, exact)
	}
	for also := range strings.Lines(term.Also) {
		if also = strings.TrimSuffix(also, "\n"); term.Kind == prefixTerm {
			sources = j.appendForms(sources, also, also, exact)
		} else {
			add(also, wordTerm, inflected)
		}
	}
	// The order fixes how scores are rounded, and is the same in any pack: that of the dictionary.
	slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(a.Offset, b.Offset) })
	sources = slices.CompactFunc(sources, func(a, b source) bool { return a.own == nil && b.own == nil && a.Entry == b.Entry })
	return j.merge(sources, term.Loose)
}

// partsOf returns the words of s in a row and, if s is indexed as one word, its text.
func partsOf(s string) (parts []text.Token, whole string) {
	tokens, _ := text.Scan(nil, s, 0)
	if n := len(tokens); n > 0 && tokens[n-1].Start == tokens[0].Start {
		whole = tokens[n-1].Text(s)
	}
	return slices.DeleteFunc(tokens, func(t text.Token) bool { return t.Flags&text.Joined != 0 }), whole
}

func (j *job) named(names, key string) *list {
	l := &list{}
	for name := range j.index.Named(names, key) {
		l.pages = j.index.AppendPages(l.pages, name.Entry)
	}
	slices.Sort(l.pages)
	l.pages = slices.Compact(l.pages)
	l.scores = slices.Repeat([]uint16{fullScore}, len(l.pages))
	return l
}

// appendWord adds the postings of one word, if there is one, none of a better tier than best.
func (j *job) appendWord(sources []source, token string, kind TermKind, best tier) []source {
	if token == "" {
		return sources
	}
	spelling := text.Lower(token)
	word := text.Unaccent(spelling)
	sources = j.appendForms(sources, word, spelling, best)
	if kind == wordTerm {
		sources = j.appendRelatives(sources, word, spelling)
	}
	return sources
}

// appendForms adds a word as pages in any language have it.
func (j *job) appendForms(sources []source, word, spelling string, best tier) []source {
	for form := range j.index.Forms(word) {
		t := best
		if spelling != word && form.Spelling != spelling { // "año" is nearer to itself than to "ano".
			t = inflected
		}
		sources = append(sources, sourceOf(form, t))
	}
	return sources
}

// appendRelatives adds the other words that have the word's stem in their own page's language.
func (j *job) appendRelatives(sources []source, word, spelling string) []source {
	stems := map[string]text.Languages{}
	for l := range text.Language(text.LanguageCount) {
		if j.index.Totals.Languages.Has(l) {
			stems[l.Stem(spelling)] |= 1 << l
		}
	}
	for stem, languages := range stems {
		relatives := slices.AppendSeq([]string{stem}, j.index.Stemmed(stem, languages))
		slices.Sort(relatives)
		for _, relative := range slices.Compact(relatives) {
			if relative == word {
				continue
			}
			for form := range j.index.Forms(relative) {
				if form.Stem == stem && languages.Has(form.Language) {
					sources = append(sources, sourceOf(form, tierOf(word, relative, form.Language)))
				}
			}
		}
	}
	return sources
}

func sourceOf(form index.Form, t tier) source {
	if form.Joined {
		return source{Entry: form.Entry, tier: t, words: wholeCompound}
	}
	return source{Entry: form.Entry, tier: t, words: 1}
}
