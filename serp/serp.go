// Package serp is the results page: an HTML wrapper around any [packsearch.Searcher].
package serp

import (
	"html/template"
	"log/slog"
	"net/http"

	"github.com/packsearch/packsearch"
)

// Options configure the page. The zero value works.
type Options struct {
	Logger *slog.Logger
}

var page = template.Must(template.New("").Parse(`<!doctype html><title>Search</title><p>{{.Total}} results
{{range .Results}}<h2><a href="{{.URL}}">{{.Title}}</a></h2><p>{{.Snippet}}{{end}}`))

// New serves the page at /search. The options may be nil.
func New(searcher packsearch.Searcher, _ *Options) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := searcher.Search(r.Context(), packsearch.Query{Site: r.FormValue("site"), Text: r.FormValue("q")})
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_ = page.Execute(w, answer)
	})
}
