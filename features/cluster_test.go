package features

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route"
	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp"
)

// A cluster is one scenario's servers and routers, which talk over loopback.
type cluster struct {
	*world
	poll     time.Duration
	servers  map[string]*member
	routers  []*runningRouter
	replicas int
	sites    []string
	// largest is the size of the largest pack so far, and large is the site that may be in parts.
	largest, partBytes int64
	large              []packsearch.Page
	writer             *pack.Packer
	newPages           int

	stopVisitors func()
	visits       atomic.Int64
	failure      atomic.Pointer[error]
}

type member struct {
	*serve.Server
	listener *httptest.Server
	stop     func()
	frozen   atomic.Bool
	overfull atomic.Bool
}

type runningRouter struct {
	*route.Router
	stop func()
}

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		c := &cluster{world: w, poll: 50 * time.Millisecond, servers: map[string]*member{}}
		s.Step(`^(\d+) sites of (\d+) pages about benefits$`, c.addSites)
		s.Step(`^a site (\S+) that is split into parts$`, func(site string) { c.addLargeSite(site, 160<<10) })
		s.Step(`^a site (\S+) in one file$`, func(site string) { c.addLargeSite(site, 0) })
		s.Step(`^(\S+) gains a page$`, func(site string) {
			w.put(packsearch.Page{URL: urlOf(site + "/new"), Title: "Passport"})
			c.pack()
		})
		s.Step(`^every role polls once an hour$`, func() { c.poll = time.Hour })
		s.Step(`^the servers ([A-Z, ]+)$`, func(ids string) { c.startServers(ids, 0) })
		s.Step(`^the servers ([A-Z, ]+) with room for (\d+) small packs$`, func(ids string, n int64) { c.startServers(ids, n*c.largest) })
		s.Step(`^the servers ([A-Z, ]+) with room for (\d+)% of \S+$`, func(ids string, share int64) { c.startServers(ids, c.largest*share/100) })
		s.Step(`^the server (\w) starts$`, func(id string) { c.startServers(id, 0) })
		s.Step(`^(?:a|another) router$`, func() { c.startRouter(route.Options{}) })
		s.Step(`^a router that keeps 1 copy$`, func() { c.startRouter(route.Options{Replicas: 1}) })
		s.Step(`^a router that only watches$`, func() { c.startRouter(route.Options{Watch: true}) })
		s.Step(`^a packer, the servers ([A-Z, ]+) and a router$`, func(ids string) {
			c.startPackers()
			c.startServers(ids, 0)
			c.startRouter(route.Options{})
			c.settle()
		})
		s.Step(`^the router that plans stops$`, func() {
			c.routers[0].stop()
			c.routers = c.routers[1:]
		})
		s.Step(`^the server (\w) dies$`, func(id string) { c.servers[id].kill() })
		s.Step(`^the server (\w) (freezes|thaws)$`, func(id, how string) { c.servers[id].frozen.Store(how == "freezes") })
		s.Step(`^the server (\w) is told to stop$`, c.drain)
		s.Step(`^visitors keep searching ?(\S*)$`, c.visit)
		s.Step(`^the cluster has settled$`, c.settle)
		c.registerChecks(s)
	})
}

