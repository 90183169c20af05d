package web

import (
	"maps"
	"slices"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
)

// ParseFilter reads KIND:VALUE pairs, and is nil for none. A pair without a colon
// is an error, and is also kept as a kind with an empty value.
func ParseFilter(pairs []string) (filter packsearch.Filter, err error) {
	for _, pair := range pairs {
		kind, value, ok := strings.Cut(pair, ":")
		if !ok && err == nil {
			err = invalid.Errorf("a filter is %.40q, and must be KIND:VALUE, such as type:pdf", pair)
		}
		if filter == nil {
			filter = packsearch.Filter{}
		}
		filter[kind] = append(filter[kind], value)
	}
	return filter, err
}

// Pairs reverses [ParseFilter], with the kinds in order.
func Pairs(filter packsearch.Filter) (pairs []string) {
	for _, kind := range slices.Sorted(maps.Keys(filter)) {
		for _, value := range filter[kind] {
			pairs = append(pairs, kind+":"+value)
		}
	}
	return pairs
}
