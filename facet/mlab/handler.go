// Package mlab speaks the search API of Measurement Lab's visualisation site,
// over any [packsearch.Faceter], and builds its facet set from M-Lab's data.
package mlab

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

const (
	defaultTop = 20
	// maxResults is as far as a [packsearch.Faceter] reaches.
	maxResults = packsearch.MaxOffset + packsearch.MaxLimit
	// maxUntyped bounds a search for nothing, which would list a whole kind.
	maxUntyped = 1000
)

var kinds = []string{locations, clients, servers}

// Options configure [Mount]. The zero value works.
type Options struct {
	// Name is the facet set's name, "mlab" by default. Its kinds are locations, clients and servers.
	Name   string
	Logger *slog.Logger
}

// Mount adds /KIND/search and /KIND/top to a mux, for the three kinds. The options may be nil.
func Mount(mux *http.ServeMux, faceter packsearch.Faceter, options *Options) {
	options = cmp.Or(options, &Options{})
	for _, kind := range kinds {
		for _, action := range [...]string{"search", "top"} {
			e := &endpoint{faceter, cmp.Or(options.Name, "mlab"), kind, action, cmp.Or(options.Logger, slog.New(slog.DiscardHandler))}
			mux.Handle("GET /"+kind+"/"+action, e)
			mux.Handle("OPTIONS /"+kind+"/"+action, e)
		}
	}
}

type endpoint struct {
	faceter            packsearch.Faceter
	name, kind, action string
	log                *slog.Logger
}

// A request is a query's parameters, checked.
type request struct {
	packsearch.FacetQuery
	wanted int
	faults map[string]string // by parameter
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Methods", "GET, HEAD, OPTIONS")
	w.Header().Set("Access-Control-Max-Age", "21600")
	if r.Method == http.MethodOptions {
		w.Header().Set("Allow", "GET, HEAD, OPTIONS")
		return
	}
	params, err := web.Values(r)
	q := e.parse(params)
	if err != nil {
		q.faults["query"] = err.Error()
	}
	if len(q.faults) > 0 {
		writeFailure(w, r, http.StatusBadRequest, failure{"Input payload validation failed", q.faults})
		return
	}
	values, err := e.collect(r.Context(), q)
	if err != nil {
		e.fail(w, r, err)
		return
	}
	format := cmp.Or(params.Get("format"), accepted(r.Header.Get("Accept")))
	w.Header().Set("Vary", "Accept")
	if params.Has("download") {
		w.Header().Set("Content-Disposition", attachment(e.kind+"_"+e.action, params, format))
	}
	if format == "csv" {
		writeCSV(w, r, e.kind, values)
	} else {
		writeResults(w, r, e.kind, values, q.Filter != nil)
	}
}

func (e *endpoint) parse(params url.Values) request {
	q := request{FacetQuery: packsearch.FacetQuery{Name: e.name, Kind: e.kind}, faults: map[string]string{}}
	required := []string{"filtertype", "filtervalue"}
	if e.action == "search" {
		required, q.Text, q.wanted = []string{"q"}, params.Get("q"), maxResults
		if strings.TrimSpace(q.Text) == "" {
			q.wanted = maxUntyped
		}
	} else if limit, err := strconv.Atoi(cmp.Or(params.Get("limit"), strconv.Itoa(defaultTop))); err != nil || limit < 0 || limit > maxResults {
		q.faults["limit"] = "Must be a whole number from 0 to " + strconv.Itoa(maxResults)
	} else {
		q.wanted = limit
	}
	for _, name := range required {
		if !params.Has(name) {
			q.faults[name] = "Missing required parameter in the query string"
		}
	}
	for name, choices := range map[string][]string{"filtertype": kinds, "format": {"json", "csv"}} {
		if value := params.Get(name); value != "" && !slices.Contains(choices, value) {
			q.faults[name] = "Must be one of " + strings.Join(choices, ", ")
		}
	}
	if kind, ids := params.Get("filtertype"), params.Get("filtervalue"); kind != "" && ids != "" {
		q.Filter = packsearch.Filter{kind: strings.Split(ids, ",")}
	}
	if q.Filter[e.kind] != nil || q.Filter == nil && e.action == "top" {
		q.wanted = 0
	}
	return q
}

// collect asks even when nothing is wanted, so that a fault does not look like no results.
func (e *endpoint) collect(ctx context.Context, q request) ([]packsearch.FacetValue, error) {
	q.First = q.wanted
	answer, err := e.faceter.Facet(ctx, q.FacetQuery)
	return answer.Values[:min(len(answer.Values), q.wanted)], err
}

func (e *endpoint) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, message := web.Report(e.log, r, err), err.Error()
	if status >= http.StatusInternalServerError {
		message = http.StatusText(status)
	}
	writeFailure(w, r, status, failure{message, map[string]string{}})
}
