package query

import (
	"cmp"
	"context"
	"sync"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A Pack is a [Part] on this machine. It is safe for concurrent use until it is closed.
type Pack struct {
	index  *index.Reader
	cache  *Cache
	closed bool // under the cache's lock

	// gathering is held while all the words are read.
	gathering sync.Mutex

	mu    sync.Mutex
	views []*view
}

// Open maps the pack at path. It keeps no descriptor open.
func Open(path string, cache *Cache) (*Pack, error) {
	reader, err := index.Map(path)
	if err != nil {
		return nil, err
	}
	p := &Pack{index: reader, cache: cache}
	cache.opened(p)
	return p, nil
}

// Close unmaps the pack. No query may be using it.
func (p *Pack) Close() error {
	p.cache.forget(p)
	return p.index.Close()
}

// A job answers one request. Its methods end it through [sqlfile.Check].
type job struct {
	*view
	*workspace
	ctx context.Context
}

// Ask implements [Part].
func (p *Pack) Ask(ctx context.Context, request *Request) (_ *Reply, err error) {
	defer sqlfile.Catch(&err)
	reply := &Reply{Totals: p.index.Totals}
	if request.Site.Pages == 0 {
		return reply, ctx.Err()
	}
	kept := cmp.Or(request.workspace, new(*workspace))
	j := &job{p.view(&request.Site), *kept, ctx}
	if *kept = nil; j.workspace == nil { // After a failure it may be dirty, and is dropped.
		j.workspace = workspaces.Get().(*workspace)
	}
	j.check()
	for _, term := range request.Count {
		reply.Pages = append(reply.Pages, j.lenOf(j.list(term)))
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
		reply.Samples = append(reply.Samples, text.Clip(j.index.Page(page).Title, maxSnippet))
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
		reply.Scores = j.sumsFor(request.Rescore, j.bind(request.Plan.Feedback), nil)
	case len(request.Fit) > 0:
		reply.Fits = j.fit(request.Plan, request.Fit)
	case request.Plan != nil:
		j.match(request.Plan, reply)
	}
	if *kept = j.workspace; request.workspace == nil {
		j.release()
	}
	return reply, nil
}

func (j *job) check() { sqlfile.Check(j.ctx.Err()) }
