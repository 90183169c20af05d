package route

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json"
	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/internal/cluster"
)

const probeInterval, probeTimeout = time.Second, 2 * time.Second

// A peer is one run of one server. The bucket introduces it, and from then on the router asks
// it directly, which costs no bucket request and goes on working when the bucket is down.
type peer struct {
	report   atomic.Pointer[cluster.Report]
	inFlight atomic.Int64
	// down and slow send queries elsewhere first, until a probe succeeds.
	down, slow atomic.Bool

	// The router's mutex guards the rest.
	stamp                 string
	probing, probed, dead bool
	failingSince          time.Time
	// news counts the changes in the bucket, and told those that the server has heard of.
	news, told int
}

// discover reads the reports of the servers that are new, or that may have started again.
func (r *Router) discover(ctx context.Context, roster *cluster.Roster) error {
	var unread []string
	start := time.Now()
	r.mu.Lock()
	for id, o := range roster.Servers {
		if p := r.peers[id]; p == nil || p.down.Load() && p.stamp != o.Stamp() {
			unread = append(unread, id)
		}
	}
	r.mu.Unlock()
	reports := make([]*cluster.Report, len(unread))
	var group errgroup.Group
	group.SetLimit(16)
	for i, id := range unread {
		group.Go(func() (err error) {
			reports[i], err = roster.Report(ctx, id)
			return err
		})
	}
	err := group.Wait()

	r.mu.Lock()
	defer r.mu.Unlock()
	changed := false
	for _, report := range reports {
		if report == nil {
			continue
		}
		p, o := r.peers[report.ID], roster.Servers[report.ID]
		if p == nil || p.report.Load().Token != report.Token {
			p, changed = &peer{news: 1}, true
			p.report.Store(report)
			r.peers[report.ID] = p
		}
		if o.Settled(start) {
			p.stamp = o.Stamp()
		}
	}
	for id, p := range r.peers {
		if _, listed := roster.Servers[id]; !listed && !p.failingSince.IsZero() && (p.dead || p.report.Load().Draining) {
			delete(r.peers, id)
			changed = true
		}
	}
	if changed {
		r.rebuild()
		r.probing.Wake()
	}
	return err
}

// tellServers has the next probes say that the bucket has news. The mutex must be held.
func (r *Router) tellServers() {
	for _, p := range r.peers {
		p.news++
	}
	r.stirred = time.Now()
	r.probing.Wake()
}

// probeAll starts a probe of each server that has none under way, and returns when the next are due.
func (r *Router) probeAll(ctx context.Context, probes *sync.WaitGroup) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.peers {
		if p.probing {
			continue
		}
		p.probing = true
		news, target := p.news, fmt.Sprintf("%s?version=%d&age=%dms", cluster.ReportPath, p.report.Load().Version, time.Since(r.looked).Milliseconds())
		if news != p.told {
			target += "&changed"
		}
		probes.Go(func() {
			report, err := r.probe(ctx, p, target)
			r.mu.Lock()
			defer r.mu.Unlock()
			if p.probing = false; ctx.Err() == nil {
				r.record(p, report, err, news)
			}
		})
	}
	if time.Since(r.stirred) < probeInterval { // Reports are about to change.
		return probeInterval / 5
	}
	return probeInterval
}

// probe returns the server's report, which is nil if it has not changed.
func (r *Router) probe(ctx context.Context, p *peer, target string) (*cluster.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answer, err := r.send(ctx, p, &request{method: http.MethodGet, target: target})
	if err != nil {
		return nil, err
	}
	defer answer.release()
	switch answer.status {
	case http.StatusNotModified:
		return nil, nil
	case http.StatusOK:
		report := &cluster.Report{}
		if err := json.Unmarshal(answer.body.Bytes(), report); err == nil && report.Token == p.report.Load().Token {
			return report, nil
		}
	}
	return nil, fmt.Errorf("something else answers at its URL, with status %d", answer.status)
}

func (r *Router) record(p *peer, report *cluster.Report, err error, news int) {
	log := r.options.Logger.With("server", p.report.Load().ID)
	changed := !p.probed || report != nil || (err == nil) != p.failingSince.IsZero()
	p.probed = true
	p.down.Store(err != nil)
	switch {
	case err == nil:
		if !p.failingSince.IsZero() {
			log.Info("a server answers again")
		}
		if report != nil {
			p.report.Store(report)
		}
		p.failingSince, p.dead, p.told = time.Time{}, false, news
		p.slow.Store(false)
		if p.news != news {
			r.probing.Wake()
		}
	case p.failingSince.IsZero():
		if p.failingSince = time.Now(); !p.report.Load().Draining {
			log.Warn("a server is unreachable", "error", err)
		}
	case !p.dead && time.Since(p.failingSince) >= r.options.DeadAfter:
		p.dead, changed = true, true
		log.Warn("a server is taken for dead")
	}
	if changed {
		r.rebuild()
	}
}

// A request can be sent to any server, and more than once.
type request struct {
	method, target string
	header         http.Header
	body           []byte
}

// A reply has been read to its end, so a server that dies halfway through one does no harm.
type reply struct {
	status int
	header http.Header
	body   *bytes.Buffer
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (a *reply) release() {
	if a.body.Cap() <= 1<<20 {
		a.body.Reset()
		buffers.Put(a.body)
	}
}

func (r *Router) send(ctx context.Context, p *peer, q *request) (*reply, error) {
	report := p.report.Load()
	out, err := http.NewRequestWithContext(ctx, q.method, strings.TrimSuffix(report.URL, "/")+q.target, bytes.NewReader(q.body))
	if err != nil {
		return nil, errors.Unwrap(err) // The cause alone, since the URL has the visitor's query.
	}
	for name, values := range q.header {
		out.Header[name] = values
	}
	// The empty key is not sent, and lets the transport repeat a POST on a connection that was closed.
	out.Header[cluster.TokenHeader], out.Header["User-Agent"], out.Header["Idempotency-Key"] = []string{report.Token}, nil, nil
	response, err := r.options.Transport.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	answer := &reply{response.StatusCode, response.Header, buffers.Get().(*bytes.Buffer)}
	n, err := answer.body.ReadFrom(io.LimitReader(response.Body, cluster.MaxReplyBytes+1))
	if n > cluster.MaxReplyBytes {
		err = errors.New("the reply is too large")
	}
	return answer, errors.Join(err, response.Body.Close())
}
