package serve

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/store"
)

// A round is one pass of bringing the files in line with the bucket.
type round struct {
	*Server
	ctx    context.Context
	roster *cluster.Roster // nil for a server with no ID
	// planned is set when routers decide what the server holds.
	planned bool
	// wanted has the files that fulfil its duties.
	wanted map[cluster.File]*store.Pack
}

// sync takes a round. Unless eager, it leaves alone the files that failed a moment ago.
func (s *Server) sync(ctx context.Context, eager bool) (err error) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	settled := false
	defer func() { s.unsettled.Store(!settled) }()
	r := &round{Server: s, ctx: ctx}
	if eager {
		s.watch.Doubt()
	}
	if err := r.read(); err != nil {
		return err
	}
	if eager {
		clear(s.failures)
	}
	r.assign()
	s.publish()
	for more := true; more && ctx.Err() == nil; {
		r.want()
		err = errors.Join(err, s.drop(r.isReplaced))
		_ = s.announce(ctx) // It is tried again below.
		more = r.fetch()
	}
	waiting, failure := r.handOver()
	err = errors.Join(err, failure, s.announce(ctx), ctx.Err(), r.failed())
	unplanned := r.planned && r.isInPlan() == s.draining.Load()
	if ctx.Err() == nil && !unplanned && r.isComplete() {
		s.ready.Store(true)
	}
	settled = err == nil && !waiting && !unplanned
	return err
}

