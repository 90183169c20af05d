package explore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/web"
)

const (
	pageSize = 10
	// Each chip costs a query and has a link that holds the whole state, so both are bounded.
	maxChoices    = 100
	maxStateBytes = 16 << 10
)

// A view is what the page shows. Its URL has filter=KIND:ID for each choice, q.KIND and offset.KIND.
type view struct {
	Name, Error string
	Pickers     []picker
	HasChoices  bool

	state  url.Values
	filter packsearch.Filter
}

type picker struct {
	Kind, Text string
	// Anchor is the id of its text box, to which its links return the focus.
	Anchor string
	// Hidden is the state that its form carries along.
	Hidden             url.Values
	Chips, Values      []entry
	First, Last, Total int64
	Previous, Next     string
}

type entry struct {
	packsearch.FacetValue
	Detail   string
	IsChosen bool
	// Toggle is the link that chooses it, or removes it if it is chosen.
	Toggle string
}

func (v *view) fill(r *http.Request, faceter packsearch.Faceter) (err error) {
	ctx, rawQuery := r.Context(), r.URL.RawQuery
	if v.state, err = web.Values(r); err != nil {
		return invalid.Errorf("%w", err)
	}
	maps.DeleteFunc(v.state, func(name string, values []string) bool {
		return name != "filter" && (values[0] == "" || !strings.HasPrefix(name, "q.") && !strings.HasPrefix(name, "offset."))
	})
	if n := len(v.state["filter"]); n > maxChoices || len(rawQuery) > maxStateBytes {
		return invalid.Errorf("there are %d choices in %d bytes, and the page's limits are %d and %d", n, len(rawQuery), maxChoices, maxStateBytes)
	}
	v.filter, _ = web.ParseFilter(v.state["filter"]) // What is no pair is then an unknown kind or id.
	v.HasChoices = v.filter != nil
	kinds, err := faceter.Facet(ctx, packsearch.FacetQuery{Name: v.Name})
	if err != nil {
		return err
	}
	for i, kind := range kinds.Values {
		p := picker{Kind: kind.ID, Text: v.state.Get("q." + kind.ID), Anchor: fmt.Sprint("kind-", i)}
		if err := v.list(ctx, faceter, &p); err != nil {
			return err
		}
		if err := v.chips(ctx, faceter, &p); err != nil {
			return err
		}
		v.Pickers = append(v.Pickers, p)
	}
	return nil
}

func (v *view) list(ctx context.Context, faceter packsearch.Faceter, p *picker) error {
	offsetName := "offset." + p.Kind
	offset, err := strconv.Atoi(cmp.Or(v.state.Get(offsetName), "0"))
	if err != nil {
		return invalid.Errorf("%s must be a whole number", offsetName)
	}
	answer, err := faceter.Facet(ctx, packsearch.FacetQuery{Name: v.Name, Kind: p.Kind, Text: p.Text, Filter: v.filter, Limit: pageSize, Offset: offset})
	if err != nil {
		return err
	}
	for _, value := range answer.Values {
		p.Values = append(p.Values, v.entry(p, value))
	}
	p.Hidden = maps.Clone(v.state)
	p.Hidden.Del("q." + p.Kind)
	p.Hidden.Del(offsetName)
	p.First, p.Last, p.Total = int64(offset+1), int64(offset+len(p.Values)), int64(answer.Total)
	pageAt := func(offset int) string {
		state := maps.Clone(v.state)
		state.Set(offsetName, strconv.Itoa(offset))
		return p.link(state)
	}
	if offset > 0 {
		p.Previous = pageAt(max(min(offset, answer.Total)-pageSize, 0))
	}
	if next := offset + pageSize; next < answer.Total && next <= packsearch.MaxOffset {
		p.Next = pageAt(next)
	}
	return nil
}

// chips finds each chosen entity by its id, which is the best of matches.
func (v *view) chips(ctx context.Context, faceter packsearch.Faceter, p *picker) error {
	for i, id := range v.filter[p.Kind] {
		if slices.Contains(v.filter[p.Kind][:i], id) {
			continue
		}
		value := packsearch.FacetValue{ID: id, Label: id}
		if len(id) <= packsearch.MaxQueryBytes {
			answer, err := faceter.Facet(ctx, packsearch.FacetQuery{Name: v.Name, Kind: p.Kind, Text: id, Limit: 1})
			if err != nil {
				return err
			}
			if len(answer.Values) > 0 && answer.Values[0].ID == id {
				value = answer.Values[0]
			}
		}
		p.Chips = append(p.Chips, v.entry(p, value))
	}
	return nil
}

func (v *view) entry(p *picker, value packsearch.FacetValue) entry {
	pair := p.Kind + ":" + value.ID
	e := entry{FacetValue: value, Detail: strings.Join(value.Within, ", "), IsChosen: slices.Contains(v.state["filter"], pair)}
	if e.Detail == "" && value.ID != value.Label {
		e.Detail = value.ID
	}
	state := maps.Clone(v.state)
	maps.DeleteFunc(state, func(name string, _ []string) bool { return name == "q."+p.Kind || strings.HasPrefix(name, "offset.") })
	state["filter"] = slices.DeleteFunc(slices.Clone(state["filter"]), func(other string) bool { return other == pair })
	if !e.IsChosen {
		state.Add("filter", pair)
	}
	e.Toggle = p.link(state)
	return e
}

func (p *picker) link(state url.Values) string { return "?" + state.Encode() + "#" + p.Anchor }
