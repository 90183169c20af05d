package serve

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
)

// A table is what queries see. It is replaced whole, and its files stay open while it has users.
type table struct {
	contents *cluster.Contents
	routes   cluster.Routes
	routed   map[store.ID]bool
	// packs has the newest generation of each series that is whole here.
	packs map[store.ID]*whole
	// parts has the files of every generation, by prefix and part.
	parts map[string][]*file
	users sync.WaitGroup
}

// A whole is a pack with all of its parts.
type whole struct {
	prefix string
	site   *query.Site
	facets *facet.Set
}

// publish makes the shelf's files and contents the ones that answer, and waits for the queries that began before.
func (s *Server) publish() {
	old := s.table
	t := &table{contents: s.contents, routed: map[store.ID]bool{}, packs: map[store.ID]*whole{}, parts: map[string][]*file{}}
	for _, f := range s.files {
		if t.parts[f.Pack] == nil {
			t.parts[f.Pack] = make([]*file, f.Parts)
		}
		t.parts[f.Pack][f.Part] = f
	}
	for prefix, files := range t.parts {
		if first := files[0]; first != nil && prefix > cmp.Or(t.packs[first.ID()], &whole{}).prefix {
			if w := assemble(files, old.packs[first.ID()]); w != nil {
				t.packs[first.ID()] = w
			}
		}
	}
	if s.contents != nil {
		t.routes = s.contents.Routes(old.routes, func(old, next store.ID) bool {
			_, coming := s.duties[next]
			return coming && t.packs[old] != nil && t.packs[next] == nil
		})
	}
	for _, id := range t.routes {
		t.routed[id] = true
	}
	s.mu.Lock()
	s.table = t
	s.mu.Unlock()
	s.describe()
	old.users.Wait()
}

// assemble returns nil if a part is missing.
func assemble(files []*file, previous *whole) *whole {
	parts := make([]query.Part, len(files))
	for i, f := range files {
		if f == nil {
			return nil
		}
		parts[i] = f.part
	}
	if previous != nil && previous.prefix == files[0].Pack {
		return previous
	}
	w := &whole{prefix: files[0].Pack, facets: files[0].facets}
	if w.facets == nil {
		w.site, _ = query.NewSite(context.Background(), parts...) // An open pack has its totals in memory.
	}
	return w
}

// borrow returns the table for one query, which must call its users.Done.
func (s *Server) borrow() *table {
	s.requests.Add(1)
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.table.users.Add(1)
	return s.table
}

// chosenPack is the context key of the store.ID that a router wants an answer from.
type chosenPack struct{}

func (t *table) find(ctx context.Context, asked cluster.Name) (*whole, cluster.Name, error) {
	name, err := t.contents.Find(asked)
	id, chosen := ctx.Value(chosenPack{}).(store.ID)
	if !chosen {
		if err != nil {
			return nil, name, err
		}
		id = t.routes[name]
	}
	if w := t.packs[id]; w != nil && (w.facets != nil) == name.Facet {
		return w, name, nil
	}
	return nil, name, fmt.Errorf("%w: this server does not hold the pack of %s", packsearch.ErrUnavailable, name.Name)
}

// Search implements [packsearch.Searcher].
func (s *Server) Search(ctx context.Context, q packsearch.Query) (packsearch.Results, error) {
	t := s.borrow()
	defer t.users.Done()
	w, name, err := t.find(ctx, cluster.Name{Name: q.Site})
	if err != nil {
		return packsearch.Results{}, err
	}
	return t.contents.Settings[name.Name].Search(ctx, w.site, q)
}

// Suggest implements [packsearch.Searcher].
func (s *Server) Suggest(ctx context.Context, site, prefix string) ([]string, error) {
	t := s.borrow()
	defer t.users.Done()
	w, name, err := t.find(ctx, cluster.Name{Name: site})
	if err != nil {
		return nil, err
	}
	return t.contents.Settings[name.Name].Suggest(ctx, w.site, prefix)
}

// Facet implements [packsearch.Faceter].
func (s *Server) Facet(ctx context.Context, q packsearch.FacetQuery) (packsearch.FacetResults, error) {
	if q.Name == "" {
		return s.directory().FacetSets(q)
	}
	t := s.borrow()
	defer t.users.Done()
	w, _, err := t.find(ctx, cluster.Name{Name: q.Name, Facet: true})
	if err != nil {
		return packsearch.FacetResults{}, err
	}
	return w.facets.Facet(ctx, q)
}

// Site implements [packsearch.Directory].
func (s *Server) Site(_ context.Context, name string) (packsearch.Site, error) {
	return s.directory().Site(name)
}

// Sites implements [packsearch.Directory].
func (s *Server) Sites(context.Context) ([]packsearch.Site, error) { return s.directory().Sites() }

func (s *Server) directory() *cluster.Contents {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.table.contents
}
