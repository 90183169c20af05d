package ingest

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// A held document is an alias, whose real page may be yet to come, or
// has no marked content, so that only its neighbours can show what is template.
type held struct {
	at               spooled
	where, canonical string
	origin           origin
	unmarked, stored bool
}

// resolveAliases drops each alias whose real page exists, and lets the others stand in.
func (r *run) resolveAliases() {
	aliases := maps.Clone(r.waiting)
	maps.DeleteFunc(aliases, func(_ string, h *held) bool { return h.canonical == "" })
	for _, url := range slices.SortedFunc(maps.Keys(aliases), plainestFirst) {
		h, place := aliases[url], r.placeOf(url, aliases)
		if place != url {
			delete(r.waiting, url)
			r.gone[url] = duplicate
		}
		if place == "" {
			r.report(Notice{Where: h.where, Reason: duplicate})
			continue
		}
		r.kept[place] = true
		r.waiting[place] = &held{at: h.at, where: h.where, unmarked: h.unmarked}
		if place != url {
			r.host(place).Borrowed[place] = true
		}
	}
}

// placeOf returns the URL to store an alias under, or "" for none.
func (r *run) placeOf(url string, aliases map[string]*held) string {
	const maxChain = 10
	h, target := aliases[url], aliases[url].canonical
	for hops := 0; aliases[target] != nil && !r.kept[target]; hops++ {
		if target = aliases[target].canonical; target == url || hops == maxChain {
			return url
		}
	}
	switch {
	case r.kept[target], r.kept[withoutIndex(target)], r.gone[target] == noIndex:
		return ""
	case r.gone[target] != "":
		return url
	case h.origin != fromFolder && r.stored(target)[target] && !r.host(target).Borrowed[target]:
		return ""
	case h.origin == fromCrawl:
		return url // The crawl could not fetch the target, so a visitor may not either.
	}
	return target
}

// siteOf returns the prefix of the URLs that share a template with this one.
func (r *run) siteOf(url string) string {
	if r.BaseURL != "" && strings.HasPrefix(url, r.BaseURL) {
		return r.BaseURL
	}
	return rootOf(url)
}

// settleUnmarked learns each site's template, and stores the waiting pages without it.
// After an interruption it only refines those that are stored already.
func (r *run) settleUnmarked(reading context.Context) {
	sites := map[string][]string{}
	for url, h := range r.waiting {
		if h.canonical == "" && (h.stored || reading.Err() == nil) {
			sites[r.siteOf(url)] = append(sites[r.siteOf(url)], url)
		}
	}
	for site, urls := range sites {
		templates := r.host(site).Templates
		old := templates[site]
		unmarked := slices.DeleteFunc(slices.Clone(urls), func(url string) bool { return !r.waiting[url].unmarked })
		// A run that saw little of a site knows less than the last one did.
		if len(unmarked) >= minTemplatePages && 2*len(unmarked) > old.Pages {
			templates[site] = learnTemplate(site, unmarked, func(url string) []block {
				if doc, ok := r.recall(r.waiting[url].at); ok {
					return doc.Blocks
				}
				return nil
			})
		}
		same := slices.Equal(old.Keys, templates[site].Keys)
		// If pages are left with another template, or with one learned from a few, the next crawl reads all again.
		if !same && r.notModified > 0 || (r.crawlCut || reading.Err() != nil) && len(unmarked) > 0 && templates[site].Pages < minFolderPages {
			r.host(site).Crawler = ""
		}
		for _, url := range urls {
			if h := r.waiting[url]; h.stored && !same || !h.stored && reading.Err() == nil {
				if doc, ok := r.recall(h.at); ok {
					doc.URL = url
					r.writer.put(h.where, doc, templates[site])
				}
			}
		}
	}
}
