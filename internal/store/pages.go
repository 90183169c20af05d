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

func pagesOf(host string) string     { return "pages/" + Segment(host) + "/" }
func sentinelKey(host string) string { return pagesOf(host) + "sentinel" }
func markerKey(host string) string   { return markers + Segment(host) }

// PageKey is where the page with a canonical URL is stored.
func PageKey(host, url string) string {
	hash := sha256.Sum256([]byte(url))
	return pagesOf(host) + hex.EncodeToString(hash[:16]) + ".json"
}

// CrawlKey is where a crawler keeps its notes on a host.
func CrawlKey(host string) string { return "crawls/" + Segment(host) }

// A marker is random, and its length tells a listing whether its batch ended.
const markerSize = 16

func openMarker() *strings.Reader   { return strings.NewReader("writing " + rand.Text()) }
func closedMarker() *strings.Reader { return strings.NewReader(rand.Text()[:markerSize]) }

// IsOpen reports whether a marker of this size is of a batch that is under way, or whose writer died.
func IsOpen(size int64) bool { return size != markerSize }

// Markers returns each host's marker.
func (s *Store) Markers(ctx context.Context) (map[string]Object, error) {
	objects, err := s.List(ctx, markers)
	hosts := make(map[string]Object, len(objects))
	for _, o := range objects {
		if host := Name(strings.TrimPrefix(o.Key, markers)); markerKey(host) == o.Key && host != "" {
			hosts[host] = o
		}
	}
	return hosts, err
}

// Marker returns what is in a host's marker, or nothing.
func (s *Store) Marker(ctx context.Context, host string) ([]byte, error) {
	return s.ReadOptional(ctx, markerKey(host))
}

// HasHost reports whether pages of a host have been stored, even if they were deleted since.
func (s *Store) HasHost(ctx context.Context, host string) (bool, error) {
	return s.backend.exists(ctx, sentinelKey(host))
}

// Touch makes a host's pack out of date.
func (s *Store) Touch(ctx context.Context, host string) error {
	return s.Write(ctx, markerKey(host), closedMarker())
}

// Pages lists a host's pages. Unless whole is set, the listing did not reach their end.
func (s *Store) Pages(ctx context.Context, host string) (pages []Object, whole bool, err error) {
	objects, err := s.List(ctx, pagesOf(host))
	_, whole = Find(objects, sentinelKey(host))
	return slices.DeleteFunc(objects, func(o Object) bool { return !strings.HasSuffix(o.Key, ".json") }), whole, err
}

// Find returns a key's place in a listing.
func Find(listing []Object, key string) (int, bool) {
	return slices.BinarySearchFunc(listing, key, func(o Object, key string) int { return strings.Compare(o.Key, key) })
}
