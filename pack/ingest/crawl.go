package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/packsearch/packsearch/internal/address"
)

const (
	parallelRequests = 4
	// extractorVersion changes when the same HTML would give another page, so that all are read again.
	extractorVersion = 1
)

// Crawl is a source on the web. It reads the sitemaps of the URLs' hosts and follows
// links, as robots.txt allows, and never leaves those hosts.
func Crawl(urls ...string) Source { return crawlThrough(newTransport, urls) }

func crawlThrough(transport func() http.RoundTripper, urls []string) Source {
	return Source{strings.Join(urls, ", "), func(ctx context.Context, r *run) error {
		c := &crawler{
			run: r, name: strings.Join(urls, ", "), clients: map[string]*http.Client{}, servers: map[string]*server{},
			opened: map[string]bool{}, answered: map[string]bool{}, sitemaps: map[string]bool{},
			owners: map[uint64][]string{}, failed: map[string]error{},
			frontier: frontier{targets: map[string]*target{}, levels: map[int][]*target{}, refused: map[string]bool{}, series: map[string]int{}},
		}
		var starts []string
		for _, raw := range urls {
			url, host, err := address.URL(raw)
			if err != nil {
				return err
			}
			if starts = append(starts, url); c.clients[host] == nil {
				c.clients[host] = &http.Client{
					Transport: transport(), Timeout: r.Timeout,
					CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
				}
				defer c.clients[host].CloseIdleConnections()
			}
		}
		c.crawl(ctx, starts)
		return nil
	}}
}

// A crawler is one crawl. Only its requests run concurrently.
type crawler struct {
	*run
	frontier
	name string
	// clients has one for each host that was given, and servers one for each root URL met.
	clients                    map[string]*http.Client
	servers                    map[string]*server
	opened, answered, sitemaps map[string]bool
	// owners holds the stored pages by digest.
	owners map[uint64][]string
	// failed says why a URL gave no page.
	failed    map[string]error
	requested int
}

// startOf returns the given host that lets the crawl go to a URL, or "".
func (c *crawler) startOf(url string) string {
	host := hostOf(url)
	if c.clients[host] != nil {
		return host
	}
	if c.Subdomains && strings.HasPrefix(url, "http") {
		for _, start := range slices.Sorted(maps.Keys(c.clients)) {
			// Until a start has answered, its guard does not know whether it is public.
			if c.answered[start] && strings.HasSuffix("."+host, "."+strings.TrimPrefix(start, "www.")) {
				return start
			}
		}
	}
	return ""
}

func (c *crawler) server(url string) *server {
	root := rootOf(url)
	if c.servers[root] == nil {
		rate := 2.0
		if isLoopback(hostOf(url)) {
			rate = 100
		}
		c.servers[root] = &server{client: c.clients[c.startOf(url)], gap: time.Duration(float64(time.Second) / cmp.Or(c.Rate, rate))}
	}
	return c.servers[root]
}

func (c *crawler) crawl(ctx context.Context, starts []string) {
	for _, url := range starts {
		c.discover(url, nil)
	}
	for _, url := range starts {
		c.open(ctx, url)
	}
	for level := c.pop(); len(level) > 0; level = c.pop() {
		for targets := range slices.Chunk(level, parallelRequests) {
			if c.visitAll(ctx, targets); ctx.Err() != nil {
				return
			}
		}
	}
	if c.requested > c.MaxPages {
		c.crawlCut = true
		c.report(Notice{Where: c.name, Err: fmt.Errorf("the crawl stopped at its limit of %d pages", c.MaxPages)})
	}
	for _, url := range starts {
		c.checkStart(withoutTracking(url))
	}
}

// open reads a server's robots.txt and sitemaps, and queues what earlier crawls met there.
func (c *crawler) open(ctx context.Context, url string) {
	root, s := rootOf(url), c.server(url)
	if c.opened[root] {
		return
	}
	c.opened[root] = true
	err := c.download(ctx, root+"robots.txt", func(body io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(body, maxRobotsBytes))
		s.robots = parseRobots(string(text), c.robotName())
		return err
	})
	if err != nil && !unavailable(err) {
		s.closed = fmt.Errorf("nothing may be crawled while robots.txt cannot be read: %w", err)
		return
	}
	s.gap = max(s.gap, s.robots.delay)
	s.pause(s.robots.delay)
	c.recallVisits(root)
	for _, sitemap := range s.robots.sitemaps {
		c.readSitemap(ctx, resolve(root, sitemap), 0, false)
	}
	if usual := root + "sitemap.xml"; s.robots.allows(usual) {
		c.readSitemap(ctx, usual, 0, true)
	}
}