func (c *cluster) registerChecks(s *godog.ScenarioContext) {
	s.Step(`^every pack has (\d+) cop(?:y|ies)$`, func(copies int) {
		c.statusSoon(func(t *assert.CollectT, status packsearch.Status) {
			for _, p := range status.Packs {
				assert.Equal(t, copies, p.Copies, p.Name)
			}
		})
	})
	s.Step(`^every server holds a pack$`, func() {
		c.statusSoon(func(t *assert.CollectT, status packsearch.Status) {
			assert.Len(t, status.Servers, len(c.servers))
			for _, server := range status.Servers {
				assert.Positive(t, server.Files, server.ID)
			}
		})
	})
	s.Step(`^the server (\w) is soon dead$`, func(id string) {
		c.statusSoon(func(t *assert.CollectT, status packsearch.Status) {
			assert.True(t, slices.ContainsFunc(status.Servers, func(s packsearch.ServerStatus) bool { return s.ID == id && s.State == "dead" }))
		})
	})
	s.Step(`^the status soon says "(.*)"$`, func(problem string) {
		c.statusSoon(func(t *assert.CollectT, status packsearch.Status) {
			assert.Contains(t, fmt.Sprint(status.Packs), problem)
		})
	})
	s.Step(`^(\S+) is spread over several servers$`, func(site string) {
		c.statusSoon(func(t *assert.CollectT, status packsearch.Status) {
			p := status.Packs[slices.IndexFunc(status.Packs, func(p packsearch.PackStatus) bool { return p.Name == site })]
			assert.Equal(t, 1, p.Copies)
			assert.Greater(t, len(p.Servers), 1)
		})
	})
	s.Step(`^no server ever held more than its space$`, func() {
		for id, m := range c.servers {
			require.Positive(c.T, m.Status().Space)
			require.False(c.T, m.overfull.Load(), id)
		}
	})
	s.Step(`^every site answers$`, func() {
		for _, site := range slices.Concat(c.sites, c.sites) {
			c.search(site, "benefits")
			require.Len(c.T, c.urls(), 3)
		}
	})
	s.Step(`^no visitor saw a failure$`, func() {
		seen := c.visits.Load()
		c.soon(func(t *assert.CollectT) { assert.Greater(t, c.visits.Load(), seen+4) })
		c.stopVisitors()
		require.NoError(c.T, *cmp.Or(c.failure.Load(), new(error)))
	})
	s.Step(`^a search of (\S+) for "(.*)" soon finds (\S+)$`, func(site, text, page string) {
		c.soon(func(t *assert.CollectT) {
			answer, err := c.backend.Search(c.ctx, packsearch.Query{Site: site, Text: text, Verbatim: true})
			require.NoError(t, err)
			require.NotEmpty(t, answer.Results)
			assert.Equal(t, urlOf(page), answer.Results[0].URL)
		})
	})
	s.Step(`^(\S+) answers through the router as one pack does$`, c.compareWithOnePack)
	s.Step(`^a new page soon reaches the results page$`, c.followNewPage)
}

// soon waits for the cluster's own goroutines, and fails only if they take far too long.
func (c *cluster) soon(check func(*assert.CollectT)) {
	require.EventuallyWithT(c.T, check, 3*time.Minute, 10*time.Millisecond)
}

func (c *cluster) statusSoon(check func(*assert.CollectT, packsearch.Status)) {
	for _, router := range c.routers {
		c.soon(func(t *assert.CollectT) {
			status, err := router.Status(c.ctx)
			require.NoError(t, err)
			require.NotEmpty(t, status.Packs)
			check(t, status)
		})
	}
}

func (c *cluster) settle() {
	for _, m := range c.servers {
		c.soon(func(t *assert.CollectT) { assert.True(t, m.Ready()) })
	}
	c.statusSoon(func(t *assert.CollectT, status packsearch.Status) {
		assert.Positive(t, status.Plan)
		assert.Len(t, status.Servers, len(c.servers))
		for _, server := range status.Servers {
			assert.Equal(t, c.servers[server.ID].Status().Files, server.Files)
		}
		for _, p := range status.Packs {
			assert.Equal(t, p.Generation, p.Serving, p.Name)
			assert.Equal(t, min(c.replicas, len(c.servers)), p.Copies, p.Name)
		}
	})
}

func (c *cluster) pack() {
	infos, err := pack.New(c.bucket, &pack.Options{PartBytes: c.partBytes}).PackAll(c.ctx)
	require.NoError(c.T, err)
	for _, info := range infos {
		c.largest = max(c.largest, info.Bytes)
	}
}

func (c *cluster) addSites(sites, pages int) {
	var all []packsearch.Page
	for range sites {
		c.sites = append(c.sites, fmt.Sprintf("site%d.example", len(c.sites)+1))
		for page := range pages {
			all = append(all, packsearch.Page{URL: urlOf(fmt.Sprint(c.sites[len(c.sites)-1], "/", page)), Title: "Benefits"})
		}
	}
	c.put(all...)
	c.pack()
}

func (c *cluster) addLargeSite(site string, partBytes int64) {
	c.partBytes = partBytes
	random := rand.New(rand.NewPCG(1, 2))
	for page := range 60 {
		words := []string{"benefits", fmt.Sprint("page", page)}
		for range 1500 {
			words = append(words, fmt.Sprintf("w%x", random.IntN(1<<random.IntN(20))))
		}
		c.large = append(c.large, packsearch.Page{URL: urlOf(fmt.Sprint(site, "/", page)), Content: strings.Join(words, " "), Tags: words[2:4]})
	}
	c.put(c.large...)
	c.pack()
}

// background runs a role until the function that it returns is called, or the scenario ends.
func (c *cluster) background(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(c.ctx)
	done := make(chan error)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(c.T, <-done)
	})
	c.cleanup(stop)
	return stop
}

func (c *cluster) startPackers() {
	const quiet = 10 * time.Millisecond
	c.writer = pack.New(c.bucket, &pack.Options{Hints: c.hints("")})
	c.background(pack.New(c.bucket, &pack.Options{Poll: c.poll, Quiet: quiet, Hints: c.hints("packer")}).Run)
	c.background(overpack.New(c.bucket, &overpack.Options{Poll: c.poll, Quiet: quiet, Hints: c.hints("overpacker")}).Run)
}

