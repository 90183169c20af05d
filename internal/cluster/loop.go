package cluster

import (
	"context"
	"log/slog"
	"time"
)

// A Loop repeats a step, and can be woken to take it early. Make one with [NewLoop].
type Loop chan struct{}

// NewLoop returns a loop that is not running.
func NewLoop() Loop { return make(Loop, 1) }

// Wake makes a step begin after this call. It does not block.
func (l Loop) Wake() {
	select {
	case l <- struct{}{}:
	default:
	}
}

// Run takes the step now, and again after the wait that it returns, until ctx ends.
// An error is logged as trouble when it is not the one that came before.
func (l Loop) Run(ctx context.Context, log *slog.Logger, trouble string, step func() (time.Duration, error)) {
	const rest = 20 * time.Millisecond // lets a burst of hints share a step
	for last := ""; ctx.Err() == nil; {
		wait, err := step()
		if err == nil {
			last = ""
		} else if err.Error() != last && ctx.Err() == nil {
			last = err.Error()
			log.Error(trouble, "error", err)
		}
		Sleep(ctx, min(rest, wait))
		select {
		case <-ctx.Done():
		case <-l:
		case <-time.After(wait - rest):
		}
	}
}

// Sleep waits for a time, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
