package searchgov

import (
	"time"

	"github.com/packsearch/packsearch"
)

// A bucket is a row of an aggregation. Those of dates have a range, in milliseconds and as text.
type bucket struct {
	Key        string `json:"agg_key"`
	Count      int64  `json:"doc_count"`
	From       int64  `json:"from,omitempty"`
	To         int64  `json:"to,omitempty"`
	FromString string `json:"from_as_string,omitempty"`
	ToString   string `json:"to_as_string,omitempty"`
}

var dateKinds = [...]string{"created", "changed"}

// A recent period ends today.
type recent struct {
	name string
	from time.Time
}

func recents(now time.Time) [3]recent {
	today := now.UTC().Truncate(day)
	return [...]recent{{"Last Week", today.AddDate(0, 0, -7)}, {"Last Month", today.AddDate(0, -1, 0)}, {"Last Year", today.AddDate(-1, 0, 0)}}
}

func (r recent) count(kind string, now time.Time) string {
	return kind + ":" + date(r.from) + ".." + date(now.UTC())
}

// counted returns the kinds that aggregations needs.
func counted(now time.Time) (kinds []string) {
	for _, f := range facets {
		kinds = append(kinds, f.kind)
	}
	for _, kind := range dateKinds {
		for _, period := range recents(now) {
			kinds = append(kinds, period.count(kind, now))
		}
	}
	return kinds
}

func aggregations(counts map[string][]packsearch.FacetValue, now time.Time) []map[string][]bucket {
	all := []map[string][]bucket{}
	for _, f := range facets {
		var rows []bucket
		for _, value := range counts[f.kind] {
			if f.kind == "type" {
				value.ID = mimeType(value.ID)
			}
			rows = append(rows, bucket{Key: value.ID, Count: value.Count})
		}
		if rows != nil {
			all = append(all, map[string][]bucket{f.name: rows})
		}
	}
	const layout = "1/2/2006"
	for _, kind := range dateKinds {
		var rows []bucket
		for _, period := range recents(now) {
			row := bucket{period.name, 0, period.from.UnixMilli(), now.UnixMilli(), period.from.Format(layout), now.UTC().Format(layout)}
			for _, value := range counts[period.count(kind, now)] {
				row.Count += value.Count
			}
			rows = append(rows, row)
		}
		if rows[len(rows)-1].Count > 0 {
			all = append(all, map[string][]bucket{kind: rows})
		}
	}
	return all
}