// read changes nothing unless all of the bucket's objects could be read.
func (r *round) read() (err error) {
	if r.closed {
		return errors.New("the server is closed")
	}
	if err := r.check(); err != nil {
		return err
	}
	if r.folder == nil {
		if r.folder, err = claimFolder(r.options.Dir); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(r.ctx, cluster.BucketTimeout)
	defer cancel()
	plan := r.plan
	if r.options.ID != "" {
		if r.roster, err = cluster.List(ctx, r.store); err != nil {
			return err
		}
		if plan, err = r.roster.Plan(ctx, plan); err != nil {
			return err
		}
	}
	if r.contents, err = cluster.ReadContents(ctx, r.store, &r.watch, r.contents, r.options.Logger); err != nil {
		return err
	}
	r.plan = plan
	r.planned = r.roster != nil && (r.roster.Planner() != "" || r.isInPlan() && !r.draining.Load())
	return nil
}

func (r *round) isInPlan() bool {
	if r.plan == nil {
		return false
	}
	_, ok := r.plan.Servers[r.options.ID]
	return ok
}

// assign takes the duties from the plan or, without one, takes the packs that fit: held ones, then small ones.
func (r *round) assign() {
	r.duties = map[store.ID][]int{}
	if r.draining.Load() {
		return
	}
	if r.planned {
		for _, slot := range cmp.Or(r.plan, &cluster.Plan{}).Servers[r.options.ID] {
			if r.contents.Needed[slot.ID()] != nil {
				r.duties[slot.ID()] = append(r.duties[slot.ID()], slot.Part)
			}
		}
		return
	}
	room, leftOut := r.space(), 0
	for _, head := range r.candidates() {
		size := head.Info().Bytes
		if size > room && r.table.packs[head.ID] == nil && len(r.options.Sites) == 0 {
			leftOut++
			continue
		}
		room -= size
		r.duties[head.ID] = nil // all of its parts
	}
	if leftOut > r.leftOut {
		r.options.Logger.Warn("some packs do not fit the server's space, and are not served", "packs", leftOut, "space", r.space())
	}
	r.leftOut = leftOut
}

func (r *round) candidates() []*store.Pack {
	heads := r.contents.Needed
	if len(r.options.Sites) > 0 {
		heads = map[store.ID]*store.Pack{}
		for _, site := range r.options.Sites {
			if name, err := r.contents.Find(cluster.Name{Name: site}); err == nil {
				heads[r.contents.Heads[name].ID] = r.contents.Heads[name]
			}
		}
	}
	cost := func(p *store.Pack) int64 {
		if r.table.packs[p.ID] != nil {
			return 0
		}
		return p.Info().Bytes
	}
	return slices.SortedFunc(maps.Values(heads), func(a, b *store.Pack) int {
		return cmp.Or(cmp.Compare(cost(a), cost(b)), cmp.Compare(a.Name, b.Name))
	})
}

// share returns the files of a generation that are this server's duty.
func (r *round) share(pack *store.Pack) []cluster.File {
	parts := r.duties[pack.ID]
	return slices.DeleteFunc(cluster.Files(pack), func(f cluster.File) bool { return parts != nil && !slices.Contains(parts, f.Part) })
}

// want chooses each duty's head and, if that is faulty and nothing else serves, the generations before it.
func (r *round) want() {
	r.wanted = map[cluster.File]*store.Pack{}
	for id := range r.duties {
		for _, pack := range r.contents.Catalog[id] {
			if serving := r.table.packs[id]; len(pack.Parts) == 0 || pack != r.contents.Needed[id] && serving != nil {
				break
			}
			faulty := false
			for _, f := range r.share(pack) {
				r.wanted[f] = pack
				faulty = faulty || r.failures[f] != nil && r.failures[f].inBucket()
			}
			if !faulty {
				break
			}
		}
	}
	maps.DeleteFunc(r.failures, func(f cluster.File, _ *failure) bool { return r.wanted[f] == nil })
}

// isComplete reports whether some generation of every duty is here.
func (r *round) isComplete() bool {
	held := map[cluster.Slot]bool{}
	for f := range r.files {
		held[f.Slot] = true
	}
	for f := range r.wanted {
		if r.table.packs[f.ID()] == nil && (!r.planned || !held[f.Slot]) {
			return false
		}
	}
	return true
}

// isReplaced reports whether a file can go at once, whatever other servers hold.
func (r *round) isReplaced(f *file) bool {
	if r.wanted[f.File] != nil {
		return false
	}
	serving := r.table.packs[f.ID()]
	if r.roster == nil {
		return serving == nil || serving.prefix != f.Pack || !r.table.routed[f.ID()]
	}
	return serving != nil && serving.prefix > f.Pack && f.Parts == 1
}

// handOver drops the files that others have taken over, once routers have had time to notice.
// It reports whether any are still waiting for that.
func (r *round) handOver() (waiting bool, err error) {
	spare := slices.DeleteFunc(slices.Collect(maps.Values(r.files)), func(f *file) bool { return r.wanted[f.File] != nil })
	if r.roster == nil || len(spare) == 0 || r.draining.Load() && !r.planned {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(r.ctx, cluster.BucketTimeout)
	defer cancel()
	reports, err := r.roster.Reports(ctx)
	if err != nil {
		return true, err
	}
	fate, since := r.fates(reports), map[*file]time.Time{}
	for _, f := range spare {
		switch fate(f) {
		case takenOver:
			since[f] = cmp.Or(r.takenOver[f], time.Now())
		case awaited:
			waiting = true
		}
	}
	r.takenOver = since
	before := len(r.files)
	err = r.drop(func(f *file) bool {
		return !since[f].IsZero() && time.Since(since[f]) >= min(r.options.Poll, time.Second)
	})
	return waiting || len(since) > before-len(r.files), err
}

// A fate is what becomes of a file that a member of a cluster no longer wants.
type fate int

const (
	kept      fate = iota // no other server is due to serve it
	awaited               // others are due to serve it, or its successor
	takenOver             // they do
)

func (r *round) fates(reports []*cluster.Report) func(*file) fate {
	plan := cmp.Or(r.plan, &cluster.Plan{})
	covered, holders, parts := plan.Covered(reports), plan.Holders(), map[string]map[int]bool{}
	for _, report := range reports {
		for _, f := range report.Holds {
			if parts[f.Pack] == nil {
				parts[f.Pack] = map[int]bool{}
			}
			parts[f.Pack][f.Part] = true
		}
	}
	cramped := slices.ContainsFunc(slices.Collect(maps.Values(r.failures)), func(f *failure) bool { return errors.Is(f.err, errNoRoom) })
	return func(f *file) fate {
		head := r.contents.Successor(f.ID())
		if head == nil { // The group or domain has ended.
			return takenOver
		}
		next, outdated := cluster.Files(head), head.Prefix() != f.Pack
		_, isDuty := r.duties[head.ID]
		serving := r.table.packs[head.ID]
		switch {
		case outdated && !r.planned && serving != nil && serving.prefix == head.Prefix():
			return takenOver
		case outdated && cramped && f.Parts > 1 && len(parts[f.Pack]) < f.Parts:
			return takenOver // The others passed over this generation, so it will never be whole.
		case isDuty && slices.ContainsFunc(r.share(head), func(mine cluster.File) bool { return r.files[mine] == nil }):
			return awaited
		case covered(f.File) && !slices.Contains(holders[f.Slot], r.options.ID),
			outdated && !slices.ContainsFunc(next, func(part cluster.File) bool { return !covered(part) }):
			return takenOver
		case len(holders[cluster.Slot{Kind: head.Kind, Name: head.Name, Part: min(f.Part, len(next)-1)}]) == 0:
			return kept
		}
		return awaited
	}
}
