package query

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A Pack is a [Part] on this machine. It is safe for concurrent use until it is closed.
type Pack struct {
	index  *index.Reader
	cache  *Cache
	closed atomic.Bool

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
	site      index.Totals
	rows      []index.Row
	languages []text.Language
	weights   [index.FieldCount][]float32 // of one word
	prior     []float32
	ranks     []uint32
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
	v := &view{Pack: p, site: *site, rows: rows, languages: make([]text.Language, len(rows))}
	v.prior, v.ranks = make([]float32, len(rows)), make([]uint32, len(rows))
	for f := range v.weights {
		v.weights[f] = make([]float32, len(rows))
	}
	for page := range rows {
		row := &rows[page]
		v.languages[page], v.prior[page], v.ranks[page] = row.Language, prior(row, site), row.Rank
		for f := range index.FieldCount {
			v.weights[f][page] = fieldWeight(f, row, site)
		}
	}
	const maxViews = 4
	p.views = append(p.views[max(0, len(p.views)+1-maxViews):], v)
	return v
}

// A job answers one request. Its methods end it through [sqlfile.Check].
type job struct {
	*view
	*scratch
	ctx  context.Context
	held *held
}

// scratch is memory that is reused from one request to the next.
type scratch struct {
	pages   []uint32
	scores  []float32
	sums    []float32 // by page, and zero between uses
	matched []uint8   // the same
	tiers   [][tierCount]float32
	decoded []decoded
	heap    []contender
	listed  []uint32
	set     pageSet
	places  [3][]index.Place
	runs    []run
	hits    []hit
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
	j := &job{p.view(&request.Site), scratches.Get().(*scratch), ctx, cmp.Or(request.held, &held{})}
	j.check()
	for _, term := range request.Count {
		reply.Pages = append(reply.Pages, j.list(term).len())
	}
	for _, term := range request.Spread {
		reply.Spreads = append(reply.Spreads, j.spread(term))
	}
	for _, word := range request.Estimate {
		reply.Pages = append(reply.Pages, j.estimate(word))
	}
	for _, page := range request.Sample {
		reply.Samples = append(reply.Samples, j.sample(page))
	}
	for _, page := range request.Titles {
		reply.Samples = append(reply.Samples, clipBytes(j.index.Page(page).Title, maxSnippet))
	}
	switch {
	case request.Expand != "":
		reply.Entries = j.expansions(request.Expand)
	case request.Complete != nil:
		reply.Entries = j.complete(*request.Complete)
	case request.Near != nil:
		reply.Entries = j.near(*request.Near)
	case len(request.Describe) > 0:
		reply.Results = j.describe(request.Plan, request.Describe)
	case len(request.Rescore) > 0:
		feedback := j.bind(request.Plan.Feedback)
		for _, page := range request.Rescore {
			reply.Scores = append(reply.Scores, sum(feedback, page))
		}
	case len(request.Fit) > 0:
		reply.Fits = j.fit(request.Plan, request.Fit)
	case request.Plan != nil:
		j.match(request.Plan, reply)
	}
	scratches.Put(j.scratch) // After a failure it may be dirty, and is dropped.
	return reply, nil
}

func (j *job) check() { sqlfile.Check(j.ctx.Err()) }