func (c *cluster) startServers(ids string, space int64) {
	for _, id := range list(ids) {
		m := &member{listener: httptest.NewUnstartedServer(nil)}
		m.Server = serve.New(c.bucket, &serve.Options{
			ID: id, URL: "http://" + m.listener.Listener.Addr().String(), Dir: c.dir(), Space: space, Poll: c.poll, Hints: c.hints(id),
		})
		handler := m.Handler()
		m.listener.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if space > 0 && m.Status().Used > space {
				m.overfull.Store(true)
			}
			if m.frozen.Load() {
				<-r.Context().Done()
				return
			}
			handler.ServeHTTP(w, r)
		})
		m.listener.Start()
		c.cleanup(func() {
			m.kill()
			assert.NoError(c.T, m.Close())
		})
		m.stop, c.servers[id] = c.background(m.Run), m
	}
}

func (m *member) kill() {
	m.stop()
	_ = m.listener.Config.Close()
}

func (c *cluster) drain(id string) {
	m := c.servers[id]
	m.stop()
	require.NoError(c.T, m.Drain(c.ctx))
	m.kill()
	require.NoError(c.T, m.Close())
	delete(c.servers, id)
}

// startRouter makes the new router the one that is searched. The first plans.
func (c *cluster) startRouter(options route.Options) {
	id := fmt.Sprint("router", len(c.routers))
	options.ID, options.Poll, options.Hints = id, c.poll, c.hints(id)
	options.DeadAfter, options.SlowAfter = 100*time.Millisecond, 20*time.Millisecond
	c.replicas = cmp.Or(c.replicas, options.Replicas, 2)
	router := route.New(c.bucket, &options)
	require.NoError(c.T, router.Sync(c.ctx))
	c.routers, c.backend = append(c.routers, &runningRouter{router, c.background(router.Run)}), router
}

// visit searches a site, or each of them, until it is stopped. Every answer must have the first one's total.
func (c *cluster) visit(site string) {
	sites, backend, totals := c.sites, c.backend, map[string]int{}
	if site != "" {
		sites = []string{site}
	}
	c.stopVisitors = c.background(func(ctx context.Context) error {
		for tick := time.Tick(2 * time.Millisecond); ; <-tick {
			site := sites[int(c.visits.Add(1))%len(sites)]
			answer, err := backend.Search(ctx, packsearch.Query{Site: site, Text: "benefits"})
			if ctx.Err() != nil {
				return nil
			}
			if totals[site] = cmp.Or(totals[site], answer.Total); err == nil && (answer.Total == 0 || answer.Total != totals[site]) {
				err = fmt.Errorf("%s had %d results, and now has %d", site, totals[site], answer.Total)
			}
			if err != nil {
				c.failure.CompareAndSwap(nil, &err)
			}
		}
	})
}

func (c *cluster) compareWithOnePack(site string) {
	alone := &world{T: c.T, ctx: c.ctx, dir: c.dir, bucket: memblob.OpenBucket(nil)}
	alone.put(c.large...)
	single := alone.searcher()
	c.cleanups = append(c.cleanups, alone.cleanups...)
	for _, q := range []packsearch.Query{
		{Text: "benefits", Count: []string{"tags"}}, {Text: "benefits", Offset: 55}, {Text: "w1f w2a", Limit: 7, Offset: 7},
		{Text: "benefts"}, {Text: "w1f*"}, {Text: `"w0 w1" -page3`}, {Text: "w10 w11 w12 w13 w14 w15"}, {Text: "nowhere"},
	} {
		q.Site = site
		want, err := single.Search(c.ctx, q)
		require.NoError(c.T, err)
		got, err := c.backend.Search(c.ctx, q)
		require.NoError(c.T, err)
		require.Equal(c.T, want, got, q.Text)
	}
}

// followNewPage stores a page of a new site, which must then be packed, placed, loaded and routed.
func (c *cluster) followNewPage() {
	c.newPages++
	site := fmt.Sprintf("new%d.example", c.newPages)
	require.NoError(c.T, c.writer.Put(c.ctx, packsearch.Page{URL: urlOf(site + "/renew"), Title: "Passport"}))
	page := serp.New(c.backend, nil)
	c.soon(func(t *assert.CollectT) {
		response := httptest.NewRecorder()
		page.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/search?q=passport&site="+site, nil))
		assert.Contains(t, response.Body.String(), urlOf(site+"/renew"))
	})
}
