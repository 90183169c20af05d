package query

import (
	"cmp"
	"net/url"
	"slices"
	"sort"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// describe makes the results for pages, but for their scores.
func (j *job) describe(plan *Plan, pages []uint32) []packsearch.Result {
	clauses := j.bind(plan.Clauses)
	shown := major(clauses)
	for _, boost := range plan.Boosts {
		if boost.Kind == phraseTerm && len(shown) < maxWords {
			shown = append(shown, bound{&boost, j.list(boost.Term)})
		}
	}
	results := make([]packsearch.Result, len(pages))
	for i, page := range pages {
		j.check()
		p := j.index.Page(page)
		results[i] = packsearch.Result{
			URL: p.URL, Title: p.Title, Language: p.Language, Type: cmp.Or(p.Type, "html"),
			Created: p.Created, Changed: p.Changed, Image: p.Image, Tags: p.Tags, Fields: p.Fields,
		}
		hits := j.allHits(shown, page)
		if inTitle := inField(hits, index.Title); len(inTitle) > 0 {
			j.tokens, _ = text.Scan(j.tokens[:0], p.Title, 0)
			results[i].TitleHighlights = highlights(j.tokens, inTitle)
		}
		j.addSnippet(&results[i], page, p.Description, shown, hits)
		if plan.Explain {
			results[i].Explanation = j.explain(plan, clauses, page)
		}
	}
	return results
}

// allHits merges the clauses' hits on a page.
func (j *job) allHits(clauses []bound, page uint32) []hit {
	all, next, merged := j.hits[0][:0], j.hits[1], j.hits[2]
	for i, c := range clauses {
		if next = j.hitsOf(next, c.list, page, i); len(all) == 0 {
			all, next = next, all
			continue
		}
		a, b := all, next
		for merged = slices.Grow(merged[:0], len(a)+len(b)); len(a) > 0 && len(b) > 0; {
			if a[0].place <= b[0].place {
				merged, a = append(merged, a[0]), a[1:]
			} else {
				merged, b = append(merged, b[0]), b[1:]
			}
		}
		all, merged = append(append(merged, a...), b...), all
	}
	j.hits = [3][]hit{all, next, merged}
	return all
}

func inField(hits []hit, f index.Field) []hit {
	return from(hits[:len(hits)-len(from(hits, index.PlaceOf(f+1, 0)))], index.PlaceOf(f, 0))
}

// from drops the hits before a place.
func from(hits []hit, place index.Place) []hit {
	return hits[sort.Search(len(hits), func(i int) bool { return hits[i].place >= place }):]
}

// addSnippet shows the passage with most of the query. The description wins a
// tie, because it was written to be shown, unless the passage has a section to link to.
func (j *job) addSnippet(r *packsearch.Result, page uint32, description string, clauses []bound, hits []hit) {
	inBody, inDescription := inField(hits, index.Body), inField(hits, index.Description)
	body, described := bestPassage(inBody, clauses), bestPassage(inDescription, clauses)
	if described.covered >= body.covered && description != "" {
		j.tokens, _ = text.Scan(j.tokens[:0], description, 0)
		excerpt := index.Excerpt{Text: description, Tokens: j.tokens, Opens: true, Closes: true}
		if r.Snippet, r.SnippetHighlights = j.cut(&excerpt, described, inDescription); r.Snippet != "" {
			return
		}
	}
	j.index.Excerpt(&j.excerpt, page, body.first-min(body.first, leadWords), body.first, body.first+snippetWords)
	r.Snippet, r.SnippetHighlights = j.cut(&j.excerpt, body, inBody)
	if len(inBody) > 0 && j.excerpt.Anchor != "" {
		r.Section, r.SectionURL = j.excerpt.Heading, r.URL+(&url.URL{Fragment: j.excerpt.Anchor}).String()
	}
}
