// Package debounce decides when packs are built. Pack and overpack share it.
package debounce

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/packsearch/packsearch"
)

// Timers say when a name is built. A zero field takes its default.
type Timers struct {
	// Quiet is how long a name must go without a change, 3 seconds by default.
	Quiet time.Duration
	// MaxWait is the longest that changes can put a build off, a minute by default.
	MaxWait time.Duration
	// Poll is how often the bucket is asked for changes that sent no hint, 2 seconds by default.
	Poll time.Duration
}

// sweepEvery is how often every name is checked, whatever its sign says, besides at the start.
const sweepEvery = 24 * time.Hour

// A Sign is what polling sees of a name. When the token changes, so has the name.
type Sign struct {
	Token string
	// At is when that happened, if it is known.
	At time.Time
}

// A Loop builds each name once its changes have stopped, or have gone on too long.
type Loop[Name comparable] struct {
	// Signs returns the signs of the names. In a sweep it must not leave out any for looking current.
	Signs func(ctx context.Context, sweep bool) (map[Name]Sign, error)
	// Build brings a name up to date with changes made before a time, and reports whether it had to.
	Build func(ctx context.Context, name Name, changed time.Time, turn *Turn) (bool, error)
	Timers
	Logger *slog.Logger

	pollNow  chan struct{}
	lanes    *lanes
	ctx      context.Context
	building sync.WaitGroup

	mu      sync.Mutex
	names   map[Name]*state
	stopped bool
}

// state is kept for a name while it waits or is being built.
type state struct {
	first, last time.Time // of the changes that wait; zero if none does
	timer       *time.Timer
	running     bool
	failures    int
}

// Run polls and builds until ctx ends. It calls listen once Ping and PollNow may be
// called, and what that returns when they need no longer be. A loop runs once.
func (l *Loop[Name]) Run(ctx context.Context, listen func() (stop func())) {
	l.Timers = Timers{
		Quiet: positive(l.Quiet, 3*time.Second), MaxWait: positive(l.MaxWait, max(time.Minute, l.Quiet)),
		Poll: positive(l.Poll, 2*time.Second),
	}
	l.ctx, l.lanes, l.pollNow, l.names = ctx, newLanes(), make(chan struct{}, 1), map[Name]*state{}
	defer l.stop()
	defer listen()()
	p := poller[Name]{loop: l}
	tick := time.NewTicker(l.Poll)
	defer tick.Stop()
	for {
		var retry <-chan time.Time
		if !p.poll(ctx) { // A hint may have asked for it, and the next tick may be far off.
			retry = time.After(l.Quiet)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		case <-retry:
		case <-l.pollNow:
		}
	}
}

func positive(d, otherwise time.Duration) time.Duration { return cmp.Or(max(d, 0), otherwise) }

func (l *Loop[Name]) stop() {
	l.mu.Lock()
	l.stopped = true
	for _, s := range l.names {
		s.timer.Stop()
	}
	l.mu.Unlock()
	l.building.Wait()
}

// PollNow polls without waiting for the interval.
func (l *Loop[Name]) PollNow() {
	select {
	case l.pollNow <- struct{}{}:
	default:
	}
}

// Ping resets a name's timer.
func (l *Loop[Name]) Ping(name Name) { l.ping(name, time.Now()) }

func (l *Loop[Name]) ping(name Name, at time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return
	}
	s := l.names[name]
	if s == nil {
		s = &state{}
		s.timer = time.AfterFunc(l.MaxWait, func() { l.fire(name, s) })
		l.names[name] = s
	}
	l.note(s, at)
}

func (l *Loop[Name]) note(s *state, change time.Time) {
	if s.first.IsZero() {
		s.first = change
	}
	if change.After(s.last) {
		s.last = change
	}
	s.timer.Reset(l.remaining(s))
}

func (l *Loop[Name]) remaining(s *state) time.Duration {
	return min(time.Until(s.last.Add(l.Quiet)), time.Until(s.first.Add(l.MaxWait)))
}

func (l *Loop[Name]) fire(name Name, s *state) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped || s.running || l.names[name] != s || !s.first.IsZero() && l.remaining(s) > 0 { // A ping can overtake a timer.
		return
	}
	changed := cmp.Or(s.last, time.Now())
	s.running, s.first, s.last = true, time.Time{}, time.Time{}
	l.building.Go(func() {
		var built bool
		err := l.lanes.run(l.ctx, func(turn *Turn) (err error) {
			built, err = l.Build(l.ctx, name, changed, turn)
			return err
		})
		l.finish(name, s, built, err)
	})
}

const longestRetry = 5 * time.Minute

func (l *Loop[Name]) finish(name Name, s *state, built bool, err error) {
	failed := err != nil && !errors.Is(err, packsearch.ErrNotFound)
	if failed && l.ctx.Err() == nil {
		l.Logger.Error("not built, and will be tried again", "name", name, "error", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s.running = false
	if s.failures++; !failed {
		s.failures = 0
	}
	switch {
	case l.stopped:
	case !s.first.IsZero():
		s.timer.Reset(l.remaining(s))
	case failed:
		s.timer.Reset(min(l.Quiet<<min(s.failures-1, 20), longestRetry))
	case built: // A racing builder may have left an older state at the head.
		l.note(s, time.Now())
	default:
		delete(l.names, name)
	}
}

// retryNow cuts short the waits of the names that failed.
func (l *Loop[Name]) retryNow() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.names {
		if s.failures > 0 && s.first.IsZero() && !s.running {
			s.timer.Reset(0)
		}
	}
}
