package route

import (
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/web"
	"github.com/packsearch/packsearch/route/api"
)

var errSplit = errors.New("the pack is split")

// Handler serves the API. It answers as [api.NewHandler] over the router would, but
// passes a server's bytes through when one server has the whole answer.
func (r *Router) Handler() http.Handler {
	decoding := api.NewHandler(r, &api.Options{Ready: r.Ready, Logger: r.options.Logger})
	return http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) {
		name, ok := nameIn(in)
		if _, err := r.table.Load().contents.Find(name); !ok || err != nil {
			decoding.ServeHTTP(w, in)
			return
		}
		var answer *reply
		err := r.route(in.Context(), name, func(t *table, _ cluster.Name, g *generation) (err error) {
			if g.Parts > 1 {
				return errSplit
			}
			answer, err = r.forward(in.Context(), t, g, in.URL.RequestURI(), headersToForward(in))
			return err
		})
		switch {
		case errors.Is(err, errSplit):
			decoding.ServeHTTP(w, in)
		case err != nil:
			web.AllowAnyOrigin(w, in)
			api.WriteError(w, err)
		default:
			defer answer.release()
			delete(answer.header, "Connection")
			maps.Copy(w.Header(), answer.header)
			w.WriteHeader(answer.status)
			_, _ = w.Write(answer.body.Bytes()) // The client has gone.
		}
	})
}

// nameIn returns what a query asks for, unless the request is anything else. Nothing else is
// forwarded, because the router's token would admit it to a server's cluster endpoints.
func nameIn(in *http.Request) (cluster.Name, bool) {
	const longest = 256 << 10 // well within what a server's listener reads
	if in.Method != http.MethodGet || in.URL.RawPath != "" || strings.Contains(in.URL.RawQuery, "#") || len(in.URL.RawQuery) > longest {
		return cluster.Name{}, false
	}
	if path := in.URL.Path; path == "/api/v1/search" || path == "/api/v1/suggest" {
		values, err := web.Values(in)
		return cluster.Name{Name: values.Get("site")}, err == nil
	}
	rest, ok := strings.CutPrefix(in.URL.Path, "/api/v1/facets/")
	name, kind, _ := strings.Cut(rest, "/")
	return cluster.Name{Name: name, Facet: true}, ok && strings.Trim(kind, ".") != "" && !strings.Contains(kind, "/")
}

func headersToForward(in *http.Request) http.Header {
	header := make(http.Header, 2)
	for _, name := range [...]string{"Origin", "If-None-Match"} {
		if value := in.Header.Get(name); value != "" && len(value) <= 4<<10 {
			header[name] = []string{value}
		}
	}
	if web.WantsGzip(in) {
		header["Accept-Encoding"] = []string{"gzip"}
	}
	return header
}
