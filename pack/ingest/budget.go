package ingest

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// A budget bounds the bytes that one stage has handed to the next, to twice the size that it calls large.
type budget struct {
	free  *semaphore.Weighted
	large int64
}

func newBudget(large int64) budget { return budget{semaphore.NewWeighted(2 * large), large} }

// spend calls hand once there is room for size bytes, which the next stage must release.
// After a large page it waits for that, so that no other is read while the copies of this one are alive.
func (b budget) spend(ctx context.Context, size int64, hand func()) error {
	if err := b.free.Acquire(ctx, min(size, b.large)); err != nil {
		return err
	}
	if hand(); size < b.large {
		return ctx.Err()
	}
	if err := b.free.Acquire(ctx, 2*b.large); err != nil {
		return err
	}
	b.free.Release(2 * b.large)
	return nil
}

func (b budget) release(size int64) { b.free.Release(min(size, b.large)) }
