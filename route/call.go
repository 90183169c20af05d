package route

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
)

const (
	// callTimeout is a little more than a server allows a query.
	callTimeout = 6 * time.Second
	// catchUp is how long a query that found no holder waits for the servers' news.
	catchUp = 300 * time.Millisecond
)

// errNoAnswer means that every holder was tried. It names no server, since visitors see it.
var errNoAnswer = fmt.Errorf("%w: no server that holds the pack answered", packsearch.ErrUnavailable)

// call returns the first answer that is not a server's fault. It tries the
// next choice when one fails, and beside it when one is slow.
func (r *Router) call(ctx context.Context, q *request, list []choice) (*reply, error) {
	type outcome struct {
		*reply
		from *peer
	}
	if len(list) == 0 {
		return nil, errNoAnswer
	}
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if len(list) == 1 {
		if answer := r.try(bounded, list[0].peer, q); answer != nil {
			return answer, nil
		}
		return nil, noAnswer(ctx)
	}
	outcomes, tried, waiting := make(chan outcome, len(list)), 0, 0
	start := func() {
		p := list[tried].peer
		tried, waiting = tried+1, waiting+1
		go func() { outcomes <- outcome{r.try(bounded, p, q), p} }()
	}
	slow := time.NewTimer(r.options.SlowAfter)
	defer slow.Stop()
	for start(); waiting > 0; {
		select {
		case o := <-outcomes:
			if waiting--; o.reply != nil {
				if waiting > 0 && o.from != list[0].peer {
					list[0].slow.Store(true)
				}
				return o.reply, nil
			}
			if tried < len(list) && bounded.Err() == nil {
				start()
			}
		case <-slow.C:
			// Slowness alone is no reason to answer from an older pack, nor to double all the work under overload.
			if tried < len(list) && (list[tried-1].down.Load() ||
				list[tried].age <= list[0].age && r.doubled.Load() <= int64(r.options.MaxInFlight/4)) {
				r.doubled.Add(1)
				defer r.doubled.Add(-1)
				start()
			}
			slow.Reset(r.options.SlowAfter)
		}
	}
	return nil, noAnswer(ctx)
}

func noAnswer(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errNoAnswer
}

// try returns nil if another server might do better.
func (r *Router) try(ctx context.Context, p *peer, q *request) *reply {
	p.inFlight.Add(1)
	defer p.inFlight.Add(-1)
	answer, err := r.send(ctx, p, q)
	switch {
	case err != nil && ctx.Err() != nil:
	case err != nil, answer.status == http.StatusForbidden: // It has gone, or started again with a new token.
		if !p.down.Swap(true) {
			r.probing.Wake()
		}
	case answer.status < http.StatusInternalServerError && answer.isFromAPI():
		return answer
	}
	return nil
}

// isFromAPI tells a refusal of the query from that of a proxy, or of another program on the server's old port.
func (a *reply) isFromAPI() bool {
	return a.status == http.StatusOK || a.status == http.StatusNotModified || a.header.Get("Content-Type") == "application/problem+json"
}

// route admits a query, and gives the work the generation that should answer it.
// A pack may have moved a moment ago, so work that finds no holder is repeated with each newer table.
func (r *Router) route(ctx context.Context, asked cluster.Name, work func(*table, cluster.Name, *generation) error) error {
	defer r.inFlight.Add(-1)
	if r.inFlight.Add(1) > int64(r.options.MaxInFlight) {
		return fmt.Errorf("%w: the router has too many queries under way", packsearch.ErrUnavailable)
	}
	var patience <-chan time.Time
	for start := time.Now(); ; {
		t := r.table.Load()
		name, err := t.contents.Find(asked)
		if err != nil {
			return err
		}
		g := t.current(t.routes[name])
		if g == nil {
			err = fmt.Errorf("%w: no server holds the pack of %s", packsearch.ErrUnavailable, name.Name)
		} else if err = work(t, name, g); !errors.Is(err, errNoAnswer) {
			return err
		}
		// Without this limit, sites that nobody holds could fill the router.
		if time.Since(start) > callTimeout/2 || r.inFlight.Load() > int64(r.options.MaxInFlight/2) {
			return err
		}
		if patience == nil {
			patience = time.After(catchUp)
			r.probing.Wake()
		}
		select {
		case <-t.replaced:
		case <-patience:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
