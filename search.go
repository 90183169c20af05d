// Package packsearch is the vocabulary of Packsearch: site search as a Go library.
//
// Pages go into a bucket, where a [Packer] turns each host's pages into one
// SQLite file, a pack. An [OverPacker] combines a domain's packs. A [Searcher]
// answers queries from packs: a server on this machine, a [Router] in front of
// many servers, or an HTTP client of either. A [Faceter] searches one kind of
// entity, narrowed by others.
package packsearch

import (
	"context"
	"errors"
	"time"
)

// Searcher answers queries about sites. It is safe for concurrent use.
type Searcher interface {
	// Search returns one page of results. A fault is an error, never an empty list.
	Search(ctx context.Context, q Query) (Results, error)
	// Suggest completes what a visitor has typed so far. Each suggestion has results.
	Suggest(ctx context.Context, site, prefix string) ([]string, error)
}

// Faceter searches sets of entities. It is safe for concurrent use.
type Faceter interface {
	Facet(ctx context.Context, q FacetQuery) (FacetResults, error)
}

// Directory describes the sites that a [Searcher] can search.
type Directory interface {
	// Sites lists them by name, with their names and sizes alone.
	Sites(ctx context.Context) ([]Site, error)
	Site(ctx context.Context, name string) (Site, error)
}

// Packer stores pages and keeps each host's pack current.
type Packer interface {
	// Put stores pages, replacing any with the same URL. They are durable when it returns nil.
	Put(ctx context.Context, pages ...Page) error
	// Delete removes pages. A URL that is not stored is no error.
	Delete(ctx context.Context, urls ...string) error
	// Pack publishes the host's pack, unless the newest one is current.
	Pack(ctx context.Context, host string) (PackInfo, error)
	// Run packs hosts as their pages change, until ctx ends.
	Run(ctx context.Context) error
}

// OverPacker keeps the combined pack of each domain and group current.
type OverPacker interface {
	// OverPack publishes the site's pack, unless the newest one is current.
	OverPack(ctx context.Context, site string) (PackInfo, error)
	// Run overpacks sites as their hosts' packs change, until ctx ends.
	Run(ctx context.Context) error
}

// Router places packs on servers and sends each query to a server that holds its pack.
type Router interface {
	Searcher
	Faceter
	Directory
	Status(ctx context.Context) (Status, error)
	// Run follows the bucket and plans, until ctx ends.
	Run(ctx context.Context) error
}

// Errors to test for with [errors.Is]. The errors returned wrap them and name the cause.
var (
	// ErrInvalid means that the input is wrong or past a limit.
	ErrInvalid = errors.New("invalid input")
	// ErrNotFound means that no site or facet set has the name.
	ErrNotFound = errors.New("not found")
	// ErrUnavailable means that the name is known but cannot be served now. Try again.
	ErrUnavailable = errors.New("unavailable")
)

// Limits on input. Input past one is refused with [ErrInvalid].
const (
	MaxQueryBytes   = 4096
	MaxLimit        = 100
	MaxOffset       = 10_000
	MaxFilterValues = 1000
	MaxPageBytes    = 32 << 20
)