// recallVisits queues the URLs of earlier crawls, and any other stored page, which may be gone.
func (c *crawler) recallVisits(root string) {
	h, stored := c.host(root), c.stored(root)
	settings := fmt.Sprint(extractorVersion, c.Subdomains, c.ReadPDF != nil, c.DateOrder, c.robotName(), slices.Sorted(maps.Keys(c.clients)))
	for url, v := range h.Visits {
		if v == nil || c.startOf(url) == "" || v.Misses >= maxMisses && c.targets[url] == nil {
			delete(h.Visits, url)
			continue
		}
		if h.Crawler != settings || !stored[url] {
			v.invalidate()
		}
		if v.Digest != 0 && stored[url] && !slices.Contains(c.owners[v.Digest], url) {
			c.owners[v.Digest] = append(c.owners[v.Digest], url)
		}
		if c.targets[url] == nil && v.Depth <= c.MaxDepth {
			c.push(&target{visit: v, url: url})
		}
	}
	h.Crawler = settings
	for url := range stored {
		if c.targets[url] == nil && h.Visits[url] == nil && rootOf(url) == root {
			c.queue(url, visit{Depth: c.MaxDepth}, nil)
		}
	}
}

// visitAll requests a few URLs at once, and takes the answers in order.
func (c *crawler) visitAll(ctx context.Context, targets []*target) {
	answers := make([]*answer, len(targets))
	for _, t := range targets {
		c.open(ctx, t.url)
	}
	var requests sync.WaitGroup
	for i, t := range targets {
		if s := c.server(t.url); ctx.Err() == nil && c.mayRequest(s, t) {
			requests.Go(func() { answers[i] = c.fetch(ctx, s, t) })
		}
	}
	requests.Wait()
	for i, a := range answers {
		if a != nil && (ctx.Err() == nil || a.Reason != Faulty) {
			c.take(targets[i], a)
		}
	}
	c.progress(Progress{Source: c.name, Crawl: true, Done: int64(min(c.requested, c.MaxPages)), Total: int64(min(len(c.targets), c.MaxPages))})
}

func (c *crawler) mayRequest(s *server, t *target) bool {
	s.mu.Lock()
	closed := s.closed
	s.mu.Unlock()
	if closed != nil {
		if !s.reported {
			s.reported = true
			c.report(faulty(rootOf(t.url), closed))
		}
		c.failed[t.url] = errReported
		return false
	}
	if !s.robots.allows(t.url) {
		it := item{Notice: Notice{Where: t.url, Reason: disallowed}, origin: fromCrawl}
		if t.Digest != 0 {
			it.url = t.url // A page that a crawl stored goes, and one from a file stays.
		}
		c.failed[t.url] = errors.New("robots.txt disallows it")
		c.accept(it)
		return false
	}
	if c.requested++; c.requested > c.MaxPages {
		c.report(Notice{Where: t.url, Reason: tooMany})
	}
	return c.requested <= c.MaxPages
}

var errReported = errors.New("the fault has a notice of its own")

// checkStart fails a start that is broken, or that led to no page. Such a crawl removes nothing.
func (c *crawler) checkStart(url string) {
	start, err := c.startOf(url), c.failed[url]
	found := false
	for page := range c.targets {
		found = found || c.startOf(page) == start && (c.kept[page] || c.waiting[page] != nil)
	}
	if found && !errors.Is(err, errReported) {
		return
	}
	if !errors.Is(err, errReported) {
		c.report(faulty(url, fmt.Errorf("the crawl found no page: %w", cmp.Or(err, errors.New("none that it leads to may be indexed")))))
	}
	if !c.Force {
		maps.DeleteFunc(c.gone, func(page string, _ Reason) bool { return c.targets[page] != nil && c.startOf(page) == start })
	}
}
