package query

import (
	"slices"
	"sort"
	"strings"

	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// allowed returns the pages that pass the conditions, but for the visitor's
// choice of the kind that is lifted. It returns nil when all pages do.
func (j *job) allowed(conditions []Condition, lifted string) (allowed pageSet) {
	for _, c := range conditions {
		if c.Chosen && c.Kind == lifted {
			continue
		}
		if allowed == nil {
			allowed = slices.Repeat(pageSet{^uint64(0)}, (len(j.rows)+63)/64)
		}
		for i, word := range j.having(c.Kind, c.Values...) {
			if c.Not {
				word = ^word
			}
			allowed[i] &= word
		}
	}
	return allowed
}

// having returns the pages that have one of a kind's values.
func (j *job) having(kind string, values ...string) pageSet {
	var all strings.Builder
	for _, value := range values {
		all.WriteString(strings.ReplaceAll(value, "\x00", ""))
		all.WriteByte(0)
	}
	key := cacheKey{pack: j.Pack, kind: "having", term: Term{Text: kind, Also: all.String()}}
	return cached(key, func() pageSet {
		set := newPageSet(len(j.rows))
		for _, value := range values {
			j.check()
			for _, page := range j.pagesWith(kind, strings.TrimSpace(strings.ReplaceAll(value, "\x00", ""))) {
				set.add(page)
			}
		}
		return set
	})
}

// pagesWith returns the pages that have a value, in any order and perhaps more than once.
func (j *job) pagesWith(kind, value string) (pages []uint32) {
	switch kind {
	case "created", "changed":
		start, end, _ := dateRange(value)
		for page := range j.rows {
			if date := dateOf(kind, &j.rows[page]); start <= date && date < end {
				pages = append(pages, uint32(page))
			}
		}
		return pages
	case "site", "path", "url":
		return j.pagesAt(kind, value)
	case "host":
		value, _ = address.Host(value)
	case "language":
		value = text.Primary(value)
	case "type":
		value = strings.TrimPrefix(value, ".")
	}
	for name := range j.index.Labelled(kind, value) {
		pages = j.index.AppendPages(pages, name.Entry)
	}
	return pages
}

func dateOf(kind string, row *index.Row) int64 {
	if kind == "created" {
		return row.Created
	}
	return row.Date()
}

// pagesAt finds the pages of a site, a path or a URL, under either scheme.
func (j *job) pagesAt(kind, value string) (pages []uint32) {
	wanted, path, ok := address.Split(value)
	if !ok {
		return nil
	}
	path = strings.TrimSuffix(path, "/")
	for _, host := range j.hostsOf(wanted, kind == "site") {
		for _, url := range [...]string{"http://" + host + path, "https://" + host + path} {
			pages = append(pages, j.between(url, url+"\x00")...)
			if kind == "url" {
				pages = append(pages, j.between(url+"/", url+"/\x00")...)
			} else {
				pages = append(append(pages, j.between(url+"/", url+"0")...), j.between(url+"?", url+"@")...)
			}
		}
	}
	return pages
}

// hostsOf returns a host, perhaps with its subdomains. No host stands for all.
func (j *job) hostsOf(wanted string, subdomains bool) (hosts []string) {
	if wanted != "" && !subdomains {
		return []string{wanted}
	}
	for name := range j.index.Labels("host") {
		if host := string(name.Key); wanted == "" || host == wanted || strings.HasSuffix(host, "."+wanted) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// foldersIn lists the folders that are directly in one, each with its host.
func (j *job) foldersIn(parent string) []string {
	_, path, _ := address.Split(parent)
	depth := strings.Count(strings.TrimSuffix(path, "/"), "/")
	var folders []string
	for _, page := range j.pagesAt("path", parent) {
		_, place, _ := strings.Cut(j.index.URL(page), "://")
		place, _, _ = strings.Cut(place, "?")
		if segments := strings.SplitN(place, "/", depth+3); len(segments) == depth+3 && segments[depth+1] != "" {
			folders = append(folders, strings.Join(segments[:depth+2], "/"))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

type pageList []uint32

func (l pageList) size() int { return 4 * len(l) }

// between returns the pages whose URLs are from first up to but not including end.
func (j *job) between(first, end string) []uint32 {
	byURL := cached(cacheKey{pack: j.Pack, kind: "by URL"}, func() pageList {
		pages := make(pageList, len(j.rows))
		for page := range j.rows {
			pages[j.rows[page].Rank] = uint32(page)
		}
		return pages
	})
	rank := func(url string) int {
		return sort.Search(len(byURL), func(i int) bool { return j.index.URL(byURL[i]) >= url })
	}
	return byURL[rank(first):rank(end)]
}