// Page is one document of a site. Only URL is required, and all text is plain text.
type Page struct {
	URL         string `json:"url"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Content     string `json:"content,omitempty"`
	// Sections follow Content.
	Sections []Section `json:"sections,omitempty"`
	// Language is a BCP 47 tag. A page that names none is read as English.
	Language string `json:"language,omitempty"`
	// Type is the file type, such as "pdf". The default is "html".
	Type    string    `json:"type,omitempty"`
	Created time.Time `json:"created,omitzero"`
	Changed time.Time `json:"changed,omitzero"`
	// Image is the URL of a thumbnail.
	Image string `json:"image,omitempty"`
	// Tags and Fields can be searched, filtered and counted.
	Tags   []string            `json:"tags,omitempty"`
	Fields map[string][]string `json:"fields,omitempty"`
}

// Section is a part of a page that a result can link to.
type Section struct {
	Heading string `json:"heading,omitempty"`
	// Anchor is an HTML id, or "page=3" in a PDF.
	Anchor  string `json:"anchor,omitempty"`
	Content string `json:"content,omitempty"`
}

// Outcome is what storing did with one page. With no flag and no error, the page was stored already.
type Outcome struct {
	// URL is the page's canonical URL.
	URL            string
	Added, Changed bool
	// Err says why the page was refused. It wraps [ErrInvalid].
	Err error
}

// Filter narrows a search by kind: any of one kind's values, and all of the kinds.
//
// The kinds of a page search are:
//
//	host              www.example.gov
//	site              example.gov or example.gov/news: a host and its subdomains
//	path              www.example.gov/news or /news: a folder
//	url               one page
//	language          es, which includes es-MX
//	type              pdf
//	tags, fields.NAME a value, in any case
//	created, changed  2024, 2024-03, 2024-03-09 or FROM..TO, with both ends included and optional
type Filter map[string][]string

// Query is a search of one site.
type Query struct {
	// Site is a host, a domain or a group.
	Site string
	// Text is what the visitor typed. Whatever it holds, it is never a syntax error.
	Text string
	// AnyOf holds more words, of which a page needs one.
	AnyOf string
	// Limit is the number of results wanted, 10 if zero.
	Limit  int
	Offset int
	// Filter keeps pages. Exclude drops every page that has one of its values.
	Filter, Exclude Filter
	// Within is like Filter, but narrows the counts of its own kinds too.
	Within Filter
	// Count names the kinds whose values are counted among the matches: host,
	// path, language, type, tags, fields.NAME, created and changed (by year).
	// "changed:FROM..TO" counts one range, and "path:FOLDER" the folders in one.
	// A kind's own filter does not narrow its counts.
	Count []string
	// Collection is the ID or name of a collection in the site's settings.
	Collection string
	// AccessKey, if given, must be the site's, if it has one. A site is public with or without it.
	AccessKey string
	// ByDate puts the most recently changed pages first.
	ByDate bool
	// Verbatim turns off spelling correction.
	Verbatim bool
	// Explain fills each result's Explanation.
	Explain bool
}

// Results is one page of the answer to a [Query].
type Results struct {
	// Total is the exact number of matching pages.
	Total int `json:"total"`
	// Corrected is the query that was searched in place of a misspelt one.
	Corrected string `json:"corrected,omitempty"`
	// DidYouMean is a likelier spelling, which was not searched.
	DidYouMean string `json:"did_you_mean,omitempty"`
	// Relaxed is set when no page matched as typed: "phrase" if phrases were
	// read as words, "words" if pages need only some of the words.
	Relaxed string `json:"relaxed,omitempty"`
	// Capped lists the caps that applied: "words" and "prefix".
	Capped  []string `json:"capped,omitempty"`
	Results []Result `json:"results"`
	// Counts answers Query.Count, by kind, with the largest counts first.
	Counts map[string][]FacetValue `json:"counts,omitempty"`
	// BestBets are pages that the site's settings recommend for the query, at offset 0.
	BestBets []Link `json:"best_bets,omitempty"`
	// Redirect is the URL to which the site's settings send visitors who type the query.
	Redirect string `json:"redirect,omitempty"`
}

// Result is a page that matched. Title and Snippet are plain text.
type Result struct {
	URL string `json:"url"`
	// SectionURL links to the section that the snippet is from, and Section is its heading.
	SectionURL        string              `json:"section_url,omitempty"`
	Section           string              `json:"section,omitempty"`
	Title             string              `json:"title"`
	TitleHighlights   []Range             `json:"title_highlights,omitempty"`
	Snippet           string              `json:"snippet"`
	SnippetHighlights []Range             `json:"snippet_highlights,omitempty"`
	Score             float64             `json:"score"`
	Language          string              `json:"language,omitempty"`
	Type              string              `json:"type,omitempty"`
	Created           time.Time           `json:"created,omitzero"`
	Changed           time.Time           `json:"changed,omitzero"`
	Image             string              `json:"image,omitempty"`
	Tags              []string            `json:"tags,omitempty"`
	Fields            map[string][]string `json:"fields,omitempty"`
	// Explanation holds the parts of Score, by name. They add up to it.
	Explanation map[string]float64 `json:"explanation,omitempty"`
}

// Range is the bytes text[Start:End] of a UTF-8 string.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// FacetQuery is a search for entities of one kind.
type FacetQuery struct {
	// Name is the facet set's name. Without one, the values are the sets, each counting its rows.
	Name string
	// Kind is the kind to search. Without one, the values are the set's kinds, each counting its entities.
	Kind string
	// Text is matched against labels and ids. Without it, the largest entities are listed.
	Text string
	// Filter holds entity ids by kind. Those of Kind itself do not narrow the answer.
	Filter Filter
	// Limit is the number of values wanted, 10 if zero.
	Limit  int
	Offset int
	// First, if not zero, asks for that many values from the start, in place of Limit and Offset.
	// It reaches as far as they do, MaxOffset + MaxLimit, at the cost of one query.
	First int
}

// FacetResults is one page of the answer to a [FacetQuery].
type FacetResults struct {
	// Total counts values, not rows.
	Total  int          `json:"total"`
	Values []FacetValue `json:"values"`
}

// FacetValue is an entity, or a value of a page's kind, with its exact count.
type FacetValue struct {
	// ID is the value to put in a [Filter].
	ID         string            `json:"id"`
	Label      string            `json:"label"`
	Count      int64             `json:"count"`
	Parent     string            `json:"parent,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
	// Within holds the labels of the entity's parent, its parent, and so on.
	Within []string `json:"within,omitempty"`
}

