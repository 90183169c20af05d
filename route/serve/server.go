// Package serve holds packs on this machine and answers queries from them.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/store"
)

// Options configure a [Server]. The zero value works.
type Options struct {
	// Dir is where packs are kept, the system's temporary folder by default.
	Dir string
	// Poll is how often Run reads the bucket, 2 seconds by default.
	Poll time.Duration
	// CacheBytes bounds the decoded postings of all packs, 64 MiB by default.
	CacheBytes int64
	Logger     *slog.Logger
}

// A Server is a [packsearch.Searcher] over the packs in a bucket.
type Server struct {
	store   *store.Store
	options Options
	cache   *query.Cache
	syncing sync.Mutex

	mu       sync.RWMutex
	catalog  store.Catalog
	settings settings.All
	held     map[store.ID]*held
}

type held struct {
	*store.Pack
	site  *query.Site
	packs []*query.Pack
	dir   string
	users sync.WaitGroup
}

// New returns a server that holds nothing until Sync or Run. The options may be nil.
func New(bucket *blob.Bucket, options *Options) *Server {
	s := &Server{store: store.New(bucket), options: *cmp.Or(options, &Options{}), held: map[store.ID]*held{}}
	s.options.Logger = cmp.Or(s.options.Logger, slog.New(slog.DiscardHandler))
	s.cache = query.NewCache(s.options.CacheBytes)
	return s
}

// Run calls Sync until ctx ends.
func (s *Server) Run(ctx context.Context) error {
	for tick := time.Tick(cmp.Or(s.options.Poll, 2*time.Second)); ; {
		if err := s.Sync(ctx); err != nil && ctx.Err() == nil {
			s.options.Logger.Error("still serving what was held", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

// Sync brings the packs and settings up to date, without dropping a query.
func (s *Server) Sync(ctx context.Context) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	catalog, err := s.store.Catalog(ctx)
	if err != nil {
		return err
	}
	all, err := settings.Load(ctx, s.store, s.settings, s.options.Logger)
	if err != nil {
		return err
	}
	next := maps.Clone(s.held)
	for id := range catalog {
		if head := catalog.Head(id); id.Kind != store.Facet && head.Alias == "" && (next[id] == nil || next[id].Prefix() < head.Prefix()) {
			if h, failure := s.fetch(ctx, head); failure != nil {
				err = errors.Join(err, failure)
			} else {
				next[id] = h
			}
		}
	}
	return errors.Join(err, s.swap(catalog, all, next))
}

func (s *Server) swap(catalog store.Catalog, all settings.All, next map[store.ID]*held) (err error) {
	s.mu.Lock()
	old := s.held
	s.catalog, s.settings, s.held = catalog, all, next
	s.mu.Unlock()
	for id, h := range old {
		if next[id] != h {
			err = errors.Join(err, h.close())
		}
	}
	return err
}

func (s *Server) fetch(ctx context.Context, pack *store.Pack) (_ *held, err error) {
	h := &held{Pack: pack}
	if h.dir, err = os.MkdirTemp(s.options.Dir, "packsearch-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, h.close())
		}
	}()
	var parts []query.Part
	for i, part := range pack.Parts {
		path := filepath.Join(h.dir, fmt.Sprint(i, ".sqlite"))
		if err := s.store.Download(ctx, part, path); err != nil {
			return nil, err
		}
		opened, err := query.Open(path, s.cache)
		if err != nil {
			return nil, err
		}
		h.packs, parts = append(h.packs, opened), append(parts, opened)
	}
	h.site, err = query.NewSite(ctx, parts...)
	return h, err
}

func (h *held) close() (err error) {
	h.users.Wait()
	for _, pack := range h.packs {
		err = errors.Join(err, pack.Close())
	}
	return errors.Join(err, os.RemoveAll(h.dir))
}

// Close waits for queries under way, and removes the server's files.
func (s *Server) Close() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	return s.swap(nil, nil, map[store.ID]*held{})
}

// Ready reports whether the server has read the bucket.
func (s *Server) Ready() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.catalog != nil
}

// use finds a site's pack. The caller must call its users.Done.
func (s *Server) use(site string) (*held, *settings.Settings, error) {
	site, err := address.Host(site)
	if err != nil {
		return nil, nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	head := s.catalog.Resolve(site)
	if head == nil && s.catalog != nil {
		return nil, nil, fmt.Errorf("%w: there is no site %s", packsearch.ErrNotFound, site)
	}
	if head == nil || s.held[head.ID] == nil {
		return nil, nil, fmt.Errorf("%w: the pack of %s is not loaded", packsearch.ErrUnavailable, site)
	}
	s.held[head.ID].users.Add(1)
	return s.held[head.ID], s.settings[site], nil
}

// Search implements [packsearch.Searcher].
func (s *Server) Search(ctx context.Context, q packsearch.Query) (packsearch.Results, error) {
	h, set, err := s.use(q.Site)
	if err != nil {
		return packsearch.Results{}, err
	}
	defer h.users.Done()
	return set.Search(ctx, h.site, q)
}

// Suggest implements [packsearch.Searcher].
func (s *Server) Suggest(ctx context.Context, site, prefix string) ([]string, error) {
	h, set, err := s.use(site)
	if err != nil {
		return nil, err
	}
	defer h.users.Done()
	return set.Suggest(ctx, h.site, prefix)
}

// Facet implements [packsearch.Faceter].
func (s *Server) Facet(_ context.Context, q packsearch.FacetQuery) (packsearch.FacetResults, error) {
	return packsearch.FacetResults{}, fmt.Errorf("%w: there is no facet set %q", packsearch.ErrNotFound, q.Name)
}

// Site implements [packsearch.Directory].
func (s *Server) Site(_ context.Context, name string) (packsearch.Site, error) {
	h, set, err := s.use(name)
	if err != nil {
		return packsearch.Site{}, err
	}
	defer h.users.Done()
	name, _ = address.Host(name)
	return set.Display(name, h.site.Pages()), nil
}

// Sites implements [packsearch.Directory].
func (s *Server) Sites(context.Context) ([]packsearch.Site, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	sites := []packsearch.Site{}
	for id := range s.catalog {
		if head := s.catalog.Resolve(id.Name); id.Kind != store.Facet && head != nil && head.Info().Pages > 0 {
			sites = append(sites, packsearch.Site{Name: id.Name, Pages: head.Info().Pages})
		}
	}
	slices.SortFunc(sites, func(a, b packsearch.Site) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(sites, func(a, b packsearch.Site) bool { return a.Name == b.Name }), nil
}
