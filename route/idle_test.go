package route_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/store/faulty"
	"github.com/packsearch/packsearch/route"
	"github.com/packsearch/packsearch/serp/site"
)

// poll is a little more than the default.
const poll = 2500 * time.Millisecond

// start runs a role until the function that it returns is called, or the test ends.
func (r *rig) start(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(r, run(ctx)) })
	r.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

func (r *rig) statusAfter(wait time.Duration, router *route.Router) packsearch.Status {
	<-time.After(wait)
	status, err := router.Status(r.Context())
	require.NoError(r, err)
	return status
}

func TestAnIdleRouterSeldomLists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a", "b")
		r.publish(0, benefitsPage)
		var listings atomic.Int64
		router := route.New(faulty.Wrap(r.bucket, func(op faulty.Op, _ string) error {
			if op == faulty.List {
				listings.Add(1)
			}
			return nil
		}), &route.Options{Transport: r})
		r.start(router.Run)
		r.start(r.servers[0].Run)
		require.Len(t, r.statusAfter(10*time.Second, router).Servers, 1)

		listings.Store(0)
		<-time.After(10 * time.Minute)
		assert.InDelta(t, 30, listings.Load(), 3, "the roster, the packs and the settings, each once a minute")

		r.start(r.servers[1].Run)
		assert.Len(t, r.statusAfter(poll, router).Servers, 2)
	})
}

func TestIdleRoutersAgreeWhichPlans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.publish(0, benefitsPage)
		var cutOff atomic.Bool
		first := route.New(faulty.Wrap(r.bucket, func(faulty.Op, string) error {
			if cutOff.Load() {
				return faulty.ErrFault
			}
			return nil
		}), &route.Options{ID: "first"})
		second := route.New(r.bucket, &route.Options{ID: "second"})
		r.start(second.Run)
		require.Equal(t, "second", r.statusAfter(15*time.Second, second).Planner)

		stop := r.start(first.Run)
		for range 50 {
			require.Equal(t, "first", r.statusAfter(poll, second).Planner)
		}
		cutOff.Store(true)
		assert.Equal(t, "second", r.statusAfter(10*time.Second+poll, second).Planner)
		cutOff.Store(false)
		assert.Equal(t, "first", r.statusAfter(2*poll, second).Planner)
		stop()
		assert.Equal(t, "second", r.statusAfter(poll, second).Planner)
	})
}

func TestAnIdleClusterFollowsANewPackWithinAPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a", "b")
		r.publish(0, benefitsPage)
		router := route.New(r.bucket, &route.Options{Transport: r})
		assert.False(t, router.Ready())
		r.start(router.Run)
		r.start(r.servers[0].Run)
		r.start(r.servers[1].Run)
		settled := r.statusAfter(10*time.Second, router)
		assert.True(t, router.Ready())

		<-time.After(7 * time.Minute)
		r.publish(0, packsearch.Page{URL: "https://example.gov/b", Title: "Benefits"})
		later := r.statusAfter(poll, router)
		answer, err := router.Search(t.Context(), benefitsQuery)
		require.NoError(t, err)
		assert.Equal(t, 2, answer.Total)
		assert.Equal(t, settled.Plan, later.Plan)
		assert.Equal(t, 2, later.Packs[0].Copies)
	})
}

func TestAnIdleRouterFollowsSettings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.publish(0, benefitsPage)
		router := route.New(r.bucket, &route.Options{Watch: true})
		r.start(router.Run)
		titleAfter := func(wait time.Duration) string {
			<-time.After(wait)
			display, err := router.Site(t.Context(), "example.gov")
			require.NoError(t, err)
			return display.Title
		}
		require.Empty(t, titleAfter(15*time.Second))
		require.NoError(t, site.Save(t.Context(), r.bucket, "example.gov", []byte("name: Announced"), nil))
		assert.Equal(t, "Announced", titleAfter(poll))
		require.NoError(t, r.bucket.WriteAll(t.Context(), "sites/example.gov.yaml", []byte("name: Copied in"), nil))
		assert.Equal(t, "Copied in", titleAfter(time.Minute+poll))
	})
}
