// Package facet searches one kind of entity, narrowed by the others: the client
// networks that were measured in Seattle or London, by name, largest first.
//
// A facet set is a table. Each row has a weight, and names at most one entity of
// each kind. A [Builder] collects the rows, from Go or with [Read], and publishes
// a pack that servers and routers handle like any other. [Open] reads one such file.
package facet

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/packsearch/packsearch/internal/invalid"
)

const (
	maxKinds     = 100
	maxAncestors = 32
	maxRows      = 250_000_000
)

// An Entity is a value of a kind. Only ID is required.
type Entity struct {
	// ID is opaque, and unique within the kind.
	ID string
	// Label is the name that is shown and searched, the ID by default.
	Label string
	// Parent is the ID of an entity of the same kind, which counts this one's rows as its own.
	Parent     string
	Attributes map[string]string
	// Aliases are other codes for the entity, matched as its ID is.
	Aliases []string
}

// A Builder collects a facet set in memory. It is not safe for concurrent use.
type Builder struct {
	kinds   []*draft
	weights []int64
	sum     int64
}

// A draft is a kind being collected. Its entities are numbered as they come, and zero is none.
type draft struct {
	name     string
	numbers  map[string]uint32
	entities []Entity
	parent   []uint32
	column   []uint32 // by row
	last     uint32
}

// NewBuilder starts a set with the kinds named.
func NewBuilder(kinds ...string) (*Builder, error) {
	if len(kinds) == 0 || len(kinds) > maxKinds {
		return nil, invalid.Errorf("there are %d kinds, and there must be from 1 to %d", len(kinds), maxKinds)
	}
	b := &Builder{}
	for i, name := range kinds {
		if err := checkName("kind", name); err != nil {
			return nil, err
		}
		if slices.Contains(kinds[:i], name) {
			return nil, invalid.Errorf("the kind %q is named twice", name)
		}
		b.kinds = append(b.kinds, &draft{name: name, numbers: map[string]uint32{"": 0}, entities: []Entity{{}}, parent: []uint32{0}})
	}
	return b, nil
}

// Add adds a row, with an ID for each kind in order. An empty ID is no entity.
func (b *Builder) Add(weight int64, ids ...string) error {
	switch {
	case len(ids) != len(b.kinds):
		return invalid.Errorf("a row has %d ids, and the set has %d kinds", len(ids), len(b.kinds))
	case weight < 0:
		return invalid.Errorf("the weight %d is negative", weight)
	case weight > math.MaxInt64-b.sum:
		return invalid.Errorf("the weights add up to more than the limit of %d", int64(math.MaxInt64))
	case len(b.weights) == maxRows:
		return invalid.Errorf("there are more rows than the limit of %d: add up those that name the same entities", maxRows)
	}
	for i, d := range b.kinds {
		d.column = append(d.column, d.number(ids[i]))
	}
	b.weights, b.sum = append(b.weights, weight), b.sum+weight
	return nil
}

func (d *draft) number(id string) uint32 {
	if id == d.entities[d.last].ID { // A row's entity is often described and then added.
		return d.last
	}
	n, ok := d.numbers[id]
	if !ok {
		id = strings.Clone(id)
		key := norm.NFC.String(id) // An accent has two encodings, which nobody can tell apart.
		if n, ok = d.numbers[key]; !ok {
			n = uint32(len(d.entities))
			d.numbers[key], d.entities, d.parent = n, append(d.entities, Entity{ID: id}), append(d.parent, 0)
		}
	}
	d.last = n
	return n
}

// Describe says more about an entity, before or after its rows are added. The
// first label, aliases and value of each attribute are kept. An entity that no
// row names, itself or through a descendant, is left out of the set.
func (b *Builder) Describe(kind string, e Entity) error {
	i := slices.IndexFunc(b.kinds, func(d *draft) bool { return d.name == kind })
	if i < 0 {
		return invalid.Errorf("there is no kind %q", kind)
	}
	if e.ID == "" {
		return invalid.Errorf("the %s labelled %q has no id", kind, e.Label)
	}
	return b.kinds[i].describe(b.kinds[i].number(e.ID), e)
}

func (d *draft) describe(n uint32, e Entity) error {
	if e.Parent != "" && e.Parent != d.entities[d.parent[n]].ID {
		if err := d.setParent(n, d.number(e.Parent)); err != nil {
			return err
		}
	}
	known := &d.entities[n]
	if known.Label == "" {
		known.Label = strings.Clone(e.Label)
	}
	if len(known.Aliases) == 0 {
		known.Aliases = slices.Clone(e.Aliases)
	}
	for name, value := range e.Attributes {
		if value != "" && known.Attributes[name] == "" {
			if known.Attributes == nil {
				known.Attributes = map[string]string{}
			}
			known.Attributes[name] = strings.Clone(value)
		}
	}
	return nil
}

// setParent keeps the nearer parent when one is within the other, as when a row omits a city's region.
func (d *draft) setParent(child, parent uint32) error {
	old := d.parent[child]
	if d.isWithin(old, parent) {
		return nil
	}
	id := d.entities[child].ID
	if d.isWithin(parent, child) {
		return invalid.Errorf("the %s %q would be its own ancestor: give each level ids of its own", d.name, id)
	}
	if old != 0 && !d.isWithin(parent, old) {
		return invalid.Errorf("the %s %q is in both %q and %q: give it an id that tells the two apart, such as COLUMN+PARENT_COLUMN",
			d.name, id, d.entities[old].ID, d.entities[parent].ID)
	}
	d.parent[child] = parent
	return nil
}

func (d *draft) isWithin(e, ancestor uint32) bool {
	for steps := 0; e != 0 && steps <= maxAncestors; e, steps = d.parent[e], steps+1 {
		if e == ancestor {
			return true
		}
	}
	return false
}

// arrange numbers the entities that have rows, each followed by its descendants,
// so that an entity and all within it are one span. It returns the kind without
// its counts, and the column in the new numbers.
func (d *draft) arrange() (*kind, []Entity, []uint32, error) {
	used, children := newBitSet(len(d.entities)), make([][]uint32, len(d.entities))
	for _, e := range d.column {
		used.add(e)
	}
	for e := range used.all() {
		for depth := 0; e != 0; e, depth = d.parent[e], depth+1 {
			if used.add(e); depth > maxAncestors {
				return nil, nil, nil, invalid.Errorf("a %s has more ancestors than the limit of %d", d.name, maxAncestors)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.numbers))[1:] {
		if e := d.numbers[id]; used.has(e) {
			children[d.parent[e]] = append(children[d.parent[e]], e)
		}
	}
	k, numbers := &kind{name: d.name}, make([]uint32, len(d.entities))
	var entities []Entity
	var visit func(uint32)
	visit = func(e uint32) {
		numbers[e] = uint32(len(entities))
		entity := d.entities[e]
		entity.Label = cmp.Or(entity.Label, entity.ID)
		entities, k.parent, k.end = append(entities, entity), append(k.parent, numbers[d.parent[e]]), append(k.end, 0)
		for _, child := range children[e] {
			k.isNested = k.isNested || e != 0
			visit(child)
		}
		k.end[numbers[e]] = uint32(len(entities))
	}
	visit(0)
	for _, e := range entities {
		if !utf8.ValidString(e.ID) { // JSON could not carry it back.
			return nil, nil, nil, invalid.Errorf("the id of the %s %q is not UTF-8", d.name, e.ID)
		}
	}
	column := make([]uint32, len(d.column))
	for row, e := range d.column {
		column[row] = numbers[e]
	}
	return k, entities, column, nil
}
