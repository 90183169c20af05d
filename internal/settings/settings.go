// Package settings reads each site's settings and applies them to its queries.
package settings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
)

// Settings are one site's. Their methods work on nil, a site with none.
type Settings struct {
	// Members makes the site a group of these hosts and domains.
	Members []string `yaml:"members"`

	stamp string
}

// Parse checks a settings file.
func Parse(file []byte) (*Settings, error) {
	s := &Settings{}
	decoder := yaml.NewDecoder(bytes.NewReader(file))
	decoder.KnownFields(true)
	if err := decoder.Decode(s); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w: %w", packsearch.ErrInvalid, err)
	}
	return s, nil
}

// Search answers a query of the site. Every query passes through here.
func (s *Settings) Search(ctx context.Context, site *query.Site, q packsearch.Query) (packsearch.Results, error) {
	return site.Search(ctx, q, query.Scope{})
}

// Suggest completes a prefix on the site.
func (s *Settings) Suggest(ctx context.Context, site *query.Site, prefix string) ([]string, error) {
	return site.Suggest(ctx, prefix, query.Scope{})
}

// Display returns what the results page shows of the site.
func (s *Settings) Display(name string, pages int) packsearch.Site {
	return packsearch.Site{Name: name, Pages: pages}
}

// All holds the settings of every site that has any, by canonical name.
type All map[string]*Settings

const prefix, suffix = "sites/", ".yaml"

// Save stores a site's settings file, which the caller has checked.
func Save(ctx context.Context, bucket *store.Store, site string, file []byte) error {
	return bucket.Write(ctx, prefix+store.Segment(site)+suffix, bytes.NewReader(file))
}

// Load reads the settings that changed since previous, which may be nil.
// A file that does not parse is logged, and leaves its site as it was.
func Load(ctx context.Context, bucket *store.Store, previous All, log *slog.Logger) (All, error) {
	objects, err := bucket.List(ctx, prefix)
	if err != nil {
		return previous, err
	}
	all := All{}
	for _, o := range objects {
		name := store.Name(strings.TrimSuffix(strings.TrimPrefix(o.Key, prefix), suffix))
		if old := previous[name]; old != nil {
			if all[name] = old; old.stamp == o.Stamp() {
				continue
			}
		}
		file, err := bucket.Read(ctx, o.Key)
		if err != nil {
			return previous, err
		}
		s, err := Parse(file)
		if err != nil {
			log.Error("settings not applied", "site", name, "error", err)
			continue
		}
		if all[name] = s; time.Since(o.ModTime) > 2*time.Second {
			s.stamp = o.Stamp()
		}
	}
	return all, nil
}
