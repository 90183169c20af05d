// Package facet searches one kind of entity, narrowed by the others.
package facet

import (
	"context"
	"fmt"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/sqlfile"
)

var format = sqlfile.Format{ID: 0x506b4663, Version: 1} // "PkFc"

// A Set is a [packsearch.Faceter] over one pack file. It is safe for concurrent use until it is closed.
type Set struct{ file *sqlfile.File }

// Open maps a facet pack.
func Open(path string) (*Set, error) {
	file, err := sqlfile.Map(path, format)
	if err != nil {
		return nil, err
	}
	return &Set{file}, nil
}

// Facet implements [packsearch.Faceter]. It ignores the query's Name.
func (s *Set) Facet(_ context.Context, q packsearch.FacetQuery) (packsearch.FacetResults, error) {
	return packsearch.FacetResults{}, fmt.Errorf("%w: there is no kind %q", packsearch.ErrInvalid, q.Kind)
}

// Close releases the file. No query may be under way.
func (s *Set) Close() error { return s.file.Close() }
