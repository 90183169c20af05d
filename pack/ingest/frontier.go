package ingest

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// A visit is what a crawl remembers of a URL. Each is asked for again by the next
// crawl, since a page that is unchanged is not read and so shows no links.
type visit struct {
	Depth int `json:"depth,omitempty"`
	// Series is set if the URL was found on a page of its own series.
	Series bool `json:"series,omitempty"`
	// ETag and Modified are set once the page is stored and all its links are queued.
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
	// Digest is of the page's text, and Lastmod what the sitemap said when that last changed.
	Digest  uint64    `json:"digest,omitempty"`
	Lastmod time.Time `json:"lastmod,omitzero"`
	// Misses counts the crawls in a row that found no page.
	Misses int `json:"misses,omitempty"`
}

// invalidate makes the next request for the URL unconditional.
func (v *visit) invalidate() { v.ETag, v.Modified = "", "" }

// maxMisses is when a URL is forgotten, until something links to it again.
const maxMisses = 5

// A target is a URL in this crawl.
type target struct {
	*visit
	url string
	// from is the page that links to it, and redirects the URLs that redirected on the way.
	from      string
	redirects []string
	lastmod   time.Time
	taken     bool
}

// A frontier hands out URLs, nearest to the start first.
type frontier struct {
	targets map[string]*target
	levels  map[int][]*target
	// refused holds the URLs that were reported and not queued.
	refused map[string]bool
	advised []Reason
	series  map[string]int
}

func (f *frontier) push(t *target) {
	if f.targets[t.url] == nil && t.Series {
		f.series[seriesOf(t.url)]++
	}
	f.targets[t.url], f.levels[t.Depth] = t, append(f.levels[t.Depth], t)
}

// pop returns the next level, in an order that does not depend on timing.
func (f *frontier) pop() (level []*target) {
	for len(level) == 0 && len(f.levels) > 0 {
		nearest := slices.Min(slices.Collect(maps.Keys(f.levels)))
		for _, t := range f.levels[nearest] {
			if !t.taken {
				t.taken, level = true, append(level, t)
			}
		}
		delete(f.levels, nearest)
	}
	slices.SortFunc(level, func(a, b *target) int { return plainestFirst(a.url, b.url) })
	return level
}

// discover queues a link from a page or, if from is nil, from the user or a sitemap.
func (c *crawler) discover(url string, from *target) *target {
	if from == nil {
		return c.queue(url, visit{}, nil)
	}
	if url == "" {
		return nil
	}
	series := seriesOf(url)
	return c.queue(url, visit{Depth: from.Depth + 1, Series: series != "" && series == seriesOf(from.url)}, from)
}

// queue returns the URL's target, or nil if the crawl does not go there.
func (c *crawler) queue(url string, v visit, from *target) *target {
	if c.startOf(url) == "" {
		return nil
	}
	url = withoutTracking(url)
	if t := c.targets[url]; t != nil {
		if v.Depth < t.Depth && !t.taken {
			t.Depth = v.Depth
			c.push(t)
		}
		return t
	}
	reason := c.refusal(url, v, from)
	if reason != "" {
		// A page whose links were cut off must be read again when the bounds are wider.
		if from != nil && (reason == tooDeep || reason == tooMany) {
			from.invalidate()
		}
		if !c.refused[url] && len(c.refused) < c.MaxPages+maxSeries {
			c.refused[url] = true
			c.report(Notice{Where: url, Reason: reason, Err: c.adviceOn(reason)})
		}
		return nil
	}
	if known := c.host(url).Visits[url]; known != nil {
		known.Depth = min(known.Depth, v.Depth)
		v = *known
	}
	t := &target{visit: &v, url: url}
	if from != nil {
		t.from = from.url
	}
	c.host(url).Visits[url] = t.visit
	c.push(t)
	return t
}

// adviceOn explains the first time that each bound cuts the crawl short, since real pages may lie beyond it.
func (c *crawler) adviceOn(reason Reason) error {
	advice := map[Reason]string{
		endless: "it and any like it are not followed, as their links seem endless: list real pages in a sitemap",
		tooDeep: "it and any as deep are not followed: raise --max-depth, or list them in a sitemap",
	}[reason]
	if advice == "" || slices.Contains(c.advised, reason) {
		return nil
	}
	c.advised = append(c.advised, reason)
	return errors.New(advice)
}

func (c *crawler) refusal(url string, v visit, from *target) Reason {
	switch {
	case isOtherFile(url) || strings.HasSuffix(url, ".pdf") && c.ReadPDF == nil:
		return otherType
	case from != nil && isEndless(url), v.Series && c.series[seriesOf(url)] >= maxSeries:
		return endless
	case v.Depth > c.MaxDepth:
		return tooDeep
	case len(c.targets) >= 2*c.MaxPages+maxSeries:
		return tooMany
	}
	return ""
}
