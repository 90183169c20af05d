package features

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/route/serve"
)

// TestTimers runs the scenarios that need time to pass, on a clock that jumps.
func TestTimers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		suite := newSuite(t, "@clock", func(*world) *blob.Bucket { return memblob.OpenBucket(nil) })
		suite.Options.TestingT = nil // A subtest cannot share the clock.
		require.Zero(t, suite.Run())
	})
}

// A packing is a packer, an overpacker and a server that run in one process.
type packing struct {
	*world
	packer    *pack.Packer
	stored    int
	buildTime atomic.Int64

	mu     sync.Mutex
	builds map[hint.Hint]int
}

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		p := &packing{world: w, builds: map[hint.Hint]int{}}
		s.Step(`^a packer is running, with a quiet period of (\S+) and a maximum wait of (\S+)$`, p.start)
		s.Step(`^a build takes (\S+)$`, func(span string) { p.buildTime.Store(int64(p.span(span))) })
		s.Step(`^I store (\d+) pages? of (\S+), one every (\S+)$`, p.storeEvery)
		s.Step(`^(\d+[sm]) pass$`, func(span string) { time.Sleep(p.span(span)) })
		s.Step(`^(\S+) has been (packed|overpacked) (\d+) times?$`, func(name, verb string, times int) {
			synctest.Wait()
			p.mu.Lock()
			defer p.mu.Unlock()
			kind := map[string]hint.Kind{"packed": hint.HostPack, "overpacked": hint.Pack}[verb]
			require.Equal(w.T, times, p.builds[hint.Hint{Kind: kind, Name: name}])
		})

		s.Step(`^I want only the host (\S+)$`, func(host string) { w.query.Filter = packsearch.Filter{"host": {host}} })
		s.Step(`^the group (\S+) has the members (.+)$`, func(group, members string) {
			require.NoError(w.T, w.bucket.WriteAll(w.ctx, "sites/"+group+".yaml", []byte("members: ["+members+"]"), nil))
		})
		s.Step(`^the group (\S+) is deleted$`, func(group string) { require.NoError(w.T, w.bucket.Delete(w.ctx, "sites/"+group+".yaml")) })
		s.Step(`^the domain (\S+) has no file of its own$`, func(domain string) {
			info, err := overpack.New(w.bucket, nil).OverPack(w.ctx, domain)
			require.NoError(w.T, err)
			require.Zero(w.T, info.Bytes)
		})
	})
}

func (p *packing) span(text string) time.Duration {
	span, err := time.ParseDuration(text)
	require.NoError(p.T, err)
	return span
}

func (p *packing) start(quiet, maxWait string) {
	bus := hint.Local()
	bus.Listen(func(h hint.Hint) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.builds[h]++
	})
	p.packer = pack.New(p.bucket, &pack.Options{
		Hints: bus, Quiet: p.span(quiet), MaxWait: p.span(maxWait),
		Progress: func(now pack.Progress) {
			if now.Read == now.Total {
				time.Sleep(time.Duration(p.buildTime.Load()))
			}
		},
	})
	overpacker := overpack.New(p.bucket, &overpack.Options{Hints: bus, Quiet: p.span(quiet), MaxWait: p.span(maxWait)})
	server := serve.New(p.bucket, &serve.Options{Dir: p.dir(), Hints: bus})
	ctx, stop := context.WithCancel(p.ctx)
	var loops sync.WaitGroup
	for _, run := range []func(context.Context) error{p.packer.Run, overpacker.Run, server.Run} {
		loops.Go(func() { assert.NoError(p.T, run(ctx)) })
	}
	p.backend = server
	p.cleanup(func() {
		stop()
		loops.Wait()
		assert.NoError(p.T, server.Close())
	})
	synctest.Wait()
}

func (p *packing) storeEvery(pages int, host, pause string) {
	for range pages {
		p.stored++
		require.NoError(p.T, p.packer.Put(p.ctx, packsearch.Page{URL: fmt.Sprintf("https://%s/%d", host, p.stored), Title: "News"}))
		time.Sleep(p.span(pause))
	}
}
