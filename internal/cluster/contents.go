package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/store"
)

// A Name is what a query asks for: a site by its canonical name, or a facet set.
type Name struct {
	Name  string
	Facet bool
}

// nameOf returns the name that a series of packs is built for.
func nameOf(id store.ID) Name { return Name{id.Name, id.Kind == store.Facet} }

// Contents is what the bucket has to serve. It is not changed once it is read. Nil is a bucket not yet read.
type Contents struct {
	Catalog store.Catalog
	// Settings answer queries. They are those stored, with what each site inherits.
	Settings, stored settings.All
	// groups has the groups of each host.
	groups map[string][]string
	// Heads has the pack that should answer for each name.
	Heads map[Name]*store.Pack
	// Needed has the same packs by ID. It lacks, say, a host that its domain stands in front of.
	Needed map[store.ID]*store.Pack
}

// ErrUnread is the answer to every question until the contents have been read.
var ErrUnread = fmt.Errorf("%w: the bucket has not been read yet", packsearch.ErrUnavailable)

// ReadContents returns previous, which may be nil, if nothing has changed or there is an error.
func ReadContents(ctx context.Context, bucket *store.Store, watch *store.Watch, previous *Contents, log *slog.Logger) (*Contents, error) {
	contents := previous
	err := watch.Poll(ctx, bucket, store.ContentNews, func() (err error) {
		contents, err = listContents(ctx, bucket, previous, log)
		return err
	})
	return contents, err
}

func listContents(ctx context.Context, bucket *store.Store, previous *Contents, log *slog.Logger) (*Contents, error) {
	old := cmp.Or(previous, &Contents{})
	catalog, err := bucket.Catalog(ctx)
	if err != nil {
		return previous, err
	}
	// Settings come second, so that no pack is served without those stored before it.
	all, err := settings.Load(ctx, bucket, old.stored, log)
	if err != nil {
		return previous, err
	}
	if len(catalog) == 0 && len(old.Catalog) > 0 {
		return previous, errors.New("the bucket lists no packs, as a folder that is not mounted does")
	}
	for id, packs := range old.Catalog {
		if catalog[id] == nil { // Only an empty pack ends a site.
			catalog[id] = packs
		}
	}
	sameHead := func(a, b []*store.Pack) bool { return a[0].Prefix() == b[0].Prefix() }
	if previous != nil && maps.Equal(all, old.stored) && maps.EqualFunc(catalog, old.Catalog, sameHead) {
		return previous, nil
	}
	c := &Contents{Catalog: catalog, stored: all, groups: map[string][]string{}, Heads: map[Name]*store.Pack{}, Needed: map[store.ID]*store.Pack{}}
	if err := c.inherit(ctx, bucket, old); err != nil {
		return previous, err
	}
	for id := range catalog {
		head := catalog.Head(id)
		if id.Kind != store.Facet {
			head = catalog.Resolve(id.Name)
		}
		if head != nil {
			c.Heads[nameOf(id)], c.Needed[head.ID] = head, head
		}
	}
	return c, nil
}

// Successor returns the pack that should be served in place of one with an ID, or nil.
func (c *Contents) Successor(id store.ID) *store.Pack {
	return cmp.Or(c.Needed[id], c.Heads[nameOf(id)])
}

// Routes says which series of packs answers for each name.
type Routes map[Name]store.ID

// Routes follows the heads, except that a name keeps its previous route while stays says so:
// a domain that gains a second host answers from the first until its overpack is loaded.
func (c *Contents) Routes(previous Routes, stays func(old, next store.ID) bool) Routes {
	routes := make(Routes, len(c.Heads))
	for name, head := range c.Heads {
		routes[name] = head.ID
		if old, ok := previous[name]; ok && old != head.ID && stays(old, head.ID) {
			routes[name] = old
		}
	}
	return routes
}

// Canonical makes a site's name canonical.
func (n Name) Canonical() (_ Name, err error) {
	if !n.Facet {
		n.Name, err = address.Host(n.Name)
	}
	return n, err
}

// Find returns a name in its canonical form, or the error that a query of it gets.
func (c *Contents) Find(name Name) (_ Name, err error) {
	if c != nil && c.Heads[name] != nil {
		return name, nil
	}
	switch name, err = name.Canonical(); {
	case err != nil:
		return name, err
	case c == nil:
		return name, ErrUnread
	case c.Heads[name] != nil:
		return name, nil
	case name.Facet:
		return name, fmt.Errorf("%w: there is no facet set %.100q", packsearch.ErrNotFound, name.Name)
	}
	return name, fmt.Errorf("%w: there is no site %s", packsearch.ErrNotFound, name.Name)
}

// Site answers [packsearch.Directory.Site].
func (c *Contents) Site(site string) (packsearch.Site, error) {
	name, err := c.Find(Name{Name: site})
	if err != nil {
		return packsearch.Site{}, err
	}
	return c.Settings[name.Name].Display(name.Name, c.Heads[name].Info().Pages), nil
}

// FacetSets answers a facet query that names no set.
func (c *Contents) FacetSets(q packsearch.FacetQuery) (packsearch.FacetResults, error) {
	if c == nil {
		return packsearch.FacetResults{}, ErrUnread
	}
	start, end, err := query.CheckFacet(q)
	if err != nil {
		return packsearch.FacetResults{}, err
	}
	sets := []packsearch.FacetValue{}
	for name, head := range c.Heads {
		if name.Facet {
			sets = append(sets, packsearch.FacetValue{ID: name.Name, Label: name.Name, Count: int64(head.Info().Pages)})
		}
	}
	slices.SortFunc(sets, func(a, b packsearch.FacetValue) int { return cmp.Compare(a.ID, b.ID) })
	return packsearch.FacetResults{Total: len(sets), Values: sets[min(start, len(sets)):min(end, len(sets))]}, nil
}

// Sites answers [packsearch.Directory.Sites].
func (c *Contents) Sites() ([]packsearch.Site, error) {
	if c == nil {
		return nil, ErrUnread
	}
	sites := []packsearch.Site{}
	for name, head := range c.Heads {
		if pages := head.Info().Pages; !name.Facet && pages > 0 {
			sites = append(sites, packsearch.Site{Name: name.Name, Pages: pages})
		}
	}
	slices.SortFunc(sites, func(a, b packsearch.Site) int { return cmp.Compare(a.Name, b.Name) })
	return sites, nil
}
