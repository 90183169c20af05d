// Package simulation runs the real planner against a model of servers that join, drain and die
// while sites grow, and fails when a plan or its effect breaks one of the planner's promises.
package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/placement"
)

// A Setting describes a run. Servers have 5 to 7 GB each.
type Setting struct {
	Seed                             uint64
	Sites, Servers, Replicas, Events int
	// Fill is the share of all the space that the copies take at the start.
	Fill float64
}

// An Outcome counts what happened.
type Outcome struct {
	// Events and Moves are by cause. A move is a copy taken from a live server.
	Events, Moves map[string]int
	// Times has how long each plan took.
	Times []time.Duration
	// Unserved is the most slots that had no copy once an event had settled, and Short those with too few.
	Unserved, Short int
}

type world struct {
	Setting
	Outcome
	random  *rand.Rand
	sizes   []int64 // by site
	heads   [][]cluster.File
	servers []*server
	joined  int
	plan    *cluster.Plan
}

type server struct {
	cluster.Report
	files map[cluster.Slot]cluster.File
}

const partBytes = 1 << 30

// Run returns an error at the first broken promise.
func Run(s Setting) (Outcome, error) {
	w := &world{Setting: s, random: rand.New(rand.NewPCG(s.Seed, 0)), sizes: make([]int64, s.Sites), heads: make([][]cluster.File, s.Sites)}
	w.Outcome = Outcome{Events: map[string]int{}, Moves: map[string]int{}}
	for range s.Servers {
		w.join()
	}
	weights, total := make([]float64, s.Sites), 0.0
	for site := range weights {
		weights[site] = math.Exp(2 * w.random.NormFloat64()) // a few huge sites, and a long tail
		total += weights[site]
	}
	for site, weight := range weights {
		w.publish(site, int64(weight/total*s.Fill*6e9*float64(s.Servers)/float64(s.Replicas)))
	}
	cause := "start"
	for event := 0; event <= s.Events; event++ {
		w.Outcome.Events[cause]++
		if err := w.settle(cause); err != nil {
			return w.Outcome, fmt.Errorf("seed %d, event %d (%s): %w", s.Seed, event, cause, err)
		}
		cause = w.happen()
	}
	return w.Outcome, nil
}

func (w *world) join() {
	w.joined++
	report := cluster.Report{ID: fmt.Sprint("s", w.joined), Space: 5e9 + w.random.Int64N(2e9), Traffic: w.random.Int64N(200)}
	w.servers = append(w.servers, &server{report, map[cluster.Slot]cluster.File{}})
}

func (w *world) publish(site int, size int64) {
	generation := int64(1)
	if w.heads[site] != nil {
		generation = w.heads[site][0].Generation + 1
	}
	w.sizes[site], w.heads[site] = max(size, 20<<10), nil
	parts := int(w.sizes[site]/partBytes) + 1
	for part := range parts {
		w.heads[site] = append(w.heads[site], cluster.File{
			Slot: cluster.Slot{Kind: "host", Name: fmt.Sprint("site", site), Part: part},
			Pack: fmt.Sprint(site, "/", generation), Generation: generation, Parts: parts, Bytes: w.sizes[site] / int64(parts),
		})
	}
}

func (w *world) happen() (cause string) {
	victim := w.random.IntN(len(w.servers))
	switch kind := w.random.IntN(5); {
	case kind == 0:
		for range w.Sites / 20 {
			site := w.random.IntN(w.Sites)
			w.publish(site, int64(float64(w.sizes[site])*(0.9+0.3*w.random.Float64())))
		}
		return "growth"
	case kind == 1:
		for _, s := range w.servers {
			s.Traffic = w.random.Int64N(200)
		}
		return "traffic"
	case kind == 2 || len(w.servers) < w.Servers:
		w.join()
		return "join"
	case kind == 3:
		w.servers[victim].Draining = true
		return "drain"
	}
	w.servers = slices.Delete(w.servers, victim, victim+1)
	return "death"
}

