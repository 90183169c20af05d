package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// list returns the pages that match a term.
func (j *job) list(term Term) *list {
	for _, h := range *j.held {
		if h.Term == term && h.view == j.view {
			return h.list
		}
	}
	l := j.lookUp(term)
	if len(*j.held) < maxHeld {
		*j.held = append(*j.held, heldList{term, j.view, l})
	}
	return l
}

// held keeps a query's lists from one request to the next, even if the cache has no room for them.
type held []heldList

type heldList struct {
	Term
	view *view
	list *list
}

const maxHeld = 2 * maxWords

func (j *job) lookUp(term Term) *list {
	switch term.Kind {
	case titleTerm: // Nearly every query is not a title, which is not worth remembering.
		return j.named(index.Titles, term.Text)
	case headingTerm:
		return j.named(index.Headings, term.Text)
	}
	return cached(cacheKey{pack: j.Pack, view: j.view, term: term}, func() *list {
		var sources []source
		if term.Kind != prefixTerm {
			sources = j.sourcesOf(term.Text, term.Kind, exact)
		}
		for also := range strings.Lines(term.Also) {
			if also = strings.TrimSuffix(also, "\n"); term.Kind == prefixTerm {
				sources = j.appendForms(sources, also, also, exact)
			} else {
				sources = append(sources, j.sourcesOf(also, wordTerm, inflected)...)
			}
		}
		// The order fixes how scores are rounded, and is the same in any pack: that of the dictionary.
		slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(a.Offset, b.Offset) })
		sources = slices.CompactFunc(sources, func(a, b source) bool { return a.own == nil && a.Entry == b.Entry })
		return j.merge(sources, term.Loose)
	})
}

func (j *job) named(names, key string) *list {
	l := &list{}
	for name := range j.index.Named(names, key) {
		l.pages = j.index.AppendPages(l.pages, name.Entry)
	}
	slices.Sort(l.pages)
	l.pages = slices.Compact(l.pages)
	l.scores = slices.Repeat([]float32{1}, len(l.pages))
	return l
}

// sourcesOf finds the postings for a word, compound or phrase, none of a better tier than best.
func (j *job) sourcesOf(s string, kind TermKind, best tier) (sources []source) {
	tokens, _ := text.Scan(nil, s, 0)
	parts := slices.DeleteFunc(slices.Clone(tokens), func(t text.Token) bool { return t.Flags&text.Joined != 0 })
	if len(parts) == 0 {
		return nil
	}
	if len(parts) > 1 {
		if own := j.phrase(s, parts, kind); len(own) > 0 {
			span := uint16(min(parts[len(parts)-1].Position+1, math.MaxUint16))
			sources = append(sources, source{own: own, tier: best, span: span})
		}
	}
	whole := tokens[len(tokens)-1]
	if whole.Start != tokens[0].Start {
		return sources
	}
	spelling := text.Lower(whole.Text(s))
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
		return source{Entry: form.Entry, tier: t, span: wholeCompound}
	}
	return source{Entry: form.Entry, tier: t, span: 1}
}

// phrase returns postings for the places where the tokens of s stand in a row.
func (j *job) phrase(s string, tokens []text.Token, kind TermKind) (postings []byte) {
	type part struct {
		*list
		offset index.Place
		at     int
	}
	parts := make([]part, 0, len(tokens))
	for _, token := range tokens {
		l := j.list(Term{Kind: kind, Text: token.Text(s)})
		if len(l.pages) == 0 {
			return nil
		}
		parts = append(parts, part{list: l, offset: index.Place(token.Position)})
	}
	slices.SortStableFunc(parts, func(a, b part) int { return byPages(a.list, b.list) })
	var starts []index.Place
	var last uint32
pages:
	for i, page := range parts[0].pages {
		if parts[0].at = i; i%64 == 0 {
			j.check()
		}
		for k := range parts[1:] {
			var ok bool
			if parts[k+1].at, ok = parts[k+1].find(page); !ok {
				continue pages
			}
		}
		for k, p := range parts {
			j.hits[0] = j.hitsAt(j.hits[0], p.list, p.at, 0)
			if k == 0 {
				starts = appendStarts(starts[:0], j.hits[0], p.offset)
			} else if starts = followedBy(starts, j.hits[0], p.offset); len(starts) == 0 {
				continue pages
			}
		}
		postings, last = index.AppendPosting(postings, page-last, starts, 0), page
	}
	return postings
}

func appendStarts(starts []index.Place, hits []hit, offset index.Place) []index.Place {
	for _, h := range hits {
		if h.place.Position() >= uint32(offset) {
			starts = append(starts, h.place-offset)
		}
	}
	return slices.Compact(starts)
}

// followedBy keeps the starts that have a hit at the offset.
func followedBy(starts []index.Place, hits []hit, offset index.Place) []index.Place {
	kept := starts[:0]
	for _, start := range starts {
		for len(hits) > 0 && hits[0].place < start+offset {
			hits = hits[1:]
		}
		if len(hits) > 0 && hits[0].place == start+offset {
			kept = append(kept, start)
		}
	}
	return kept
}
