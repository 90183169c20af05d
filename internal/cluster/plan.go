package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/packsearch/packsearch/internal/store"
)

// A Slot is one part of a pack in whichever generation is the newest: the unit of placement.
type Slot struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Part int    `json:"part,omitempty"`
}

// ID names the slot's series of packs.
func (s Slot) ID() store.ID { return store.ID{Kind: s.Kind, Name: s.Name} }

// Compare orders slots by name.
func (s Slot) Compare(other Slot) int {
	if s.Name != other.Name {
		return strings.Compare(s.Name, other.Name)
	}
	return cmp.Or(strings.Compare(s.Kind, other.Kind), s.Part-other.Part)
}

// A Plan says what each server should hold. It is not changed once it is shared.
type Plan struct {
	Generation int64 `json:"generation"`
	Replicas   int   `json:"replicas"`
	// Servers has each live server that is not draining, by ID.
	Servers map[string][]Slot `json:"servers"`
	// Shortfalls says why some slots have too few copies, or too little room.
	Shortfalls []Shortfall `json:"shortfalls,omitempty"`
}

// A Shortfall is a slot that could not be placed as it should be.
type Shortfall struct {
	Slot
	Cause string `json:"cause"`
}

// Holders returns the IDs of the servers that should hold each slot.
func (p *Plan) Holders() map[Slot][]string {
	holders := map[Slot][]string{}
	for server, slots := range p.Servers {
		for _, slot := range slots {
			holders[slot] = append(holders[slot], server)
		}
	}
	return holders
}

// Covered returns a test of whether the servers that should hold a file report serving it, under
// this plan or a newer one. Only then may another server drop its copy, or an older generation.
func (p *Plan) Covered(reports []*Report) func(File) bool {
	holders, serving := p.Holders(), map[File]int{}
	for _, report := range reports {
		if report.Plan < p.Generation || report.Draining {
			continue
		}
		for _, file := range report.Holds {
			if slices.Contains(holders[file.Slot], report.ID) {
				serving[file]++
			}
		}
	}
	return func(file File) bool { return serving[file] >= max(1, min(p.Replicas, len(holders[file.Slot]))) }
}

func planKey(generation int64) string { return fmt.Sprintf("%s%019d", plansPrefix, generation) }

// Plan returns the plan in force: known, which may be nil, unless the bucket has a newer one.
func (r *Roster) Plan(ctx context.Context, known *Plan) (*Plan, error) {
	for _, o := range slices.Backward(r.plans) {
		if known != nil && o.Key <= planKey(known.Generation) {
			break
		}
		plan, err := read[Plan](ctx, r.bucket, o.Key)
		if err == nil && planKey(plan.Generation) == o.Key {
			return plan, nil
		}
		if err != nil && !errors.Is(err, errMalformed) {
			return known, err
		}
	}
	return known, nil
}

// Publish gives a plan the next generation, and puts it in force.
func (r *Roster) Publish(ctx context.Context, plan *Plan) error {
	plan.Generation = time.Now().UnixMicro()
	for _, o := range r.plans {
		generation, _ := strconv.ParseInt(strings.TrimPrefix(o.Key, plansPrefix), 10, 64)
		plan.Generation = max(plan.Generation, generation+1)
	}
	defer r.bucket.Announce(ctx, News)
	return write(ctx, r.bucket, planKey(plan.Generation), plan)
}
