package route

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/store"
)

// Status describes the cluster as the router last saw it. Servers and packs are sorted by name.
func (r *Router) Status(context.Context) (packsearch.Status, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.contents == nil {
		return packsearch.Status{}, cluster.ErrUnread
	}
	status := packsearch.Status{Planner: r.planner, Servers: []packsearch.ServerStatus{}, Packs: []packsearch.PackStatus{}}
	if r.plan != nil {
		status.Plan = r.plan.Generation
	}
	for _, p := range r.peers {
		status.Servers = append(status.Servers, p.status())
	}
	problems := r.problems()
	for id, head := range r.contents.Needed {
		status.Packs = append(status.Packs, r.packStatus(head, problems[id]))
	}
	slices.SortFunc(status.Servers, func(a, b packsearch.ServerStatus) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(status.Packs, func(a, b packsearch.PackStatus) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return status, nil
}

// problems returns what the plan could not place, and what servers could not load. The mutex must be held.
func (r *Router) problems() map[store.ID][]string {
	problems := map[store.ID][]string{}
	note := func(slot cluster.Slot, problem string) {
		if head := r.contents.Needed[slot.ID()]; head != nil && len(head.Parts) > 1 {
			problem = fmt.Sprintf("part %d: %s", slot.Part+1, problem)
		}
		problems[slot.ID()] = append(problems[slot.ID()], problem)
	}
	if r.plan != nil {
		for _, s := range r.plan.Shortfalls {
			note(s.Slot, s.Cause)
		}
	}
	for id, p := range r.peers {
		for _, f := range p.report.Load().Failures {
			note(f.Slot, fmt.Sprintf("server %s could not load generation %d: %s", id, f.Generation, f.Cause))
		}
	}
	return problems
}

func (r *Router) isAnyServerUp() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r.peers)), (*peer).isUp)
}

func (p *peer) status() packsearch.ServerStatus {
	status := p.report.Load().Status()
	if p.dead {
		status.State = "dead"
	} else if !p.failingSince.IsZero() {
		status.State = "unreachable"
	}
	return status
}

func (r *Router) packStatus(head *store.Pack, problems []string) packsearch.PackStatus {
	slices.Sort(problems)
	pack := packsearch.PackStatus{PackInfo: head.Info(), Published: head.Published, Servers: []string{}, Problems: problems}
	if g := r.table.Load().current(head.ID); g != nil && g.copies((*peer).isUp) > 0 {
		pack.Serving, pack.Copies = g.Generation, g.copies((*peer).isUp)
		for _, p := range slices.Concat(g.holders...) {
			if p.isUp() {
				pack.Servers = append(pack.Servers, p.report.Load().ID)
			}
		}
		slices.Sort(pack.Servers)
		pack.Servers = slices.Compact(pack.Servers)
	}
	if pack.Serving == 0 && len(problems) == 0 {
		switch {
		case !r.isAnyServerUp():
			pack.Problems = []string{"not placed: no server is up"}
		case r.planner == "":
			pack.Problems = []string{"not placed: no router is planning"}
		default:
			pack.Problems = []string{"not loaded yet"}
		}
	}
	return pack
}
