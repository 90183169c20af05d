package query

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
)

// A column holds each page's values of one kind. Pages with the same values
// share a group, so that counting a page is one addition however many it has.
type column struct {
	values  []packsearch.FacetValue
	groupOf []uint32 // by page
	groups  []group  // the first is empty
}

// A group is an earlier group with one more value.
type group struct{ parent, value uint32 }

func (c *column) size() int {
	n := 4*len(c.groupOf) + 8*cap(c.groups)
	for _, value := range c.values {
		n += 64 + len(value.ID) + len(value.Label)
	}
	return n
}

// add gives pages a value. The pages of one value must be added together.
func (c *column) add(id, label string, pages []uint32) {
	if len(c.values) == 0 || c.values[len(c.values)-1].ID != id {
		c.values = append(c.values, packsearch.FacetValue{ID: id, Label: label})
	}
	value := uint32(len(c.values) - 1)
	children := map[uint32]uint32{}
	for _, page := range pages {
		parent := c.groupOf[page]
		if parent != 0 && c.groups[parent].value == value {
			continue
		}
		if children[parent] == 0 {
			children[parent] = uint32(len(c.groups))
			c.groups = append(c.groups, group{parent, value})
		}
		c.groupOf[page] = children[parent]
	}
}

func (j *job) column(name string) *column {
	return cached(cacheKey{pack: j.Pack, kind: "column", term: Term{Text: name}}, func() *column {
		c := &column{groupOf: make([]uint32, len(j.rows)), groups: []group{{}}}
		switch kind, within := countedKind(name); {
		case within != nil && kind == "path":
			for _, folder := range j.foldersIn(within[0]) {
				c.add(folder, folder, j.pagesWith(kind, folder))
				j.check()
			}
		case within != nil:
			c.add(within[0], within[0], j.pagesWith(kind, within[0]))
		case isDate(kind):
			for year, pages := range j.byYear(kind) {
				c.add(strconv.Itoa(year), strconv.Itoa(year), pages)
			}
		default:
			for value := range j.index.Labels(kind) {
				if written := string(value.Written); kind == "path" {
					c.add(written, written, j.pagesWith(kind, written))
				} else {
					c.add(string(value.Key), written, j.index.AppendPages(nil, value.Entry))
				}
				j.check()
			}
		}
		return c
	})
}

func (j *job) byYear(kind string) map[int][]uint32 {
	years := map[int][]uint32{}
	for page := range j.rows {
		if date := dateOf(kind, &j.rows[page]); date != 0 {
			year := index.Time(date).Year()
			years[year] = append(years[year], uint32(page))
		}
	}
	return years
}

// counts counts the values of the matches, which no condition has narrowed yet.
func (j *job) counts(plan *Plan) map[string][]packsearch.FacetValue {
	if len(plan.Count) == 0 {
		return nil
	}
	counts := make(map[string][]packsearch.FacetValue, len(plan.Count))
	for _, name := range plan.Count {
		kind, _ := countedKind(name)
		c := j.column(name)
		counts[name] = c.count(j.pages, j.allowed(plan.Conditions, kind))
	}
	return counts
}

func (c *column) count(pages []uint32, allowed pageSet) (values []packsearch.FacetValue) {
	if len(c.values) == 0 {
		return nil
	}
	// Neighbours often share a group, and adding to one counter again and again stalls the processor.
	const lanes = 4
	inGroup := make([][lanes]uint32, len(c.groups))
	for i, page := range pages {
		if allowed == nil || allowed.has(page) {
			inGroup[c.groupOf[page]][i%lanes]++
		}
	}
	totals := make([]uint32, len(c.values))
	for g := len(c.groups) - 1; g > 0; g-- {
		n := inGroup[g][0] + inGroup[g][1] + inGroup[g][2] + inGroup[g][3]
		totals[c.groups[g].value] += n
		inGroup[c.groups[g].parent][0] += n
	}
	for i, n := range totals {
		if n > 0 {
			values = append(values, c.values[i])
			values[len(values)-1].Count = int64(n)
		}
	}
	return values
}

// sumCounts adds up the parts' counts of each kind, and keeps the largest.
func sumCounts(kinds []string, replies []*Reply) map[string][]packsearch.FacetValue {
	if len(kinds) == 0 {
		return nil
	}
	counts := make(map[string][]packsearch.FacetValue, len(kinds))
	for _, kind := range kinds {
		values := []packsearch.FacetValue{}
		if len(replies) == 1 {
			values = append(values, replies[0].Counts[kind]...)
		} else {
			byID := map[string]packsearch.FacetValue{}
			for _, reply := range replies {
				for _, value := range reply.Counts[kind] {
					if other, ok := byID[value.ID]; ok {
						value.Count, value.Label = value.Count+other.Count, min(value.Label, other.Label)
					}
					byID[value.ID] = value
				}
			}
			values = slices.AppendSeq(values, maps.Values(byID))
		}
		slices.SortFunc(values, func(a, b packsearch.FacetValue) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.ID, b.ID))
		})
		counts[kind] = values[:min(len(values), maxCountValues)]
	}
	return counts
}
