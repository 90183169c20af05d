package facet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/invalid"
)

// A Schema says which columns of a table hold what. In JSON Lines, client.Geo.City names a nested value.
type Schema struct {
	Kinds []Kind
	// Weight is a column of whole numbers. Without it, each row weighs one.
	Weight string
}

// A Kind is the columns of one kind of entity.
type Kind struct {
	Name string
	// Levels are the entity's columns, then its parent's, and so on up. A row names the first level that it has.
	Levels []Level
}

// A Level is the columns of an entity.
type Level struct {
	// ID is one column, or several that are unique together, such as city and country.
	// A row with nothing in the first has no entity at this level.
	ID []string
	// Label is optional.
	Label string
	// Attributes holds columns by the name of the attribute.
	Attributes map[string]string
}

// ParseSchema reads a schema as a command line has it. Kinds and parents are
// KIND=ID_COLUMN[:LABEL_COLUMN], with each kind's parents nearest first, and
// A+B is an id of two columns. Attributes are KIND=COLUMN[:NAME].
func ParseSchema(kinds, parents, attributes []string, weight string) (Schema, error) {
	schema := Schema{Weight: weight}
	for i, spec := range slices.Concat(kinds, parents, attributes) {
		name, columns, _ := strings.Cut(spec, "=")
		column, second, _ := strings.Cut(columns, ":")
		if column == "" {
			return Schema{}, invalid.Errorf("%q must be KIND=COLUMN, such as city=city_id", spec)
		}
		level := Level{ID: strings.Split(column, "+"), Label: second, Attributes: map[string]string{}}
		if slices.Contains(level.ID, "") {
			level.ID = []string{column}
		}
		switch k := slices.IndexFunc(schema.Kinds, func(k Kind) bool { return k.Name == name }); {
		case i < len(kinds):
			schema.Kinds = append(schema.Kinds, Kind{Name: name, Levels: []Level{level}})
		case k < 0:
			return Schema{}, invalid.Errorf("%q is for the kind %q, and there is no such kind", spec, name)
		case i < len(kinds)+len(parents):
			schema.Kinds[k].Levels = append(schema.Kinds[k].Levels, level)
		default:
			schema.Kinds[k].Levels[0].Attributes[cmp.Or(second, column)] = column
		}
	}
	return schema, nil
}
