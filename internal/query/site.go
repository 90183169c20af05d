package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/sqlfile"
)

// deadline bounds every query.
const deadline = 5 * time.Second

// A Site searches the parts of one generation as one pack. It is safe for concurrent use.
type Site struct {
	parts   []Part
	totals  index.Totals
	isLocal bool // all of the parts are packs
}

// NewSite asks each part for its totals.
func NewSite(ctx context.Context, parts ...Part) (_ *Site, err error) {
	isRemote := func(part Part) bool {
		_, isPack := part.(*Pack)
		return !isPack
	}
	s := search{Site: &Site{parts: parts, isLocal: !slices.ContainsFunc(parts, isRemote)}, ctx: ctx}
	defer sqlfile.Catch(&err)
	for _, reply := range s.ask(&Request{}) {
		s.totals.Add(reply.Totals)
	}
	return s.Site, nil
}

// Pages is the number of the site's pages.
func (site *Site) Pages() int { return site.totals.Pages }

// A search is one query under way. Its methods end it through [sqlfile.Check] when a part fails.
type search struct {
	*Site
	ctx        context.Context
	query      packsearch.Query
	scope      Scope
	conditions []Condition
	answer     packsearch.Results
	workspaces []*workspace // by part
}

// run checks a query and does its work within the deadline.
func (site *Site) run(ctx context.Context, q packsearch.Query, scope Scope, work func(*search)) (err error) {
	if err := Check(q); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, deadline)
	defer func() {
		if cancel(); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			err = fmt.Errorf("%w: the query took more than %s", packsearch.ErrUnavailable, deadline)
		}
	}()
	defer sqlfile.Catch(&err)
	q.Limit, q.Text = cmp.Or(q.Limit, defaultLimit), strings.ToValidUTF8(q.Text, " ")
	s := &search{Site: site, ctx: bounded, query: q, scope: scope, conditions: slices.Concat(
		scope.conditions(), conditionsOf(q.Filter, Condition{Chosen: true}), conditionsOf(q.Exclude, Condition{Not: true}))}
	work(s)
	for _, w := range s.workspaces {
		if w != nil {
			w.release()
		}
	}
	return nil
}

// Search answers a query. It does not read the query's Site or Collection.
func (site *Site) Search(ctx context.Context, q packsearch.Query, scope Scope) (answer packsearch.Results, err error) {
	err = site.run(ctx, q, scope, func(s *search) {
		s.answer.Results = []packsearch.Result{}
		if p := parse(s.query.Text); s.Pages() > 0 && (len(p.words) > 0 || s.isBrowsing(p)) {
			s.report(s.forgive(p))
		}
		answer = s.answer
	})
	return answer, err
}

// isBrowsing reports whether a query without words asks for all that passes a filter.
func (s *search) isBrowsing(p *parsed) bool {
	narrows := func(c Condition) bool { return !c.Not }
	return slices.ContainsFunc(p.conditions, narrows) ||
		p.sought == "" && len(conditionsOf(s.query.Filter, Condition{}))+len(conditionsOf(s.query.Within, Condition{})) > 0
}

// found is what the parts matched for a plan.
type found struct {
	plan    *Plan
	replies []*Reply
	total   int
	exists  bool
}

func (s *search) match(plan *Plan) found {
	f := found{plan: plan, replies: s.ask(&Request{Plan: plan})}
	for _, reply := range f.replies {
		f.total, f.exists = f.total+reply.Matches, f.exists || reply.Exists
	}
	return f
}

// best merges the parts' candidates, and reranks a number of them that does not depend on the paging.
func (s *search) best(f found) []Candidate {
	var best []Candidate
	for part, reply := range f.replies {
		for i := range reply.Best {
			reply.Best[i].part = part
		}
		if part == 0 {
			best = reply.Best
		} else {
			best = append(best, reply.Best...)
		}
	}
	order := func(a, b Candidate) int { return compare(&a, &b, f.plan.ByDate) }
	if len(f.replies) > 1 {
		slices.SortFunc(best, order)
	}
	head := best[:min(len(best), f.plan.Rerank)]
	for i := range head {
		head[i].Score += head[i].Bonus
	}
	if slices.SortFunc(head, order); f.plan.Question {
		s.addFeedback(f.plan, head)
		slices.SortFunc(head, order)
	}
	return best
}

func compare(a, b *Candidate, byDate bool) int {
	switch {
	case byDate && a.Date != b.Date:
		return cmp.Compare(b.Date, a.Date)
	case a.Score != b.Score:
		return cmp.Compare(b.Score, a.Score)
	case a.part == b.part:
		return cmp.Compare(a.Rank, b.Rank)
	}
	return cmp.Compare(a.URL, b.URL)
}

// report fills the answer with the page of results that was asked for.
func (s *search) report(f found) {
	s.answer.Total, s.answer.Counts = f.total, sumCounts(s.query.Count, f.replies)
	best := s.best(f)
	best = best[min(len(best), s.query.Offset):min(len(best), s.query.Offset+s.query.Limit)]
	replies := s.askAbout(best, func(pages []uint32) *Request { return &Request{Plan: f.plan, Describe: pages} })
	if len(replies) == 1 && len(best) > 0 {
		s.answer.Results = replies[0].Results // They are in order.
	} else {
		s.answer.Results = make([]packsearch.Result, len(best))
	}
	for i, c := range best {
		reply, result := replies[c.part], &s.answer.Results[i]
		*result, reply.Results = reply.Results[0], reply.Results[1:]
		if result.Score = float64(c.Score); s.query.Offset+i >= f.plan.Rerank {
			for _, part := range [...]string{proximityPart, coveragePart, feedbackPart} {
				delete(result.Explanation, part)
			}
		}
	}
}

// askAbout sends each part a request about its own candidates.
func (s *search) askAbout(candidates []Candidate, request func(pages []uint32) *Request) []*Reply {
	return s.askEach(func(part int) *Request {
		pages := make([]uint32, 0, len(candidates))
		for _, c := range candidates {
			if c.part == part {
				pages = append(pages, c.Page)
			}
		}
		if len(pages) == 0 {
			return nil
		}
		return request(pages)
	})
}

func (s *search) ask(request *Request) []*Reply {
	return s.askEach(func(int) *Request { return request })
}

// askEach asks the parts. A nil request gets a nil reply. Those of this machine are asked in turn: a query
// that never waits ends before the next starts, so memory follows the number of cores and not of visitors.
func (s *search) askEach(request func(part int) *Request) []*Reply {
	if s.workspaces == nil {
		s.workspaces = make([]*workspace, len(s.parts))
	}
	replies := make([]*Reply, len(s.parts))
	ask := func(ctx context.Context, part int) (err error) {
		if r := request(part); r != nil {
			own := *r
			own.Site, own.workspace = s.totals, &s.workspaces[part]
			replies[part], err = s.parts[part].Ask(ctx, &own)
		}
		return err
	}
	if s.isLocal {
		for part := range s.parts {
			sqlfile.Check(ask(s.ctx, part))
		}
		return replies
	}
	group, ctx := errgroup.WithContext(s.ctx)
	for part := range s.parts {
		group.Go(func() error { return ask(ctx, part) })
	}
	sqlfile.Check(group.Wait())
	return replies
}

// count adds up the parts' answers to Count or Estimate.
func (s *search) count(request *Request) []int {
	pages := make([]int, len(request.Count)+len(request.Estimate))
	for _, reply := range s.ask(request) {
		for i, n := range reply.Pages {
			pages[i] += n
		}
	}
	return pages
}
