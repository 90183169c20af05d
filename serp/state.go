package serp

import (
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

// A state is the parameters of a page. Its methods return changed copies.
type state url.Values

// newState keeps the named parameters' distinct values, but for empty ones.
func newState(values url.Values, names ...string) state {
	s := state{}
	for _, name := range names {
		list := slices.Compact(slices.Sorted(slices.Values(values[name])))
		if list = slices.DeleteFunc(list, func(value string) bool { return value == "" }); len(list) > 0 {
			s[name] = list
		}
	}
	return s
}

func (s state) get(name string) string { return url.Values(s).Get(name) }

func (s state) with(name string, values ...string) state {
	changed := maps.Clone(s)
	changed[name] = values
	return changed
}

func (s state) without(names ...string) state {
	changed := maps.Clone(s)
	for _, name := range names {
		delete(changed, name)
	}
	return changed
}

func (s state) withoutValue(name, value string) state {
	return s.with(name, slices.DeleteFunc(slices.Clone(s[name]), func(v string) bool { return v == value })...)
}

func (s state) link(path string) string {
	return strings.TrimSuffix(path+"?"+url.Values(s).Encode(), "?")
}

// A field is a hidden input.
type field struct{ name, value string }

func (s state) fields() template.HTML {
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(s)) {
		for _, value := range s[name] {
			fields = append(fields, field{name, value})
		}
	}
	return each(fields, (*field).input)
}

// filter reads a parameter's KIND:VALUE pairs.
func (s state) filter(name string) packsearch.Filter {
	filter, _ := web.ParseFilter(s[name]) // The backend refuses what is no kind.
	return filter
}

// A choice is a link, a tab or a checkbox.
type choice struct {
	Label, Count string
	URL, Value   string
	Chosen       bool
}
