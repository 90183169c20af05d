package debounce

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// A rig runs a loop with the default timers, and notes the second at which each build is admitted.
type rig struct {
	Loop[string]
	start time.Time

	guard  sync.Mutex
	signs  map[string]Sign
	starts map[string][]float64
}

func run(t *testing.T, build func(name string) error, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{start: time.Now(), starts: map[string][]float64{}}
		r.Logger = slog.New(slog.DiscardHandler)
		r.Signs = func(context.Context, bool) (map[string]Sign, error) {
			r.guard.Lock()
			defer r.guard.Unlock()
			return r.signs, nil
		}
		r.Build = func(_ context.Context, name string, _ time.Time, turn *Turn) (bool, error) {
			if name != "small" {
				if err := turn.Admit(largeBytes); err != nil {
					return false, err
				}
			}
			r.guard.Lock()
			r.starts[name] = append(r.starts[name], time.Since(r.start).Seconds())
			r.guard.Unlock()
			return false, build(name)
		}
		go r.Run(t.Context(), func() func() { return func() {} })
		synctest.Wait()
		test(r)
	})
}

func (r *rig) startsAfter(wait time.Duration, name string) []float64 {
	time.Sleep(wait)
	r.guard.Lock()
	defer r.guard.Unlock()
	return r.starts[name]
}

func (r *rig) sign(name string, at time.Time) {
	r.guard.Lock()
	defer r.guard.Unlock()
	r.signs = map[string]Sign{name: {Token: at.String(), At: at}}
}

func succeed(string) error { return nil }

func TestAPollAfterAHintDelaysNothing(t *testing.T) {
	run(t, succeed, func(r *rig) {
		time.Sleep(time.Second / 2)
		r.sign("a", time.Now())
		r.Ping("a")
		assert.Equal(t, []float64{3.5}, r.startsAfter(time.Hour, "a"))
	})
}

func TestTheBucketsClockIsNotTrusted(t *testing.T) {
	for skew, want := range map[time.Duration]float64{time.Hour: 5, -time.Hour: 3} {
		run(t, succeed, func(r *rig) {
			r.sign("a", time.Now().Add(skew))
			assert.Equal(t, []float64{want}, r.startsAfter(time.Minute, "a"))
		})
	}
}

func TestASweepChecksWhatLooksUnchanged(t *testing.T) {
	run(t, succeed, func(r *rig) {
		r.sign("a", time.Now())
		assert.Len(t, r.startsAfter(sweepEvery+time.Minute, "a"), 2)
	})
}

func TestFailuresBackOffUntilTheNextPing(t *testing.T) {
	run(t, func(string) error { return io.ErrNoProgress }, func(r *rig) {
		r.Ping("a")
		time.Sleep(30 * time.Second)
		r.Ping("a")
		assert.Equal(t, []float64{3, 6, 12, 24, 33}, r.startsAfter(10*time.Second, "a"))
	})
}

func TestLargeBuildsTakeTurnsAndHoldUpNoSmallOne(t *testing.T) {
	slow := func(name string) error {
		if name != "small" {
			time.Sleep(100 * time.Second)
		}
		return nil
	}
	run(t, slow, func(r *rig) {
		large := []string{"a", "b", "c", "d", "e", "f"}
		for _, name := range large {
			r.Ping(name)
		}
		time.Sleep(10 * time.Second)
		r.Ping("small")
		assert.Equal(t, []float64{13}, r.startsAfter(time.Hour, "small"))
		var starts []float64
		for _, name := range large {
			starts = append(starts, r.startsAfter(0, name)...)
		}
		assert.ElementsMatch(t, []float64{3, 103, 203, 303, 403, 503}, starts)
	})
}
