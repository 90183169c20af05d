// Package serp is the results page: an HTML wrapper around any [packsearch.Searcher].
//
// It is rendered on the server, in English or Spanish, and all but type-ahead
// works without JavaScript. It loads nothing from another origin, and logs no query.
package serp

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

// Options configure the page. The zero value works.
type Options struct {
	// Prefix is the path under which the handler is mounted, such as "/help". The handler strips it.
	Prefix string
	// Site is searched when a request names none.
	Site string
	// Templates replaces the built-in ones. Start from [Templates].
	Templates *template.Template
	// Stylesheet is CSS to follow the built-in rules.
	Stylesheet string
	// FacetPath is where the pages of facet sets are mounted, such as "/facets/".
	// If it is set and the searcher is a [packsearch.Faceter], the home page links to them.
	FacetPath string
	Logger    *slog.Logger
}

//go:embed templates
var templateFiles embed.FS

// Templates returns a copy of the built-in templates. Parse into it to redefine
// any of them, such as "header", "footer" or "results".
func Templates() *template.Template {
	return template.Must(template.ParseFS(templateFiles, "templates/*.html"))
}

type handler struct {
	searcher  packsearch.Searcher
	directory packsearch.Directory // may be nil
	options   Options
	looks     looks
	assets    assets
}

// New serves the page at /search. If the searcher is also a [packsearch.Directory],
// the page follows each site's settings, and / lists the sites. The options may be nil.
func New(searcher packsearch.Searcher, options *Options) http.Handler {
	h := &handler{searcher: searcher, options: *cmp.Or(options, &Options{})}
	h.directory, _ = searcher.(packsearch.Directory)
	h.options.Logger = cmp.Or(h.options.Logger, slog.New(slog.DiscardHandler))
	if h.options.Templates == nil {
		h.options.Templates = Templates()
	}
	h.options.Prefix = strings.TrimSuffix("/"+strings.Trim(h.options.Prefix, "/"), "/")
	h.assets = newAssets(h.options.Prefix, h.options.Stylesheet)

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", h.home)
	mux.HandleFunc("GET /search", h.search)
	mux.HandleFunc("GET /search/{$}", h.search)
	mux.HandleFunc("GET /search/suggest", h.suggest)
	mux.HandleFunc("GET /search/logo", h.logo)
	mux.Handle("GET /search/page.css", h.assets.Stylesheet)
	mux.Handle("GET /search/typeahead.js", h.assets.Script)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) { h.fail(w, r, h.view(r.URL.Query(), plain), errNoPage) })
	return http.StripPrefix(h.options.Prefix, mux)
}

// A view is what every template is given. It is flat, since a template is slow to find an embedded struct's fields.
type view struct {
	// T holds the messages of the language Lang, by name.
	T      messages
	Lang   string
	Prefix string
	Title  string
	Site   *look
	Assets *assets
	// Form is the search box, if there is a site to search.
	Form *form

	// Count is empty until there is something to search for.
	Count, Showing string
	// Corrected is the query that was searched, with a link to the one that was typed.
	Corrected, DidYouMean *choice
	Notices               []string
	Tabs, Sorts, Chips    []choice
	// ClearURL is the search without its filters, if it has any.
	ClearURL string
	Filters  *filters
	BestBets []result
	Results  []result
	Pages    *pagination

	state state
	path  string
}

func (h *handler) view(values url.Values, site *look) *view {
	lang := languageOf(values.Get("lang"), site.Language)
	return &view{T: catalog[lang], Lang: lang, Prefix: h.options.Prefix, Site: site, Assets: &h.assets}
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (h *handler) render(w http.ResponseWriter, r *http.Request, status int, site *look, name string, view any) {
	page := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(page)
	page.Reset()
	if err := h.options.Templates.ExecuteTemplate(page, name, view); err != nil {
		h.options.Logger.Error("template failed", "error", err)
		http.Error(w, "The page cannot be shown.", http.StatusInternalServerError)
		return
	}
	w.Header()["Content-Security-Policy"] = []string{site.policy}
	w.Header()["Referrer-Policy"] = []string{"strict-origin"} // The page's URL has the query.
	web.Send(w, r, status, "text/html; charset=utf-8", page.Bytes())
}

var errNoPage = errors.Join(packsearch.ErrNotFound)

type problemView struct {
	*view
	Advice, Cause string
	// Retry is set when the fault may pass.
	Retry string
}

// fail says what went wrong, so that a fault never looks like no results.
func (h *handler) fail(w http.ResponseWriter, r *http.Request, v *view, err error) {
	view, status, name := problemView{view: v}, web.Report(h.options.Logger, r, err), "down"
	switch {
	case errors.Is(err, errNoPage):
		name = "noPage"
	case status == http.StatusNotFound:
		name, view.Form = "noSite", nil
	case status == http.StatusBadRequest:
		name, view.Cause = "invalid", web.Cause(err)
	default:
		view.Retry = h.options.Prefix + r.URL.RequestURI()
	}
	view.Title, view.Advice = v.T[name], v.T[name+"Advice"]
	h.render(w, r, status, v.Site, "problem.html", &view)
}
