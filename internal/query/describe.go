package query

import (
	"cmp"
	"net/url"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// maxScanned bounds the bytes of a title or a description in which words are highlighted.
const maxScanned = 64 << 10

// describe makes the results for pages, but for their scores.
func (j *job) describe(plan *Plan, pages []uint32) []packsearch.Result {
	j.index.Warm(pages)
	clauses, described := j.bind(plan.Clauses), j.newSet()
	described.Add(pages...)
	for i, c := range clauses {
		if c.Late {
			clauses[i].list = j.listWithin(plan, c.Term, described)
		}
	}
	shown := major(clauses)
	for _, boost := range plan.Boosts {
		if boost.Kind == phraseTerm && len(shown) < maxWords {
			shown = append(shown, bound{&boost, j.list(boost.Term)})
		}
	}
	j.chooseAny(pages)
	spots, results := j.locateAll(shown), make([]packsearch.Result, len(pages))
	for i, page := range pages {
		j.check()
		p := j.index.Page(page)
		results[i] = packsearch.Result{
			URL: p.URL, Title: p.Title, Language: p.Language, Type: cmp.Or(p.Type, "html"),
			Created: p.Created, Changed: p.Changed, Image: p.Image, Tags: p.Tags, Fields: p.Fields,
		}
		j.findRuns(spots, j.chosen.Index(page))
		if hits := j.hitsIn(index.Title, 0, allPositions); len(hits) > 0 {
			j.tokens, _ = text.Scan(j.tokens[:0], text.Clip(p.Title, maxScanned), 0)
			results[i].TitleHighlights = highlights(j.tokens, hits)
		}
		j.addSnippet(&results[i], page, text.Clip(p.Description, maxScanned), shown)
	}
	if plan.Explain {
		j.explain(plan, clauses, pages, results)
	}
	return results
}

// addSnippet shows the passage with most of the query. The description wins a
// tie, because it was written to be shown.
func (j *job) addSnippet(r *packsearch.Result, page uint32, description string, clauses []bound) {
	body, described := j.bestPassage(index.Body, clauses), j.bestPassage(index.Description, clauses)
	if described.covered >= body.covered && description != "" {
		j.tokens, _ = text.Scan(j.tokens[:0], description, 0)
		excerpt := index.Excerpt{Text: description, Tokens: j.tokens, Opens: true, Closes: true}
		if r.Snippet, r.SnippetHighlights = j.cut(&excerpt, index.Description, described); r.Snippet != "" {
			return
		}
	}
	j.index.Excerpt(&j.excerpt, page, body.first-min(body.first, leadWords), body.first, max(body.first+snippetWords, body.last+contextWords))
	r.Snippet, r.SnippetHighlights = j.cut(&j.excerpt, index.Body, body)
	if body.covered > 0 && j.excerpt.Anchor != "" {
		r.Section, r.SectionURL = j.excerpt.Heading, r.URL+(&url.URL{Fragment: j.excerpt.Anchor}).String()
	}
}