// settle plans and lets some of the servers act, again and again, until nothing changes.
func (w *world) settle(cause string) error {
	files := slices.Concat(w.heads...)
	heads := map[cluster.Slot]cluster.File{}
	for _, f := range files {
		heads[f.Slot] = f
	}
	for step, busy := 0, true; busy; step++ {
		if step == 50 {
			return fmt.Errorf("the cluster has not settled after %d plans", step)
		}
		last, served := w.plan, w.copies()
		var servers []placement.Server
		for _, report := range w.reports() {
			servers = append(servers, placement.Server{Report: report})
		}
		start := time.Now()
		w.plan = placement.Next(files, servers, last, w.Replicas)
		if w.Times, busy = append(w.Times, time.Since(start)), w.plan != last; busy {
			w.plan.Generation = cmp.Or(last, &cluster.Plan{}).Generation + 1
			if err := w.checkPlan(last, heads, cause); err != nil {
				return err
			}
		}
		covered := w.plan.Covered(w.reports())
		for _, s := range w.servers {
			// At first only some act, so that the planner also sees moves under way.
			busy = step == 0 && w.random.IntN(2) == 0 || s.follow(w.plan, heads, covered) || busy
			if s.Used > s.Space {
				return fmt.Errorf("server %s holds %d bytes in a space of %d", s.ID, s.Used, s.Space)
			}
		}
		now := w.copies()
		for slot := range heads {
			if served[slot] > 0 && now[slot] == 0 {
				return fmt.Errorf("the last copy of %v was dropped", slot)
			}
		}
	}
	w.servers = slices.DeleteFunc(w.servers, func(s *server) bool { return s.Draining })
	unserved, short, copies := 0, 0, w.copies()
	for slot := range heads {
		if copies[slot] == 0 {
			unserved++
		} else if copies[slot] < w.Replicas {
			short++
		}
	}
	w.Unserved, w.Short = max(w.Unserved, unserved), max(w.Short, short)
	return nil
}

// checkPlan works out for itself which moves have a cause.
func (w *world) checkPlan(last *cluster.Plan, heads map[cluster.Slot]cluster.File, cause string) error {
	last = cmp.Or(last, &cluster.Plan{})
	before, after := last.Holders(), w.plan.Holders()
	isNew := func(id string) bool { _, known := last.Servers[id]; return !known }
	isLive := func(id string) bool { _, live := w.plan.Servers[id]; return live }
	for _, s := range w.servers {
		bytes, _ := weigh(w.plan.Servers[s.ID], heads)
		_, needed := weigh(last.Servers[s.ID], heads)
		gained := slices.DeleteFunc(slices.Clone(w.plan.Servers[s.ID]), func(slot cluster.Slot) bool { return slices.Contains(before[slot], s.ID) })
		if bytes > s.Space && len(gained) > 0 {
			return fmt.Errorf("server %s was given %d bytes for a space of %d", s.ID, bytes, s.Space)
		}
		tookFirstCopy := slices.ContainsFunc(gained, func(slot cluster.Slot) bool {
			return !slices.ContainsFunc(before[slot], func(id string) bool { return isLive(id) && slices.Contains(after[slot], id) })
		})
		for _, slot := range last.Servers[s.ID] {
			if _, exists := heads[slot]; !exists || slices.Contains(after[slot], s.ID) {
				continue
			}
			if !s.Draining && needed <= s.Space && !tookFirstCopy && !slices.ContainsFunc(after[slot], isNew) {
				return fmt.Errorf("%v left server %s for no cause", slot, s.ID)
			}
			w.Moves[cause]++
		}
	}
	return nil
}

// weigh returns the bytes of some slots, and the space that they need with room to swap.
func weigh(slots []cluster.Slot, heads map[cluster.Slot]cluster.File) (bytes, needed int64) {
	var split, largest int64
	for _, slot := range slots {
		f := heads[slot]
		if bytes += f.Bytes; f.Parts > 1 {
			split += f.Bytes
		} else {
			largest = max(largest, f.Bytes)
		}
	}
	return bytes, bytes + split + largest
}

// follow downloads what there is room for, and drops what others have taken over. It reports any change.
func (s *server) follow(plan *cluster.Plan, heads map[cluster.Slot]cluster.File, covered func(cluster.File) bool) (changed bool) {
	changed, s.Plan = s.Plan != plan.Generation, plan.Generation
	wanted := map[cluster.Slot]bool{}
	for _, slot := range plan.Servers[s.ID] {
		wanted[slot] = true
		if head, old := heads[slot], s.files[slot]; old != head && s.Used+head.Bytes <= s.Space {
			s.files[slot], s.Used, changed = head, s.Used+head.Bytes-old.Bytes, true
		}
	}
	for slot, f := range s.files {
		if head, exists := heads[slot]; !wanted[slot] && (!exists || covered(head)) {
			delete(s.files, slot)
			s.Used, changed = s.Used-f.Bytes, true
		}
	}
	return changed
}

func (w *world) reports() (reports []*cluster.Report) {
	for _, s := range w.servers {
		report := s.Report
		report.Holds = slices.Collect(maps.Values(s.files))
		reports = append(reports, &report)
	}
	return reports
}

func (w *world) copies() map[cluster.Slot]int {
	copies := map[cluster.Slot]int{}
	for _, s := range w.servers {
		for slot := range s.files {
			copies[slot]++
		}
	}
	return copies
}
