package serve

import (
	"context"
	"math/bits"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/pack/hint"
)

// A reporter keeps a server's report, which routers fetch directly and all can read in the bucket.
type reporter struct {
	report   atomic.Pointer[cluster.Report]
	revising sync.Mutex

	announcing sync.Mutex
	announced  *cluster.Report
	leased     time.Time // when a report was last stored
}

func (r *reporter) revise(change func(*cluster.Report)) {
	r.revising.Lock()
	defer r.revising.Unlock()
	last := r.report.Load()
	next := *last
	if change(&next); !reflect.DeepEqual(&next, last) {
		next.Version++
		r.report.Store(&next)
	}
}

// describe puts the shelf in the report.
func (s *Server) describe() {
	s.revise(func(r *cluster.Report) {
		r.Used, r.Draining, r.Holds, r.Failures = s.used, s.draining.Load(), sorted(s.files), nil
		if s.folder != nil {
			r.Space = s.space()
		}
		if r.Space != s.options.Space { // Rounded, so that each flutter of the disk is not news.
			coarse := max(0, bits.Len64(uint64(r.Space))-6)
			r.Space = max(s.used, r.Space>>coarse<<coarse)
		}
		if s.plan != nil {
			r.Plan = s.plan.Generation
		}
		for _, f := range sorted(s.failures) {
			r.Failures = append(r.Failures, cluster.Failure{File: f, Cause: s.failures[f].err.Error(), Local: s.failures[f].local})
		}
	})
}

// announce stores the report, if it is new and the server has an ID.
func (s *Server) announce(ctx context.Context) error {
	s.announcing.Lock()
	defer s.announcing.Unlock()
	report := s.report.Load()
	if report.ID == "" || report.Version == 0 || report == s.announced {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, cluster.BucketTimeout)
	defer cancel()
	start := time.Now()
	if err := report.Publish(ctx, s.store); err != nil {
		return err
	}
	if time.Since(s.leased) > cluster.ServerLease { // Routers ask the servers that they know, and may not know this one.
		s.store.Announce(ctx, cluster.News)
	}
	if s.announced == nil || s.announced.Version != report.Version {
		s.options.Hints.Send(hint.Hint{Kind: hint.Report, Name: report.ID})
	}
	s.announced, s.leased = report, start
	return nil
}

// beat measures the traffic and renews the report's lease, however long a round takes.
func (s *Server) beat(ctx context.Context) {
	for cluster.Sleep(ctx, cluster.ServerBeat); ctx.Err() == nil; cluster.Sleep(ctx, cluster.ServerBeat) {
		s.revising.Lock()
		renewed := *s.report.Load()
		s.report.Store(&renewed)
		s.revising.Unlock()
		if renewed.Version > 0 {
			s.revise(func(r *cluster.Report) {
				r.Traffic = s.requests.Swap(0) * int64(time.Minute) / int64(cluster.ServerBeat)
			})
		}
		if !s.renew(ctx) {
			s.wake() // The round tries again, and logs why not.
		}
	}
}

func (s *Server) renew(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, cluster.BucketTimeout)
	defer cancel()
	roster, err := cluster.List(ctx, s.store)
	return err == nil && !roster.IsEmpty() && s.announce(ctx) == nil
}

func (s *Server) withdraw() {
	s.announcing.Lock()
	defer s.announcing.Unlock()
	if s.announced == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if err := cluster.Withdraw(ctx, s.store, s.options.ID); err != nil {
		s.options.Logger.Warn("the server's report stays in the bucket until its lease ends", "error", err)
	}
	s.options.Hints.Send(hint.Hint{Kind: hint.Report, Name: s.options.ID})
}
