package serp

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/packsearch/packsearch"
)

// shownValues is how many values of a kind are offered until the visitor asks for more.
const shownValues = 5

// filters are a form of checkboxes.
type filters struct {
	Groups []group
	// Fields are hidden inputs.
	Fields template.HTML
	// Open keeps the form unfolded on a small screen.
	Open bool
}

// A group is the values of one kind.
type group struct {
	Name    string
	Choices []choice
	// Checkboxes are the choices as labelled inputs.
	Checkboxes template.HTML
	MoreURL    string
}

func (v *view) addFilters(q packsearch.Query, answer packsearch.Results) {
	var groups []group
	rest := v.state.without("more")
	for _, kind := range q.Count {
		values, chosen := answer.Counts[kind], q.Filter[kind]
		narrows := len(values) > 1 || len(values) == 1 && values[0].Count < int64(answer.Total)
		// Folders come after a host is settled, unless the site asks for both.
		isEarly := kind == "path" && v.Site.Filters == nil && len(answer.Counts["host"]) > 1 && len(q.Filter["host"]) != 1
		if len(chosen) > 0 || narrows && !isEarly {
			groups = append(groups, v.newGroup(kind, values, chosen, len(answer.Counts["host"]) == 1 || len(q.Filter["host"]) == 1))
		}
		for _, id := range chosen {
			rest = rest.withoutValue("filter", kind+":"+id)
		}
	}
	if groups != nil {
		v.Filters = &filters{Groups: groups, Fields: rest.fields(), Open: v.state.get("more") != ""}
	}
}

func (v *view) newGroup(kind string, values []packsearch.FacetValue, chosen []string, isOneHost bool) group {
	g, isWhole := group{Name: v.T.kind(kind)}, v.state.get("more") == kind
	if kind == "created" || kind == "changed" {
		values = slices.SortedFunc(slices.Values(values), func(a, b packsearch.FacetValue) int { return cmp.Compare(b.ID, a.ID) })
	}
	unseen := slices.Clone(chosen)
	for i, value := range values {
		before := len(unseen)
		unseen = slices.DeleteFunc(unseen, func(id string) bool { return strings.EqualFold(id, value.ID) })
		if isChosen := len(unseen) < before; isChosen || isWhole || i < shownValues || len(values) == shownValues+1 {
			label := v.label(kind, value)
			if _, folder, ok := strings.Cut(label, "/"); ok && kind == "path" && isOneHost {
				label = "/" + folder
			}
			g.Choices = append(g.Choices, choice{Label: label, Value: kind + ":" + value.ID, Count: number(int(value.Count)), Chosen: isChosen})
		} else if g.MoreURL == "" {
			g.MoreURL = v.state.with("more", kind).link(v.path)
		}
	}
	for _, id := range unseen {
		g.Choices = append(g.Choices, choice{Label: v.label(kind, packsearch.FacetValue{ID: id}), Value: kind + ":" + id, Chosen: true})
	}
	g.Checkboxes = each(g.Choices, (*choice).checkbox)
	return g
}

// addChips shows all that narrows the search, each with a link that removes it.
func (v *view) addChips(counts map[string][]packsearch.FacetValue) {
	for _, name := range narrowing {
		for _, pair := range v.state[name] {
			kind, id, _ := strings.Cut(pair, ":")
			if name == "any" {
				kind, id = name, pair
			}
			value := packsearch.FacetValue{ID: id}
			if i := slices.IndexFunc(counts[kind], func(other packsearch.FacetValue) bool { return other.ID == id }); i >= 0 {
				value = counts[kind][i]
			}
			label := v.T.kind(kind) + ": " + isolate(v.label(kind, value))
			if name == "exclude" {
				label = v.T.format("excluding", label)
			}
			if len(v.Chips) < maxChips {
				v.Chips = append(v.Chips, choice{Label: label, URL: v.state.withoutValue(name, pair).link(v.path)})
			}
		}
	}
	if v.Chips != nil {
		v.ClearURL = v.state.without(narrowing...).link(v.path)
	}
}

// maxChips bounds a page, since each chip's link repeats all the others.
const maxChips = 30

func (v *view) label(kind string, value packsearch.FacetValue) string {
	switch kind {
	case "type":
		return cmp.Or(v.T["type."+value.ID], strings.ToUpper(value.ID))
	case "language":
		if tag, err := language.Parse(value.ID); err == nil {
			return capitalised(cmp.Or(display.Self.Name(tag), value.ID))
		}
	case "path", "site":
		return readable(value.ID)
	case "created", "changed":
		if from, to, isRange := strings.Cut(value.ID, ".."); isRange {
			return v.span(from, to)
		}
	}
	return cmp.Or(value.Label, value.ID)
}

func (v *view) span(from, to string) string {
	day := func(s string) string {
		if date, err := time.Parse(time.DateOnly, s[:min(len(s), len(time.DateOnly))]); err == nil {
			return v.T.date(date)
		}
		return s
	}
	switch {
	case to == "":
		return v.T.format("since", day(from))
	case from == "":
		return v.T.format("until", day(to))
	}
	return day(from) + " – " + day(to)
}
