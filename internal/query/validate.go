package query

import (
	"cmp"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/invalid"
)

const (
	defaultLimit   = 10
	maxCountKinds  = 32
	maxCountValues = 100
)

// CheckLimits refuses what is past the limits that searches and facet queries share.
func CheckLimits(typed string, limit, offset int, filters ...packsearch.Filter) error {
	values := 0
	for _, filter := range filters {
		for _, list := range filter {
			values += len(list)
		}
	}
	switch {
	case len(typed) > packsearch.MaxQueryBytes:
		return invalid.Errorf("the query has %d bytes, and the limit is %d", len(typed), packsearch.MaxQueryBytes)
	case limit < 0 || limit > packsearch.MaxLimit:
		return invalid.Errorf("limit is %d, and must be from 1 to %d", limit, packsearch.MaxLimit)
	case offset < 0 || offset > packsearch.MaxOffset:
		return invalid.Errorf("offset is %d, and must be from 0 to %d", offset, packsearch.MaxOffset)
	case values > packsearch.MaxFilterValues:
		return invalid.Errorf("there are %d filter values, and the limit is %d", values, packsearch.MaxFilterValues)
	}
	return nil
}

// CheckFacet refuses a facet query that is past a limit, and returns which of the values it wants.
func CheckFacet(q packsearch.FacetQuery) (start, end int, err error) {
	const reach = packsearch.MaxOffset + packsearch.MaxLimit
	switch err := CheckLimits(q.Text, q.Limit, q.Offset, q.Filter); {
	case q.First < 0 || q.First > reach:
		return 0, 0, invalid.Errorf("first is %d, and must be from 1 to %d", q.First, reach)
	case q.First > 0:
		return 0, q.First, err
	default:
		return q.Offset, q.Offset + cmp.Or(q.Limit, defaultLimit), err
	}
}

// Check refuses a query that is past a limit, or has a filter that makes no sense.
func Check(q packsearch.Query) error {
	if err := CheckLimits(q.Text, q.Limit, q.Offset, q.Filter, q.Exclude); err != nil {
		return err
	}
	for _, filter := range [...]packsearch.Filter{q.Filter, q.Exclude} {
		for kind, values := range filter {
			if err := checkKind(kind, values...); err != nil {
				return err
			}
		}
	}
	if len(q.Count) > maxCountKinds {
		return invalid.Errorf("there are %d kinds to count, and the limit is %d", len(q.Count), maxCountKinds)
	}
	for _, name := range q.Count {
		kind, dates := countedKind(name)
		if kind == "site" || kind == "url" {
			return invalid.Errorf("%s can be filtered but not counted: count host or path", kind)
		}
		if err := checkKind(kind, dates...); err != nil {
			return err
		}
	}
	return nil
}

// countedKind splits "changed:FROM..TO" and "path:FOLDER".
func countedKind(name string) (kind string, within []string) {
	if kind, span, ok := strings.Cut(name, ":"); ok && (isDate(kind) || kind == "path") {
		return kind, []string{span}
	}
	return name, nil
}

func isDate(kind string) bool { return kind == "created" || kind == "changed" }

func checkKind(kind string, values ...string) error {
	switch {
	case isDate(kind):
		for _, value := range values {
			if _, _, ok := dateRange(value); !ok {
				return invalid.Errorf("%s is %q, and must be like 2024, 2024-03, 2024-03-09 or FROM..TO", kind, value)
			}
		}
	case kind == "host", kind == "site", kind == "path", kind == "url", kind == "language", kind == "type", kind == "tags":
	case !strings.HasPrefix(kind, "fields."):
		return invalid.Errorf("%q is not a kind: use host, site, path, url, language, type, tags, fields.NAME, created or changed", kind)
	}
	return nil
}

// dateRange returns the seconds that a value covers: from start, up to but not including end.
func dateRange(value string) (start, end int64, ok bool) {
	from, to, isRange := strings.Cut(value, "..")
	if !isRange {
		return period(value)
	}
	start, end, fromOK, toOK := 1, 1<<62, true, true
	if from != "" {
		start, _, fromOK = period(from)
	}
	if to != "" {
		_, end, toOK = period(to)
	}
	return start, end, fromOK && toOK
}

func period(value string) (start, end int64, ok bool) {
	for _, unit := range [...]struct {
		layout              string
		years, months, days int
	}{{"2006", 1, 0, 0}, {"2006-01", 0, 1, 0}, {time.DateOnly, 0, 0, 1}, {time.RFC3339, 0, 0, 0}} {
		if t, err := time.Parse(unit.layout, value); err == nil {
			start = max(index.Seconds(t), 1) // Zero is no date.
			return start, max(index.Seconds(t.AddDate(unit.years, unit.months, unit.days)), start+1), true
		}
	}
	return 0, 0, false
}
