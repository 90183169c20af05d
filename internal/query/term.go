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
	term.Loose = false // It changes scores alone.
	if l := j.held(term, nil); l != nil {
		return l
	}
	j.check()
	switch term.Kind {
	case titleTerm: // Nearly every query is not a title, which is not worth remembering.
		return j.open(term, j.named(index.Titles, term.Text))
	case headingTerm:
		return j.open(term, j.named(index.Headings, term.Text))
	}
	return j.open(term, cached(j.sourcesKey(term), func() sources { return j.sourcesOf(term, nil) }))
}

func (j *job) sourcesKey(term Term) cacheKey { return cacheKey{pack: j.Pack, term: term} }

// sourcesOf finds what matches a term. Unless within is nil, it looks for phrases in those pages alone.
func (j *job) sourcesOf(term Term, within index.PageSet) (all sources) {
	add := func(s string, kind TermKind, best tier) {
		parts, whole := partsOf(s)
		had := len(all)
		if all = j.appendWord(all, whole, kind, best); len(parts) > 1 {
			if phrase := j.phrase(s, parts, kind, within, all[had:]); phrase.own.Pages > 0 {
				phrase.tier = best
				all = append(all, phrase)
			}
		}
	}
	switch term.Kind {
	case foldedTerm:
		return j.appendForms(nil, term.Text, term.Text, exact)
	case wordTerm, phraseTerm:
		add(term.Text, term.Kind, exact)
	}
	for also := range strings.Lines(term.Also) {
		if also = strings.TrimSuffix(also, "\n"); term.Kind == prefixTerm {
			all = j.appendForms(all, also, also, exact)
		} else {
			add(also, wordTerm, inflected)
		}
	}
	// The order fixes how scores are rounded, and is the same in any pack: that of the dictionary.
	slices.SortStableFunc(all, func(a, b source) int { return cmp.Compare(a.Offset, b.Offset) })
	return slices.CompactFunc(all, func(a, b source) bool { return a.Pages > 0 && a.Entry == b.Entry })
}

func (j *job) named(names, key string) (all sources) {
	for name := range j.index.Named(names, key) {
		all = append(all, source{Entry: name.Entry})
	}
	return all
}

// partsOf returns the words of s in a row and, if s is indexed as one word, its text.
func partsOf(s string) (parts []text.Token, whole string) {
	tokens, _ := text.Scan(nil, s, 0)
	if n := len(tokens); n > 0 && tokens[n-1].Start == tokens[0].Start {
		whole = tokens[n-1].Text(s)
	}
	return slices.DeleteFunc(tokens, func(t text.Token) bool { return t.Flags&text.Joined != 0 }), whole
}

// appendWord adds the postings of one word, if there is one, none of a better tier than best.
func (j *job) appendWord(all sources, token string, kind TermKind, best tier) sources {
	if token == "" {
		return all
	}
	spelling := text.Lower(token)
	word := text.Unaccent(spelling)
	all = j.appendForms(all, word, spelling, best)
	if kind == wordTerm {
		all = j.appendRelatives(all, word, spelling)
	}
	return all
}

// appendForms adds a word as pages in any language have it.
func (j *job) appendForms(all sources, word, spelling string, best tier) sources {
	for form := range j.index.Forms(word) {
		t := best
		if spelling != word && form.Spelling != spelling { // "año" is nearer to itself than to "ano".
			t = inflected
		}
		all = append(all, sourceOf(form, t))
	}
	return all
}

// appendRelatives adds the other words that have the word's stem in their own page's language.
func (j *job) appendRelatives(all sources, word, spelling string) sources {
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
					all = append(all, sourceOf(form, tierOf(word, relative, form.Language)))
				}
			}
		}
	}
	return all
}

func sourceOf(form index.Form, t tier) source {
	if form.Joined {
		return source{Entry: form.Entry, tier: t, words: wholeCompound}
	}
	return source{Entry: form.Entry, tier: t, words: 1}
}
