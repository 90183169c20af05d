// Package explore is a web page for exploring a facet set, over any [packsearch.Faceter].
//
// The page has a picker for each kind. All its state is in the URL, and its
// links and forms work without JavaScript, which only adds type-ahead and arrow keys.
package explore

import (
	"bytes"
	"cmp"
	_ "embed" // for the page's files
	"html/template"
	"log/slog"
	"net/http"
	"path"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	page = template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"number": func(n int64) string { return message.NewPrinter(language.English).Sprint(n) },
	}).Parse(markup))

	policy = "default-src 'none'; connect-src 'self'; form-action 'self'; base-uri 'none'; style-src " + web.SourceHash(style) + "; script-src " + web.SourceHash(script)
)

// Options configure the page. The zero value works.
type Options struct {
	Logger *slog.Logger
}

// New returns the page of the set that the last segment of a request's path
// names. Mount it at a pattern such as "GET /facets/{name}". The options may be nil.
func New(faceter packsearch.Faceter, options *Options) http.Handler {
	log := cmp.Or(cmp.Or(options, &Options{}).Logger, slog.New(slog.DiscardHandler))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, status := &view{Name: path.Base(r.URL.Path)}, http.StatusOK
		if err := v.fill(r, faceter); err != nil {
			v.Pickers, v.Error = nil, web.Cause(err)
			if status = web.Report(log, r, err); status >= http.StatusInternalServerError {
				v.Error = "Something went wrong. Try again."
			}
		}
		var body bytes.Buffer
		if err := page.Execute(&body, v); err != nil {
			status = web.Report(log, r, err)
		}
		w.Header().Set("Content-Security-Policy", policy)
		web.Send(w, r, status, "text/html; charset=utf-8", body.Bytes())
	})
}
