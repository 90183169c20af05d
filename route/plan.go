package route

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/placement"
	"github.com/packsearch/packsearch/pack/hint"
)

// readRoster renews the router's lease, finds the servers and the plan, and plans if no lower router is alive.
func (r *Router) readRoster(ctx context.Context) error {
	r.rosterTurn.Lock()
	defer r.rosterTurn.Unlock()
	ctx, cancel := context.WithTimeout(ctx, cluster.BucketTimeout)
	defer cancel()
	roster, err := r.currentRoster(ctx)
	if err == nil && roster.IsEmpty() && !r.options.Watch {
		err = r.readContents(ctx) // It fails if the packs have gone too.
	}
	if err == nil {
		err = r.discover(ctx, roster)
	}
	if err != nil {
		return err
	}
	plan, err := roster.Plan(ctx, r.plan)
	if err != nil {
		return err
	}
	if !r.options.Watch {
		err = roster.Beat(ctx, r.options.ID)
	}
	r.adopt(plan, roster.Planner())
	if r.options.Watch || roster.Planner() != r.options.ID {
		r.planned = nil
		return err
	}
	return errors.Join(err, r.replan(ctx, roster))
}

// currentRoster lists the roster only if it may have changed.
func (r *Router) currentRoster(ctx context.Context) (*cluster.Roster, error) {
	if r.roster != nil && r.roster.Planner() != r.planner { // Its lease has ended, or was renewed unseen.
		r.rosterWatch.Doubt()
	}
	err := r.rosterWatch.Poll(ctx, r.store, cluster.News, func() (err error) {
		r.roster, err = cluster.List(ctx, r.store)
		return err
	})
	return r.roster, err
}

func (r *Router) adopt(plan *cluster.Plan, planner string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.planner = planner; r.known.IsZero() {
		r.known = time.Now()
	}
	if plan != r.plan {
		r.plan, r.planned = plan, nil
		r.tellServers()
	}
}

func (r *Router) replan(ctx context.Context, roster *cluster.Roster) error {
	t, servers := r.census()
	// With no server in sight, the fault is more likely this router's.
	if t == r.planned || t.contents == nil || len(servers) == 0 {
		return nil
	}
	var files []cluster.File
	for _, pack := range t.contents.Needed {
		files = append(files, cluster.Files(pack)...)
	}
	last := r.plan
	next := placement.Next(files, servers, last, r.options.Replicas)
	if next == last {
		r.planned = t
		return nil
	}
	if err := roster.Publish(ctx, next); err != nil {
		return err
	}
	r.options.Logger.Info("planned", "servers", len(next.Servers), "files", len(files), "shortfalls", len(next.Shortfalls))
	r.adopt(next, r.options.ID)
	r.notify(last, next)
	return roster.Tidy(ctx)
}

// census returns the table and the servers that are not dead, or none until each has been probed.
func (r *Router) census() (t *table, servers []placement.Server) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.peers {
		if !p.probed {
			return r.table.Load(), nil
		}
		if !p.dead {
			servers = append(servers, placement.Server{Report: p.report.Load(), Unreachable: !p.failingSince.IsZero()})
		}
	}
	return r.table.Load(), servers
}

// notify sends a hint to each server whose entry has changed.
func (r *Router) notify(last, next *cluster.Plan) {
	if r.options.ServerTopic == "" {
		r.options.Hints.Send(hint.Hint{Kind: hint.Plan})
		return
	}
	for id, slots := range next.Servers {
		if last == nil || !slices.Equal(slots, last.Servers[id]) {
			r.options.Hints.SendTo(strings.ReplaceAll(r.options.ServerTopic, "{id}", url.QueryEscape(id)), hint.Hint{Kind: hint.Plan, Name: id})
		}
	}
}

func (r *Router) resign(ctx context.Context) {
	r.rosterTurn.Lock()
	defer r.rosterTurn.Unlock()
	if r.options.Watch {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cluster.RouterBeat)
	defer cancel()
	if err := cluster.Resign(ctx, r.store, r.options.ID); err != nil {
		r.options.Logger.Warn("the next router plans when this one's lease ends", "error", err)
	}
}
