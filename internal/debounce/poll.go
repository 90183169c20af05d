package debounce

import (
	"context"
	"time"
)

// A poller turns changed signs into pings.
type poller[Name comparable] struct {
	loop          *Loop[Name]
	tokens        map[Name]string
	polled, swept time.Time
	failing       bool
}

func (p *poller[Name]) poll(ctx context.Context) bool {
	l, start := p.loop, time.Now()
	sweep := p.swept.IsZero() || start.Sub(p.swept) >= sweepEvery
	signs, err := l.Signs(ctx, sweep)
	if err != nil && !p.failing && ctx.Err() == nil {
		l.Logger.Error("the bucket cannot be read, so nothing will change", "error", err)
	}
	if err == nil && p.failing {
		l.retryNow()
	}
	if p.failing = err != nil; p.failing {
		return false
	}
	now, tokens := time.Now(), make(map[Name]string, len(signs))
	for name, sign := range signs {
		token, known := p.tokens[name]
		if tokens[name] = sign.Token; known && token == sign.Token && !sweep {
			continue
		}
		// A change counts from when it was made, so that seeing it again after its hint delays nothing.
		// The bucket has its own clock, which is believed only as far as the polls bear it out.
		at := sign.At
		if at.IsZero() || at.After(now) {
			at = now
		} else if at.Before(p.polled) {
			at = p.polled
		}
		l.ping(name, at)
	}
	if p.tokens, p.polled = tokens, start; sweep {
		p.swept = start
	}
	return true
}
