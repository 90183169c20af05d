package query

import (
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// A view is a pack as part of one site, with what matching and scoring read of each page.
// What is read together is stored together.
type view struct {
	*Pack
	site      index.Totals
	every     index.PageSet
	languages [text.LanguageCount]index.PageSet
	factors   []factors
	traits    []traits
	dates     []int64
}

// factors are all that a word of a page's body needs for its place.
type factors struct {
	body, prior float32
	rank        uint32
}

type traits struct {
	weights    [index.FieldCount]float32 // of one word
	titleWords uint32
}

func (p *Pack) view(site *index.Totals) *view {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, v := range p.views {
		if v.site == *site {
			return v
		}
	}
	const maxViews = 4
	v := p.newView(site)
	p.views = append(p.views[max(0, len(p.views)+1-maxViews):], v)
	return v
}

func (p *Pack) newView(site *index.Totals) *view {
	n := p.index.Totals.Pages
	v := &view{
		Pack: p, site: *site, every: index.NewPageSet(n),
		factors: make([]factors, n), traits: make([]traits, n), dates: make([]int64, n),
	}
	for page, row := range p.index.Rows() {
		if v.languages[row.Language] == nil {
			v.languages[row.Language] = index.NewPageSet(n)
		}
		v.every.Add(page)
		v.languages[row.Language].Add(page)
		t := &v.traits[page]
		for f := range index.FieldCount {
			t.weights[f] = fieldWeight(f, row, site)
		}
		v.factors[page] = factors{t.weights[index.Body], prior(row, site), row.Rank}
		t.titleWords, v.dates[page] = row.Words[index.Title], row.Date()
	}
	return v
}
