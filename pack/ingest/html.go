package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// readHTML fills in an item, and returns the links that a crawl may follow.
func (o *Options) readHTML(f file, it *item) (links []string, err error) {
	data, err := decode(f)
	if err != nil {
		return nil, err
	}
	s := scanner{meta: meta{}, wantsLinks: f.origin == fromCrawl}
	if err := s.scan(data); err != nil {
		return nil, err
	}
	base := f.url
	if s.base != "" {
		base = cmp.Or(resolve(f.url, s.base), base)
	}
	hidden, closed := robotsDirectives(slices.Concat(s.meta["robots"], s.meta[o.robotName()]), o.robotName())
	if !closed {
		for _, link := range slices.Compact(slices.Sorted(slices.Values(s.links))) {
			links = append(links, resolve(base, link))
		}
	}
	if refresh := promptRefresh.FindStringSubmatch(s.meta.first("refresh")); refresh != nil {
		if target := resolve(base, refresh[1]); target != f.url {
			it.Reason = redirect
			return append(links, target), nil
		}
	}
	if hidden {
		it.Reason = noIndex
		return links, nil
	}
	doc := &document{}
	it.doc, it.Err = doc, s.meta.describe(doc, base, o.DateOrder)
	// Search.gov took the longer of the two.
	if doc.Title = s.meta.first("og:title"); len(s.title) >= len(doc.Title) {
		doc.Title = s.title
	}
	blocks, marked := content(s.blocks, doc.Title)
	if i := slices.IndexFunc(blocks, func(b block) bool { return b.Level > 0 }); doc.Title == "" && i >= 0 {
		doc.Title = blocks[i].Text
	}
	if marked {
		doc.Content, doc.Sections = outline(blocks, doc.Title)
	} else {
		doc.Blocks = blocks
	}
	if s.canonical != "" {
		if canonical := resolve(base, s.canonical); canonical != f.url && hostOf(canonical) == hostOf(f.url) {
			doc.Canonical = canonical
		}
	}
	// A folder's index page has the folder's URL, so a crawl gives it that too.
	if folder := withoutIndex(f.url); f.origin == fromCrawl && doc.Canonical == "" && folder != f.url && (s.canonical == "" || resolve(base, s.canonical) != f.url) {
		doc.Canonical = folder
	}
	return links, nil
}

// promptRefresh matches a refresh that leaves within ten seconds. A later one ends a session.
var promptRefresh = regexp.MustCompile(`(?i)^(?:\d|10)(?:\.\d*)? ?[;,] ?(?:url ?= ?)?['"]?([^'"]+)`)

// robotsDirectives reads robots meta tags or X-Robots-Tag headers, which may be addressed to another crawler.
func robotsDirectives(values []string, name string) (noindex, nofollow bool) {
	for _, value := range values {
		ours := true
		for directive := range strings.SplitSeq(strings.ToLower(value), ",") {
			if key, rest, ok := strings.Cut(strings.TrimSpace(directive), ":"); ok {
				if strings.HasPrefix(key, "max-") || key == "unavailable_after" || strings.Contains(key, " ") {
					continue
				}
				ours, directive = key == name, rest
			}
			for _, word := range strings.Fields(strings.ReplaceAll(directive, ";", " ")) {
				noindex = noindex || ours && (word == "noindex" || word == "none")
				nofollow = nofollow || ours && (word == "nofollow" || word == "none")
			}
		}
	}
	return noindex, nofollow
}

// meta holds the values of a page's meta tags by lower-case name, and its language as "lang".
type meta map[string][]string

func (m meta) add(name, value string) {
	if name, value = strings.ToLower(strings.TrimSpace(name)), tidy(value); name != "" && value != "" {
		m[name] = append(m[name], value)
	}
}

func (m meta) first(names ...string) string {
	for _, name := range names {
		if values := m[name]; len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

func (m meta) list(names ...string) []string {
	var values []string
	for _, name := range names {
		values = append(values, m[name]...)
	}
	return splitList(strings.Join(values, ","))
}

// splitList returns the distinct values of "a, b; c".
func splitList(list string) (values []string) {
	seen := map[string]bool{"": true}
	for value := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
		if value = strings.TrimSpace(value); !seen[strings.ToLower(value)] {
			values, seen[strings.ToLower(value)] = append(values, value), true
		}
	}
	return values
}

// metaFields names the meta tags of each field, as Search.gov had them.
var metaFields = map[string][]string{
	"audience":          {"dcterms.audience", "audience"},
	"content_type":      {"dc.type", "dcterms.type", "og:type"},
	"searchgov_custom1": {"searchgov_custom1"},
	"searchgov_custom2": {"searchgov_custom2"},
	"searchgov_custom3": {"searchgov_custom3"},
}

// describe fills in what the meta tags say. The error is about dates that it left out.
func (m meta) describe(doc *document, base, dateOrder string) (warning error) {
	doc.Description = m.first("og:description", "description", "dc.description", "dcterms.description")
	doc.Language = languageTag(m.first("lang", "content-language", "dc.language", "dcterms.language", "og:locale"))
	doc.Tags = m.list("keywords", "dc.subject", "dcterms.subject", "dcterms.keywords", "article:tag", "article:section")
	if image := m.first("og:image"); image != "" {
		doc.Image = resolve(base, image)
	}
	for field, names := range metaFields {
		setField(&doc.Fields, field, m.list(names...))
	}
	date := func(names ...string) (date time.Time) {
		var failure error
		for _, name := range names {
			date, err := parseDate(m.first(name), dateOrder)
			if !date.IsZero() {
				return date
			} else if err != nil && failure == nil {
				failure = fmt.Errorf("%s is left out: %w", name, err)
			}
		}
		warning = errors.Join(warning, failure)
		return date
	}
	doc.Created = date("article:published_time", "dc.date", "dc.date.created", "dcterms.created", "dcterms.issued", "dcterms.date", "date")
	doc.Changed = date("article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified", "revised", "last-modified")
	if doc.Changed.IsZero() {
		doc.Changed = doc.Created
	}
	return warning
}

func setField(fields *map[string][]string, name string, values []string) {
	if len(values) > 0 {
		if *fields == nil {
			*fields = map[string][]string{}
		}
		(*fields)[name] = values
	}
}
