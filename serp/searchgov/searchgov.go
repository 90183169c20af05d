// Package searchgov speaks Search.gov's protocols, so that an agency's search
// box, API client and type-ahead keep working when their host name changes.
//
// A site's name is its affiliate handle.
package searchgov

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

// Backend is what answers: a server, a router or a client of either.
type Backend interface {
	packsearch.Searcher
	packsearch.Directory
}

// Options configure the handler. The zero value works.
type Options struct {
	// Now is the clock for periods such as "last week", [time.Now] by default.
	Now    func() time.Time
	Logger *slog.Logger
}

type handler struct {
	backend Backend
	page    http.Handler
	now     func() time.Time
	log     *slog.Logger
}

// New serves Search.gov's paths, and leaves all others to page, which is a
// handler from serp.New with no prefix. The options may be nil.
func New(backend Backend, page http.Handler, options *Options) http.Handler {
	options = cmp.Or(options, &Options{})
	h := &handler{backend, page, options.Now, cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
	if h.now == nil {
		h.now = time.Now
	}
	return h
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, wantsJSON := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(r.URL.Path), "/"), ".json")
	values, _ := web.Values(r) // Rails too reads what it can.
	switch path {
	case "/api/v2/search/i14y", "/technology/searchgov/v2/results/i14y", "/api/v2/search", "/api/v2/search/docs":
		h.open(w, r, values, h.results)
	case "/sayt", "/technology/searchgov/v1/suggestions":
		h.open(w, r, values, h.sayt)
	case "/javascripts/remote.loader.js":
		h.forward(w, r, "/search/typeahead.js", nil)
	case "/search/advanced", "/search/news":
		http.Redirect(w, r, "/search?"+r.URL.RawQuery, http.StatusMovedPermanently)
	case "/search", "/search/docs":
		switch {
		case !values.Has("affiliate") && !values.Has("query"):
			h.page.ServeHTTP(w, r)
		case wantsJSON || values.Get("format") == "json" || strings.HasPrefix(r.Header.Get("Accept"), "application/json"):
			w.Header().Add("Vary", "Accept")
			h.open(w, r, values, h.pageAsJSON)
		default:
			w.Header().Add("Vary", "Accept")
			h.forward(w, r, "/search", h.pageValues(r.Context(), values))
		}
	default:
		h.page.ServeHTTP(w, r)
	}
}

// open serves an endpoint that is read-only, and open to any origin.
func (h *handler) open(w http.ResponseWriter, r *http.Request, values url.Values, serve func(http.ResponseWriter, *http.Request, url.Values)) {
	switch {
	case web.AllowAnyOrigin(w, r):
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		serve(w, r, values)
	default:
		w.Header().Set("Allow", "GET, HEAD, OPTIONS")
		send(w, r, http.StatusMethodNotAllowed, failure{[]string{"method must be GET"}})
	}
}

// forward hands the page a request in its own terms.
func (h *handler) forward(w http.ResponseWriter, r *http.Request, path string, values url.Values) {
	r = r.WithContext(r.Context())
	r.URL = &url.URL{Path: path, RawQuery: values.Encode()}
	h.page.ServeHTTP(w, r)
}

type failure struct {
	Errors []string `json:"errors"`
}

// explain gives a backend's error Search.gov's status and words.
func (h *handler) explain(r *http.Request, err error) (status int, message string) {
	switch status = web.Report(h.log, r, err); status {
	case http.StatusNotFound:
		return http.StatusBadRequest, "affiliate not found"
	case http.StatusBadRequest:
		return status, web.Cause(err)
	}
	return status, "search is unavailable"
}

func send[T any](w http.ResponseWriter, r *http.Request, status int, value T) {
	body, _ := json.Marshal(&value) // It holds only strings and whole numbers.
	web.Send(w, r, status, "application/json; charset=utf-8", body)
}
