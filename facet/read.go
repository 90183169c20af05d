package facet

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/table"
)

// Read builds a set from CSV, TSV or JSON Lines. An empty cell, null and \N all
// mean none. A fault in the table wraps [packsearch.ErrInvalid] and names its line.
func Read(ctx context.Context, r io.Reader, schema Schema) (*Builder, error) {
	var names []string
	for _, k := range schema.Kinds {
		names = append(names, k.Name)
	}
	b, err := NewBuilder(names...)
	if err != nil {
		return nil, err
	}
	l := &loader{Builder: b, ids: make([]string, len(names)), labelledAt: map[labelled]int{}}
	if err := l.plan(schema); err != nil {
		return nil, err
	}
	err = table.Select(r, l.columns, l.columns[1:], func(cells []string) error {
		if err := l.load(cells); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// A loader adds rows to a builder. It knows cells by their places among its columns, of which the first is always empty.
type loader struct {
	*Builder
	columns []string
	levels  [][]levelCells // by kind
	weight  int

	ids    []string
	entity Entity
	// labelledAt catches a table whose cities and countries are both numbered from one.
	labelledAt map[labelled]int
}

type labelled struct {
	kind   *draft
	entity uint32
}

type levelCells struct {
	id         []int
	label      int
	attributes map[string]int
}

func (l *loader) plan(schema Schema) error {
	l.columns, l.entity.Attributes = []string{""}, map[string]string{}
	place := func(column string) int {
		if !slices.Contains(l.columns, column) {
			l.columns = append(l.columns, column)
		}
		return slices.Index(l.columns, column)
	}
	for _, k := range schema.Kinds {
		if len(k.Levels) == 0 || slices.ContainsFunc(k.Levels, func(l Level) bool { return len(l.ID) == 0 || slices.Contains(l.ID, "") }) {
			return invalid.Errorf("the kind %q needs an id column, as does each of its parents", k.Name)
		}
		levels := make([]levelCells, len(k.Levels))
		for i, level := range k.Levels {
			for _, column := range level.ID {
				levels[i].id = append(levels[i].id, place(column))
			}
			levels[i].label, levels[i].attributes = place(level.Label), map[string]int{}
			for name, column := range level.Attributes {
				levels[i].attributes[name] = place(column)
			}
			if levels[i].label == 0 && len(level.ID) > 1 {
				levels[i].label = levels[i].id[0]
			}
		}
		l.levels = append(l.levels, levels)
	}
	l.weight = place(schema.Weight)
	return nil
}

func (l *loader) load(cells []string) (err error) {
	weight := int64(1)
	if l.weight != 0 {
		if weight, err = table.Count(l.columns[l.weight], cells[l.weight]); err != nil {
			return err
		}
	}
	for i, levels := range l.levels {
		if l.ids[i], err = l.describe(l.kinds[i], levels, cells); err != nil {
			return err
		}
	}
	return l.Add(weight, l.ids...)
}

// describe describes a row's entities of one kind from the top down, and returns the last one's id.
func (l *loader) describe(d *draft, levels []levelCells, cells []string) (id string, err error) {
	e := &l.entity
	for i, level := range slices.Backward(levels) {
		if cells[level.id[0]] == "" {
			continue
		}
		e.ID, e.Label, e.Parent = joinID(cells, level.id), cells[level.label], id
		if e.ID == id { // The city of Singapore is the country.
			e.Parent = ""
		}
		clear(e.Attributes)
		for name, cell := range level.attributes {
			e.Attributes[name] = cells[cell]
		}
		if id = e.ID; e.Label == "" && e.Parent == "" && len(e.Attributes) == 0 {
			continue
		}
		n := d.number(id)
		if known := d.entities[n].Label; known == "" && e.Label != "" {
			l.labelledAt[labelled{d, n}] = i
		} else if e.Label != "" && e.Label != known && l.labelledAt[labelled{d, n}] != i {
			return "", invalid.Errorf("the %s %q is %q at one level and %q at another: give each level ids of its own", d.name, id, known, e.Label)
		}
		if err := d.describe(n, *e); err != nil {
			return "", err
		}
	}
	return id, nil
}

var idEscaper = strings.NewReplacer("%", "%25", "/", "%2F")

// joinID puts slashes between the parts of an id.
func joinID(cells []string, parts []int) string {
	if len(parts) == 1 {
		return cells[parts[0]]
	}
	id := idEscaper.Replace(cells[parts[0]])
	for _, part := range parts[1:] {
		id += "/" + idEscaper.Replace(cells[part])
	}
	return id
}
