package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
)

// A host is what one run tells the next about a host. Losing it costs only time.
type host struct {
	// Templates holds the blocks that repeat, by site.
	Templates map[string]template `json:"templates,omitempty"`
	// Borrowed holds the URLs whose stored page came from an alias.
	Borrowed map[string]bool `json:"borrowed,omitempty"`
	// Visits holds the URLs that a crawl has met, and Crawler the settings that it had.
	Visits  map[string]*visit `json:"visits,omitempty"`
	Crawler string            `json:"crawler,omitempty"`

	saved  []byte
	stored map[string]bool
}

// host returns the notes on a URL's host.
func (r *run) host(url string) *host {
	name := hostOf(url)
	if h := r.hosts[name]; h != nil {
		return h
	}
	h := &host{Templates: map[string]template{}, Borrowed: map[string]bool{}, Visits: map[string]*visit{}}
	saved, err := r.store.CrawlState(r.ctx, name)
	if r.check(err); err != nil {
		return h
	}
	if loaded := *h; json.Unmarshal(saved, &loaded) == nil && loaded.Templates != nil && loaded.Borrowed != nil && loaded.Visits != nil {
		*h = loaded
	}
	h.saved, r.hosts[name] = saved, h
	return h
}

// stored returns the URLs that the store had for a URL's host when first asked.
func (r *run) stored(url string) map[string]bool {
	h := r.host(url)
	if h.stored == nil {
		urls, err := r.store.URLs(r.ctx, hostOf(url))
		r.check(err)
		h.stored = make(map[string]bool, len(urls))
		for _, url := range urls {
			h.stored[url] = true
		}
	}
	return h.stored
}

func (r *run) saveHosts() (failures error) {
	for name, h := range r.hosts {
		state, err := json.Marshal(h)
		if err == nil && !bytes.Equal(state, h.saved) && (h.saved != nil || string(state) != "{}") {
			err = r.store.SaveCrawlState(r.ctx, name, state)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
