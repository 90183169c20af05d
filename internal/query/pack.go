package query

import (
	"context"
	"slices"
	"sync"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A Pack is a [Part] on this machine. It is safe for concurrent use until it is closed.
type Pack struct {
	index *index.Reader
	cache *Cache

	mu    sync.Mutex
	views []*view
}

// Open maps the pack at path. It keeps no descriptor open.
func Open(path string, cache *Cache) (*Pack, error) {
	reader, err := index.Map(path)
	if err != nil {
		return nil, err
	}
	return &Pack{index: reader, cache: cache}, nil
}

// Close unmaps the pack. No query may be using it.
func (p *Pack) Close() error {
	p.cache.forget(p)
	return p.index.Close()
}

// A view is a pack as part of one site, with the columns that matching reads for each page.
type view struct {
	*Pack
	site       index.Totals
	rows       []index.Row
	languages  []text.Language
	bodyWeight []float32
	prior      []float32
}

func (p *Pack) view(site *index.Totals) *view {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, v := range p.views {
		if v.site == *site {
			return v
		}
	}
	rows := p.index.Rows()
	v := &view{p, *site, rows, make([]text.Language, len(rows)), make([]float32, len(rows)), make([]float32, len(rows))}
	for page := range rows {
		row := &rows[page]
		v.languages[page], v.bodyWeight[page], v.prior[page] = row.Language, fieldWeight(index.Body, row, site), prior(row, site)
	}
	const maxViews = 4
	p.views = append(p.views[max(0, len(p.views)+1-maxViews):], v)
	return v
}

// A job answers one request. Its methods end it through [sqlfile.Check].
type job struct {
	*view
	*scratch
	ctx context.Context
}

// scratch is memory that is reused from one request to the next.
type scratch struct {
	pages   []uint32
	scores  []float32
	sums    []float32 // by page, and zero between uses
	matched []uint8   // the same
	tiers   [][tierCount]float32
	decoded []decoded
	places  []index.Place
	hits    [3][]hit
	excerpt index.Excerpt
	tokens  []text.Token
	snippet []byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Ask implements [Part].
func (p *Pack) Ask(ctx context.Context, request *Request) (_ *Reply, err error) {
	defer sqlfile.Catch(&err)
	reply := &Reply{Totals: p.index.Totals}
	if request.Site.Pages == 0 {
		return reply, ctx.Err()
	}
	j := &job{p.view(&request.Site), scratches.Get().(*scratch), ctx}
	j.check()
	for _, term := range request.Count {
		reply.Pages = append(reply.Pages, len(j.list(term).pages))
	}
	for _, word := range request.Estimate {
		reply.Pages = append(reply.Pages, j.estimate(word))
	}
	switch {
	case request.Expand != "":
		reply.Words = j.expansions(request.Expand)
	case len(request.Describe) > 0:
		reply.Results = j.describe(request.Plan, request.Describe)
	case request.Plan != nil:
		j.match(request.Plan, reply)
	}
	scratches.Put(j.scratch) // After a failure it may be dirty, and is dropped.
	return reply, nil
}

func (j *job) check() { sqlfile.Check(j.ctx.Err()) }

func (j *job) estimate(word string) (pages int) {
	for form := range j.index.Forms(word) {
		pages += form.Pages
	}
	return pages
}

// expansions returns the shortest words with a prefix: one more than a query may use, to show that there are more.
func (j *job) expansions(prefix string) wordList {
	return cached(cacheKey{pack: j.Pack, kind: "expansions", term: Term{Text: prefix}}, func() (words wordList) {
		last, longest := "", 1<<8
		keepShortest := func() {
			if slices.SortFunc(words, byLength); len(words) > maxExpansions {
				words = words[:maxExpansions+1]
				longest = len(words[maxExpansions]) - 1
			}
		}
		for word := range j.index.Words(prefix) {
			if len(word.Folded) <= longest && string(word.Folded) != last {
				last = string(word.Folded)
				if words = append(words, last); len(words) == 4*maxExpansions {
					keepShortest()
				}
			}
		}
		keepShortest()
		return slices.Clone(words)
	})
}
