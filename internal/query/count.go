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
		n += 80 + len(value.ID) + len(value.Label)
	}
	return n
}

// add gives pages a value. The pages of one value must be added together.
func (c *column) add(id, label string, pages []uint32) {
	if len(c.values) == 0 || c.values[len(c.values)-1].ID != id {
		c.values = append(c.values, packsearch.FacetValue{ID: id, Label: label})
	}
	value := uint32(len(c.values) - 1)
	c.values[value].Label = min(c.values[value].Label, label) // as when parts are added up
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
		c := &column{groupOf: make([]uint32, j.index.Totals.Pages), groups: []group{{}}}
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
		c.sortValues()
		return c
	})
}

// sortValues puts the values in order of id, so that their numbers can break ties.
func (c *column) sortValues() {
	unsorted := slices.Clone(c.values)
	byID := func(a, b packsearch.FacetValue) int { return cmp.Compare(a.ID, b.ID) }
	slices.SortFunc(c.values, byID)
	for g := 1; g < len(c.groups); g++ {
		value, _ := slices.BinarySearchFunc(c.values, unsorted[c.groups[g].value], byID)
		c.groups[g].value = uint32(value)
	}
}

func (j *job) byYear(kind string) map[int][]uint32 {
	years := map[int][]uint32{}
	for page, row := range j.index.Rows() {
		if date := dateOf(kind, row); date != 0 {
			year := index.Time(date).Year()
			years[year] = append(years[year], page)
		}
	}
	return years
}

// counts counts the values of the matches, which the visitor's choices have not narrowed yet.
func (j *job) counts(plan *Plan, matches index.PageSet) map[string][]packsearch.FacetValue {
	if len(plan.Count) == 0 {
		return nil
	}
	counts := make(map[string][]packsearch.FacetValue, len(plan.Count))
	listed := "none" // the kind whose choice is lifted for j.pages, if any
	for _, name := range plan.Count {
		lifted, _ := countedKind(name)
		if !slices.ContainsFunc(plan.Conditions, func(c Condition) bool { return c.Chosen && c.Kind == lifted }) {
			lifted = ""
		}
		if lifted != listed {
			j.set = append(j.set[:0], matches...)
			j.narrow(j.set, plan.Conditions, func(c Condition) bool { return c.Chosen && c.Kind != lifted })
			j.pages, listed = j.set.AppendTo(j.pages[:0]), lifted
		}
		c := j.column(name)
		keep := len(c.values) // Any value may be among the largest once other parts add to it.
		if j.site.Pages == j.index.Totals.Pages {
			keep = maxCountValues
		}
		counts[name] = c.largest(c.count(j.pages), keep)
	}
	return counts
}

// count returns the number of pages that have each value.
func (c *column) count(pages []uint32) []uint32 {
	totals := make([]uint32, len(c.values))
	if len(pages) < len(c.groups) {
		for _, page := range pages {
			for g := c.groupOf[page]; g != 0; g = c.groups[g].parent {
				totals[c.groups[g].value]++
			}
		}
		return totals
	}
	// Neighbours often share a group, and adding to one counter again and again stalls the processor.
	const lanes = 4
	inGroup, groupOf := make([][lanes]uint32, len(c.groups)), c.groupOf
	for i, page := range pages {
		inGroup[groupOf[page]][uint(i)%lanes]++
	}
	for g := len(c.groups) - 1; g > 0; g-- {
		n := inGroup[g][0] + inGroup[g][1] + inGroup[g][2] + inGroup[g][3]
		totals[c.groups[g].value] += n
		inGroup[c.groups[g].parent][0] += n
	}
	return totals
}

// largest sorts numbers rather than values, which is several times faster.
func (c *column) largest(totals []uint32, keep int) []packsearch.FacetValue {
	order := make([]uint64, 0, 64)
	for value, n := range totals {
		if n > 0 {
			order = append(order, uint64(^n)<<32|uint64(value))
		}
	}
	slices.Sort(order)
	values := make([]packsearch.FacetValue, min(len(order), keep))
	for i := range values {
		value := uint32(order[i])
		values[i] = c.values[value]
		values[i].Count = int64(totals[value])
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
		var values []packsearch.FacetValue
		if len(replies) == 1 {
			values = replies[0].Counts[kind]
		} else {
			values = sumValues(kind, replies)
		}
		if counts[kind] = values[:min(len(values), maxCountValues)]; values == nil {
			counts[kind] = []packsearch.FacetValue{}
		}
	}
	return counts
}

func sumValues(kind string, replies []*Reply) []packsearch.FacetValue {
	byID := map[string]packsearch.FacetValue{}
	for _, reply := range replies {
		for _, value := range reply.Counts[kind] {
			if other, ok := byID[value.ID]; ok {
				value.Count, value.Label = value.Count+other.Count, min(value.Label, other.Label)
			}
			byID[value.ID] = value
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b packsearch.FacetValue) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.ID, b.ID))
	})
}
