package ingest

import (
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
)

// An answer is what a server made of one URL.
type answer struct {
	item
	links []string
	// location is where it redirects to.
	location       string
	etag, modified string
	unchanged      bool
}

var mediaKinds = map[string]string{"text/html": "html", "application/xhtml+xml": "html", "application/pdf": "pdf", "text/plain": "txt"}

// fetch requests and reads one URL. It changes nothing in the crawler.
func (c *crawler) fetch(ctx context.Context, s *server, t *target) *answer {
	conditions := http.Header{}
	if t.ETag != "" {
		conditions.Set("If-None-Match", t.ETag)
	}
	if t.Modified != "" {
		conditions.Set("If-Modified-Since", t.Modified)
	}
	response, err := c.get(ctx, s, t.url, conditions)
	if err != nil {
		return &answer{item: item{Notice: faulty(t.url, err)}}
	}
	defer response.Body.Close()
	a := &answer{item: item{Notice: Notice{Where: t.url}, url: t.url, origin: fromCrawl}}
	location, moved := redirectOf(response, t.url)
	hidden, closed := robotsDirectives(response.Header.Values("X-Robots-Tag"), c.robotName())
	switch status := response.StatusCode; {
	case status == http.StatusNotModified && len(conditions) > 0:
		a.unchanged = true
	case moved:
		a.Reason, a.location = redirect, location
	case status == http.StatusNotFound, status == http.StatusGone:
		if a.Reason = notFound; t.from != "" {
			a.Err = fmt.Errorf("%w, and %s links to it", statusError(status), t.from)
		} else if t.Depth == 0 {
			a.Err = statusError(status)
		}
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		// A firewall answers so too, which makes it no proof that the page is gone.
		a.Reason, a.Err, a.url = forbidden, statusError(status), ""
	case status != http.StatusOK && status != http.StatusNonAuthoritativeInfo:
		a.Notice = faulty(t.url, statusError(status))
	default:
		a.item = guarded(t.url, func() item { return c.read(ctx, t.url, response, a) })
	}
	if hidden && (a.doc != nil || a.unchanged) {
		a.doc, a.unchanged, a.Reason = nil, false, noIndex
	}
	if closed {
		a.links = nil
	}
	return a
}

func (c *crawler) read(ctx context.Context, url string, response *http.Response, a *answer) (it item) {
	contentType := response.Header.Get("Content-Type")
	media, _, _ := mime.ParseMediaType(contentType)
	kind := mediaKinds[media]
	if media == "" || media == "application/octet-stream" {
		kind = kindOf(pathOf(url))
	}
	// Servers call source code and much else plain text.
	if name := fileName(url); !c.readable(kind) || kind == "txt" && kindOf(name) == "" && strings.Contains(name, ".") {
		return item{Notice: Notice{Where: url, Reason: otherType}}
	}
	data, err := readPage(response.Body, response.ContentLength)
	if err != nil {
		return item{Notice: faulty(url, c.explain(err))}
	}
	a.etag, a.modified = response.Header.Get("ETag"), response.Header.Get("Last-Modified")
	it, a.links = c.extract(ctx, file{
		where: url, url: url, kind: kind, contentType: contentType, language: response.Header.Get("Content-Language"), data: data, origin: fromCrawl,
	})
	return it
}

// take stores what an answer has, and queues what it leads to.
func (c *crawler) take(t *target, a *answer) {
	if a.unchanged {
		c.kept[t.url], t.Misses = true, 0
		c.notModified++
		return
	}
	if a.location != "" {
		c.follow(t, a)
	}
	if a.Reason == Faulty {
		c.failed[t.url] = errReported
		c.accept(a.item)
		return
	}
	if t.ETag, t.Modified, t.Misses = "", "", t.Misses+1; a.Err != nil && a.doc == nil {
		c.failed[t.url] = a.Err
	} else if a.Reason != notFound && a.Reason != otherType {
		t.Misses = 0
	}
	if a.doc != nil {
		c.identify(t, a)
	}
	for _, link := range a.links {
		c.discover(link, t)
	}
	c.accept(a.item)
}

// follow queues where a URL redirects to.
func (c *crawler) follow(t *target, a *answer) {
	way := append(slices.Clone(t.redirects), t.url)
	if c.startOf(a.location) == "" {
		if t.Depth == 0 {
			a.Err = fmt.Errorf("it redirects to %.200s, on a host that the crawl was not given", a.location)
		}
	} else if slices.Contains(way, withoutTracking(a.location)) || len(way) > maxRedirects {
		a.Notice = faulty(t.url, fmt.Errorf("it redirects in a loop, or more than %d times", maxRedirects))
	} else if next := c.queue(a.location, visit{Depth: t.Depth, Series: t.Series}, t); next != nil && !next.taken {
		next.redirects = way
	}
}

// identify makes a page an alias if it is a stored page under another spelling of its URL, and else remembers it.
func (c *crawler) identify(t *target, a *answer) {
	doc, digest := a.doc, a.doc.digest()
	for _, owner := range c.owners[digest] {
		if doc.Canonical == "" && owner != t.url && c.gone[owner] == "" && strings.HasPrefix(stem(t.url), stem(owner)) {
			// A copy further down is what a relative link leads to without end.
			if doc.Canonical = owner; stem(t.url) != stem(owner) {
				a.links = nil
			}
		}
	}
	if doc.Canonical != "" {
		c.queue(doc.Canonical, visit{Depth: t.Depth, Series: t.Series}, t)
		return
	}
	if digest != t.Digest {
		c.owners[t.Digest] = slices.DeleteFunc(c.owners[t.Digest], func(url string) bool { return url == t.url })
		t.Digest, t.Lastmod = digest, t.lastmod // Some sitemaps date every page today.
	}
	if owners := c.owners[digest]; len(owners) < maxSeries && !slices.Contains(owners, t.url) {
		c.owners[digest] = append(owners, t.url)
	}
	if t.Lastmod = cmp.Or(t.Lastmod, t.lastmod); t.Lastmod.After(doc.Changed) {
		doc.Changed = t.Lastmod
	}
	t.ETag, t.Modified = a.etag, a.modified
}

// digest is the same for documents with the same text.
func (d *document) digest() uint64 {
	const prime = 1099511628211
	sum := hashOf(d.Content)
	if d.Title != fileName(d.URL) {
		sum = sum*prime + hashOf(d.Title)
	}
	for _, section := range d.Sections {
		sum = (sum*prime+hashOf(section.Heading))*prime + hashOf(section.Content)
	}
	for _, b := range d.Blocks {
		sum = sum*prime + b.key()
	}
	return sum
}
