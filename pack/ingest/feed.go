package ingest

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
)

// largeInput is the size from which a record or a file is worked on alone.
const largeInput = 8 << 20

// A feed turns one source's input into items on all cores, and keeps their order.
type feed struct {
	*Options
	ctx         context.Context
	todo, order chan *job
	room        budget
	done, total atomic.Int64
}

type job struct {
	where  string
	size   int64
	work   func() item
	result chan item
}

// feed accepts what produce submits. It does not wait for a producer that is stuck in a read when ctx ends.
func (r *run) feed(ctx context.Context, name string, produce func(*feed) error) error {
	const queued = 256
	f := &feed{Options: &r.Options, ctx: ctx, todo: make(chan *job, queued), order: make(chan *job, queued), room: newBudget(largeInput)}
	var err error
	go func() {
		defer close(f.order)
		defer close(f.todo)
		err = produce(f)
	}()
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for j := range f.todo {
				if ctx.Err() == nil {
					j.result <- guarded(j.where, j.work)
				}
			}
		}()
	}
	for {
		j, open := receive(ctx, f.order)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if !open {
			return err
		}
		if it, ok := receive(ctx, j.result); ok && ctx.Err() == nil {
			if it.doc != nil && it.origin == fromRecord {
				it.doc.recordBytes = j.size
			}
			r.accept(it)
			f.room.release(j.size)
			r.progress(Progress{Source: name, Done: f.done.Load(), Total: f.total.Load()})
		}
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, ok bool) {
	select {
	case value, ok = <-from:
	case <-ctx.Done():
	}
	return value, ok
}

// guarded makes a parser's panic the fault of one page.
func guarded(where string, work func() item) (it item) {
	defer func() {
		if cause := recover(); cause != nil {
			it = item{Notice: faulty(where, fmt.Errorf("it could not be parsed: %v", cause))}
		}
	}()
	return work()
}

// submit queues work on input of a size. It fails only when the run is ending.
func (f *feed) submit(where string, size int64, work func() item) error {
	j := &job{where: where, size: size, work: work, result: make(chan item, 1)}
	return f.room.spend(f.ctx, size, func() {
		select {
		case f.order <- j:
			f.todo <- j
		case <-f.ctx.Done():
		}
	})
}

// skip queues a notice, so that it keeps its place.
func (f *feed) skip(n Notice) error {
	return f.submit(n.Where, 0, func() item { return item{Notice: n} })
}

// counted adds the bytes read to a count.
type counted struct {
	io.Reader
	count *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}
