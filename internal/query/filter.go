package query

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// narrow keeps the pages of a set that pass those of the conditions that apply.
func (j *job) narrow(pages index.PageSet, conditions []Condition, applies func(Condition) bool) {
	for _, c := range conditions {
		switch {
		case !applies(c):
		case c.Not:
			pages.AndNot(j.having(c.Kind, c.Values...))
		default:
			pages.And(j.having(c.Kind, c.Values...))
		}
	}
}

type cachedSet struct{ index.PageSet }

func (s cachedSet) size() int { return 8 * len(s.PageSet) }

// having returns the pages that have one of a kind's values.
func (j *job) having(kind string, values ...string) index.PageSet {
	var all strings.Builder
	for _, value := range values {
		all.WriteString(strings.ReplaceAll(value, "\x00", ""))
		all.WriteByte(0)
	}
	key := cacheKey{pack: j.Pack, kind: "having", term: Term{Text: kind, Also: all.String()}}
	return cached(key, func() cachedSet {
		set := index.NewPageSet(j.index.Totals.Pages)
		for _, value := range values {
			j.check()
			set.Add(j.pagesWith(kind, strings.TrimSpace(strings.ReplaceAll(value, "\x00", "")))...)
		}
		return cachedSet{set}
	}).PageSet
}

// pagesWith returns the pages that have a value, in any order and perhaps more than once.
func (j *job) pagesWith(kind, value string) (pages []uint32) {
	switch kind {
	case "created", "changed":
		return j.pagesDated(kind, value)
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

// pagesDated returns the pages whose date of a kind is in a range.
func (j *job) pagesDated(kind, value string) []uint32 {
	byDate := cached(cacheKey{pack: j.Pack, kind: "by " + kind}, func() (pages pageList) {
		dates := make([]int64, j.index.Totals.Pages)
		for page, row := range j.index.Rows() {
			if dates[page] = dateOf(kind, row); dates[page] != 0 {
				pages = append(pages, page)
			}
		}
		slices.SortFunc(pages, func(a, b uint32) int { return cmp.Compare(dates[a], dates[b]) })
		return pages
	})
	before := func(date int64) int {
		return sort.Search(len(byDate), func(i int) bool {
			row := j.index.Row(byDate[i])
			return dateOf(kind, &row) >= date
		})
	}
	start, end, _ := dateRange(value)
	return byDate[before(start):before(max(start, end))]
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
		pages := make(pageList, len(j.factors))
		for page, f := range j.factors {
			pages[f.rank] = uint32(page)
		}
		return pages
	})
	rank := func(url string) int {
		return sort.Search(len(byURL), func(i int) bool { return j.index.URL(byURL[i]) >= url })
	}
	return byURL[rank(first):rank(end)]
}