// PackInfo describes a published pack.
type PackInfo struct {
	// Kind is "host", "domain", "group" or "facet".
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Generation int64  `json:"generation"`
	// Pages counts pages, or a facet set's rows.
	Pages int   `json:"pages"`
	Bytes int64 `json:"bytes"`
	// Parts is the number of files that the pack is split into.
	Parts int `json:"parts"`
	// Skipped counts the stored pages that a host's pack lacks for being malformed.
	Skipped int `json:"skipped,omitempty"`
	// Built is set if the call that returned this published the pack, and did not find it current.
	Built bool `json:"-"`
}

// Site is what a results page displays of a site. All but Name and Pages come from its settings.
type Site struct {
	Name  string `json:"name"`
	Pages int    `json:"pages"`
	Title string `json:"title,omitempty"`
	// Home is the URL that the title links to.
	Home     string `json:"home,omitempty"`
	Language string `json:"language,omitempty"`
	// Logo is an image as a base64 data: URL.
	Logo string `json:"logo,omitempty"`
	// Colors holds colours such as "#005ea2", by part: primary, header and footer.
	Colors      map[string]string `json:"colors,omitempty"`
	HeaderLinks []Link            `json:"header_links,omitempty"`
	FooterLinks []Link            `json:"footer_links,omitempty"`
	// Alert is shown above every search, and NoResults when one finds nothing.
	Alert     string `json:"alert,omitempty"`
	NoResults string `json:"no_results,omitempty"`
	// Filters are the kinds of a [Filter] that visitors are offered, if not the usual ones.
	Filters     []string     `json:"filters,omitempty"`
	Collections []Collection `json:"collections,omitempty"`
}

// Link is a link that a site's owner chose.
type Link struct {
	Title       string `json:"title"`
	URL         string `json:"url"`
	Description string `json:"description,omitempty"`
}

// Collection is a named part of a site.
type Collection struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Status is what a [Router] knows of its cluster.
type Status struct {
	// Planner is the ID of the router that plans, if one is alive.
	Planner string `json:"planner,omitempty"`
	// Plan is the generation of the plan in force, or zero.
	Plan    int64          `json:"plan"`
	Servers []ServerStatus `json:"servers"`
	Packs   []PackStatus   `json:"packs"`
}

// ServerStatus describes a server by its last report.
type ServerStatus struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// State is "up", "draining", "unreachable" or, once its packs are placed elsewhere, "dead".
	State string `json:"state"`
	// Space is the bytes that the server may use, and Used those that its Files take.
	Space int64 `json:"space"`
	Used  int64 `json:"used"`
	Files int   `json:"files"`
	// Traffic is in requests a minute.
	Traffic int64 `json:"traffic"`
}

// PackStatus describes the newest pack of a site or a facet set, and how it is served.
type PackStatus struct {
	PackInfo
	Published time.Time `json:"published"`
	// Serving is the generation that answers queries, or zero if none can.
	Serving int64 `json:"serving"`
	// Copies is the number of whole copies of that generation, and Servers are the IDs of its holders.
	Copies  int      `json:"copies"`
	Servers []string `json:"servers"`
	// Problems says what could not be placed or loaded, and why.
	Problems []string `json:"problems,omitempty"`
}
