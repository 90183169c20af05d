// Package api is the JSON API: a handler over any backend, and a client that is one.
package api

import (
	"cmp"
	_ "embed"
	"errors"
	"log/slog"
	"net"
	"net/http"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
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

//go:embed openapi.json
var openAPI []byte

// NewHandler serves /api/v1/, /healthz and /readyz to any origin, as /api/v1/openapi.json
// describes them. The options may be nil.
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
	facets := endpoint(log, func(r *http.Request, p *params) (packsearch.FacetResults, error) {
		q := packsearch.FacetQuery{
			Name: r.PathValue("name"), Kind: r.PathValue("kind"), Text: p.Get("q"),
			Filter: p.filter("filter"), Limit: p.limit(), Offset: p.number("offset"), First: p.number("first"),
		}
		if p.err != nil {
			return packsearch.FacetResults{}, p.err
		}
		return backend.Facet(r.Context(), q)
	})
	for _, path := range [...]string{"", "/{name}", "/{name}/{kind...}"} {
		mux.Handle("GET /api/v1/facets"+path, facets)
	}
	mux.Handle("GET /api/v1/sites", endpoint(log, func(r *http.Request, _ *params) (siteList, error) {
		sites, err := backend.Sites(r.Context())
		return siteList{sites}, err
	}))
	mux.Handle("GET /api/v1/sites/{name}", endpoint(log, func(r *http.Request, _ *params) (packsearch.Site, error) {
		return backend.Site(r.Context(), r.PathValue("name"))
	}))
	mux.HandleFunc("GET /api/v1/openapi.json", func(w http.ResponseWriter, r *http.Request) {
		web.Send(w, r, http.StatusOK, "application/json", openAPI)
	})
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if options.Ready != nil && !options.Ready() {
			WriteError(w, packsearch.ErrUnavailable)
		}
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			writeProblem(w, http.StatusNotFound, "the API has no such path: see /api/v1/openapi.json")
			return
		}
		w.Header().Set("Allow", "GET, HEAD, OPTIONS")
		writeProblem(w, http.StatusMethodNotAllowed, "the API is read-only: use GET")
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !web.AllowAnyOrigin(w, r) {
			mux.ServeHTTP(w, r)
		}
	})
}

func endpoint[T any](log *slog.Logger, answer func(*http.Request, *params) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		value, err := answer(r, readParams(r))
		if err == nil {
			body, err = json.Marshal(&value)
		}
		if err == nil {
			web.Send(w, r, http.StatusOK, "application/json", body)
			return
		}
		web.Report(log, r, err)
		WriteError(w, err)
	}
}

// WriteError answers with an error, as RFC 9457 JSON.
func WriteError(w http.ResponseWriter, err error) {
	status, detail := web.StatusOf(err), err.Error()
	switch status {
	case http.StatusInternalServerError:
		detail = "the server's log has the cause"
	case http.StatusServiceUnavailable:
		if w.Header().Set("Retry-After", "1"); errors.As(err, new(*net.OpError)) {
			detail = packsearch.ErrUnavailable.Error() + ": the backend did not answer" // The cause has private addresses.
		}
	}
	writeProblem(w, status, detail)
}

func writeProblem(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(problem{"about:blank", http.StatusText(status), status, detail}) // The client has gone.
}
