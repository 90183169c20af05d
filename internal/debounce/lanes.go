package debounce

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Large builds run one at a time, which bounds memory and scratch space.
// Small ones have lanes of their own, so that they never wait for a large one.
const (
	smallLanes = 4
	largeBytes = 16 << 20
)

type lanes struct{ small, large *semaphore.Weighted }

func newLanes() *lanes { return &lanes{semaphore.NewWeighted(smallLanes), semaphore.NewWeighted(1)} }

// A Turn is a build's place in a lane. A nil Turn admits anything.
type Turn struct {
	lanes *lanes
	held  *semaphore.Weighted
}

var errLaneTaken = errors.New("another large build is running")

// Admit is called by a build that has learned the size of its inputs. If it gets an error it must
// return that, and will be run again in its turn: waiting would hold a listing that grows stale.
func (t *Turn) Admit(bytes int64) error {
	if t == nil || bytes < largeBytes || t.held == t.lanes.large {
		return nil
	}
	if !t.lanes.large.TryAcquire(1) {
		return errLaneTaken
	}
	t.held.Release(1)
	t.held = t.lanes.large
	return nil
}

func (l *lanes) run(ctx context.Context, build func(*Turn) error) error {
	err := l.runIn(ctx, l.small, build)
	if errors.Is(err, errLaneTaken) {
		return l.runIn(ctx, l.large, build)
	}
	return err
}

func (l *lanes) runIn(ctx context.Context, lane *semaphore.Weighted, build func(*Turn) error) error {
	if err := lane.Acquire(ctx, 1); err != nil {
		return err
	}
	turn := &Turn{l, lane}
	defer func() { turn.held.Release(1) }()
	return build(turn)
}

// All builds each name once, now. It returns the results of those that did not fail, in order.
func All[Name, Result any](ctx context.Context, names []Name, build func(Name, *Turn) (Result, error)) ([]Result, error) {
	l, results, failures := newLanes(), make([]Result, len(names)), make([]error, len(names))
	var builds sync.WaitGroup
	for i, name := range names {
		builds.Go(func() {
			failures[i] = l.run(ctx, func(turn *Turn) (err error) {
				results[i], err = build(name, turn)
				return err
			})
		})
	}
	builds.Wait()
	good := results[:0]
	for i, err := range failures {
		if err == nil {
			good = append(good, results[i])
		}
	}
	if err := errors.Join(failures...); err == nil || ctx.Err() == nil {
		return good, err
	}
	return good, ctx.Err()
}
