package route

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/settings"
)

// Search implements [packsearch.Searcher].
func (r *Router) Search(ctx context.Context, q packsearch.Query) (packsearch.Results, error) {
	if err := query.Check(q); err != nil {
		return packsearch.Results{}, err
	}
	return answer(ctx, r, cluster.Name{Name: q.Site},
		func(ctx context.Context) (packsearch.Results, error) { return r.client.Search(ctx, q) },
		func(s *settings.Settings, site *query.Site) (packsearch.Results, error) {
			return s.Search(ctx, site, q)
		})
}

// Suggest implements [packsearch.Searcher].
func (r *Router) Suggest(ctx context.Context, name, prefix string) ([]string, error) {
	if err := query.CheckLimits(prefix, 0, 0); err != nil {
		return nil, err
	}
	return answer(ctx, r, cluster.Name{Name: name},
		func(ctx context.Context) ([]string, error) { return r.client.Suggest(ctx, name, prefix) },
		func(s *settings.Settings, site *query.Site) ([]string, error) { return s.Suggest(ctx, site, prefix) })
}

// Facet implements [packsearch.Faceter].
func (r *Router) Facet(ctx context.Context, q packsearch.FacetQuery) (packsearch.FacetResults, error) {
	if q.Name == "" {
		return r.table.Load().contents.FacetSets(q)
	}
	if _, _, err := query.CheckFacet(q); err != nil {
		return packsearch.FacetResults{}, err
	}
	return answer(ctx, r, cluster.Name{Name: q.Name, Facet: true},
		func(ctx context.Context) (packsearch.FacetResults, error) { return r.client.Facet(ctx, q) }, nil)
}

// Site implements [packsearch.Directory].
func (r *Router) Site(_ context.Context, name string) (packsearch.Site, error) {
	return r.table.Load().contents.Site(name)
}

// Sites implements [packsearch.Directory].
func (r *Router) Sites(context.Context) ([]packsearch.Site, error) {
	return r.table.Load().contents.Sites()
}

// answer forwards a query whole, or coordinates it here if its pack is split.
func answer[T any](ctx context.Context, r *Router, name cluster.Name,
	whole func(context.Context) (T, error), split func(*settings.Settings, *query.Site) (T, error),
) (result T, err error) {
	err = r.route(ctx, name, func(t *table, name cluster.Name, g *generation) error {
		if g.Parts == 1 || split == nil {
			to := &destination{table: t, generation: g}
			if result, err = whole(context.WithValue(ctx, destinationKey{}, to)); to.err != nil {
				return to.err
			}
			return err
		}
		site, err := r.coordinator(ctx, g)
		if err == nil {
			result, err = split(t.contents.Settings[name.Name], site)
		}
		return err
	})
	return result, err
}

// forward sends a request of the API to a holder of any generation that is one file.
func (r *Router) forward(ctx context.Context, t *table, g *generation, target string, header http.Header) (*reply, error) {
	generations := t.packs[g.ID()]
	if len(generations) > 1 {
		generations = slices.DeleteFunc(slices.Clone(generations), func(g *generation) bool { return g.Parts > 1 })
	}
	header[cluster.PackHeader] = []string{g.ID().String()}
	return r.call(ctx, &request{method: http.MethodGet, target: target, header: header}, choices(0, generations...))
}

// A destination goes with a call of the router's client, and keeps the error that the client would blur.
type destination struct {
	*table
	*generation
	err error
}

type destinationKey struct{}

// A forwarder is the transport of the router's client.
type forwarder struct{ *Router }

func (f forwarder) RoundTrip(in *http.Request) (*http.Response, error) {
	to := in.Context().Value(destinationKey{}).(*destination)
	answer, err := f.forward(in.Context(), to.table, to.generation, in.URL.RequestURI(), http.Header{})
	if to.err = err; err != nil {
		return nil, err
	}
	return &http.Response{
		Status: http.StatusText(answer.status), StatusCode: answer.status, Header: answer.header,
		ContentLength: int64(answer.body.Len()), Body: replyBody{answer.body, answer}, Request: in,
	}, nil
}

type replyBody struct {
	io.Reader
	reply *reply
}

func (b replyBody) Close() error {
	b.reply.release()
	return nil
}

func (r *Router) coordinator(ctx context.Context, g *generation) (*query.Site, error) {
	if site := g.site.Load(); site != nil {
		return site, nil
	}
	parts := make([]query.Part, g.Parts)
	for i := range parts {
		parts[i] = remotePart{r, g.Pack, i}
	}
	site, err := query.NewSite(ctx, parts...)
	if err == nil {
		g.site.Store(site)
	}
	return site, err
}

// A remotePart is one part of one generation, on whichever servers hold it when it is asked.
type remotePart struct {
	router *Router
	pack   string
	part   int
}

func (p remotePart) Ask(ctx context.Context, question *query.Request) (*query.Reply, error) {
	g := p.router.table.Load().byPrefix[p.pack]
	if g == nil {
		return nil, errNoAnswer
	}
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(question); err != nil {
		return nil, err
	}
	target := fmt.Sprintf("%s?pack=%s&part=%d", cluster.AskPath, url.QueryEscape(p.pack), p.part)
	answer, err := p.router.call(ctx, &request{method: http.MethodPost, target: target, body: body.Bytes()}, choices(p.part, g))
	if err != nil {
		return nil, err
	}
	defer answer.release()
	if answer.status != http.StatusOK {
		return nil, errors.New("a server refused a request for a part: " + answer.body.String())
	}
	reply := &query.Reply{}
	return reply, gob.NewDecoder(answer.body).Decode(reply)
}
