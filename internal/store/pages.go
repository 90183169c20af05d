package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

const markers = "markers/"

func pagesOf(host string) string { return "pages/" + Segment(host) + "/" }

// PageKey is where the page with a canonical URL is stored.
func PageKey(host, url string) string {
	hash := sha256.Sum256([]byte(url))
	return pagesOf(host) + hex.EncodeToString(hash[:16]) + ".json"
}

// Mark notes that a host's pages are changing.
func (s *Store) Mark(ctx context.Context, host string) error {
	if err := s.Write(ctx, pagesOf(host)+"sentinel", strings.NewReader(host)); err != nil {
		return err
	}
	return s.Write(ctx, markers+Segment(host), strings.NewReader(rand.Text()))
}

// Markers returns each host's marker.
func (s *Store) Markers(ctx context.Context) (map[string]Object, error) {
	objects, err := s.List(ctx, markers)
	hosts := make(map[string]Object, len(objects))
	for _, o := range objects {
		hosts[Name(strings.TrimPrefix(o.Key, markers))] = o
	}
	return hosts, err
}

// Pages lists a host's pages. Unless seen is set, an empty list does not prove that there are none.
func (s *Store) Pages(ctx context.Context, host string) (pages []Object, seen bool, err error) {
	objects, err := s.List(ctx, pagesOf(host))
	seen = len(objects) > 0 && strings.HasSuffix(objects[len(objects)-1].Key, "/sentinel")
	return slices.DeleteFunc(objects, func(o Object) bool { return !strings.HasSuffix(o.Key, ".json") }), seen, err
}

// CrawlKey is where a crawler keeps its notes on a host.
func CrawlKey(host string) string { return "crawls/" + Segment(host) }
