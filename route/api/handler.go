// Package api is the JSON API: a handler over any backend, and a client that is one.
package api

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
)

// Backend is what a server, a router and a [Client] have in common.
type Backend interface {
	packsearch.Searcher
	packsearch.Faceter
	packsearch.Directory
}

// Options configure the handler. The zero value works.
type Options struct {
	// Ready answers /readyz. The default is always.
	Ready  func() bool
	Logger *slog.Logger
}

type (
	suggestions struct {
		Suggestions []string `json:"suggestions"`
	}
	siteList struct {
		Sites []packsearch.Site `json:"sites"`
	}
	// problem is an error as RFC 9457 has it.
	problem struct {
		Type   string `json:"type"`
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}
)

// NewHandler serves /api/v1/, /healthz and /readyz. The options may be nil.
func NewHandler(backend Backend, options *Options) http.Handler {
	options = cmp.Or(options, &Options{})
	log := cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	mux := http.NewServeMux()
	mux.Handle("GET /api/v1/search", endpoint(log, func(r *http.Request, p *params) (packsearch.Results, error) {
		q := p.query()
		if p.err != nil {
			return packsearch.Results{}, p.err
		}
		return backend.Search(r.Context(), q)
	}))
	mux.Handle("GET /api/v1/suggest", endpoint(log, func(r *http.Request, p *params) (answer suggestions, err error) {
		if site := p.site(); p.err == nil {
			answer.Suggestions, p.err = backend.Suggest(r.Context(), site, p.Get("q"))
		}
		return answer, p.err
	}))
	mux.Handle("GET /api/v1/facets/{name}/{kind}", endpoint(log, func(r *http.Request, p *params) (packsearch.FacetResults, error) {
		q := packsearch.FacetQuery{
			Name: r.PathValue("name"), Kind: r.PathValue("kind"), Text: p.Get("q"),
			Filter: p.filter("filter"), Limit: p.number("limit"), Offset: p.number("offset"),
		}
		if p.err != nil {
			return packsearch.FacetResults{}, p.err
		}
		return backend.Facet(r.Context(), q)
	}))
	mux.Handle("GET /api/v1/sites", endpoint(log, func(r *http.Request, _ *params) (siteList, error) {
		sites, err := backend.Sites(r.Context())
		return siteList{sites}, err
	}))
	mux.Handle("GET /api/v1/sites/{name}", endpoint(log, func(r *http.Request, _ *params) (packsearch.Site, error) {
		return backend.Site(r.Context(), r.PathValue("name"))
	}))
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if options.Ready != nil && !options.Ready() {
			WriteError(w, packsearch.ErrUnavailable)
		}
	})
	return mux
}

func endpoint[T any](log *slog.Logger, answer func(*http.Request, *params) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := answer(r, readParams(r.URL.RawQuery))
		if err == nil {
			write(w, http.StatusOK, "application/json", &value)
			return
		}
		if StatusOf(err) == http.StatusInternalServerError && r.Context().Err() == nil {
			log.Error("request failed", "path", r.URL.Path, "error", err)
		}
		WriteError(w, err)
	}
}

func write[T any](w http.ResponseWriter, status int, contentType string, value *T) {
	body, err := json.Marshal(value)
	if err != nil {
		WriteError(w, err)
		return
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // The client has gone.
}

var statuses = map[int]error{
	http.StatusBadRequest:         packsearch.ErrInvalid,
	http.StatusNotFound:           packsearch.ErrNotFound,
	http.StatusServiceUnavailable: packsearch.ErrUnavailable,
}

// StatusOf returns the HTTP status for an error.
func StatusOf(err error) int {
	for status, kind := range statuses {
		if errors.Is(err, kind) {
			return status
		}
	}
	return http.StatusInternalServerError
}

// WriteError answers with an error, as RFC 9457 JSON.
func WriteError(w http.ResponseWriter, err error) {
	p := problem{Type: "about:blank", Status: StatusOf(err), Detail: err.Error()}
	switch p.Title = http.StatusText(p.Status); p.Status {
	case http.StatusInternalServerError:
		p.Detail = "the server's log has the cause"
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	write(w, p.Status, "application/problem+json", &p)
}
