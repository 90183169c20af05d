package query

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/packsearch/packsearch/internal/index"
)

// entryList is a cached list of entries.
type entryList []Entry

func (entries entryList) size() (n int) {
	for _, entry := range entries {
		n += 56 + len(entry.Key) + len(entry.Text)
	}
	return n
}

func byCommonness(a, b Entry) int {
	if a.Pages != b.Pages {
		return cmp.Compare(b.Pages, a.Pages)
	}
	return cmp.Compare(a.Key, b.Key)
}

func byShortness(a, b Entry) int {
	return cmp.Or(cmp.Compare(len(a.Key), len(b.Key)), cmp.Compare(a.Key, b.Key))
}

// firstOf returns the first n entries in an order, holding few more than that at a time.
func firstOf(entries iter.Seq[Entry], n int, order func(a, b Entry) int) (first entryList) {
	trimmed := false
	for entry := range entries {
		if trimmed && order(entry, first[n-1]) > 0 {
			continue
		}
		if first = append(first, entry); len(first) == 2*n {
			slices.SortFunc(first, order)
			first, trimmed = first[:n], true
		}
	}
	slices.SortFunc(first, order)
	return slices.Clone(first[:min(n, len(first))])
}

// mergeEntries adds up the parts' entries, and returns them in an order.
func mergeEntries(replies []*Reply, order func(a, b Entry) int) (merged []Entry) {
	for _, reply := range replies {
		merged = append(merged, reply.Entries...)
	}
	if len(replies) > 1 {
		slices.SortFunc(merged, func(a, b Entry) int {
			return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(b.Pages, a.Pages), cmp.Compare(b.Text, a.Text))
		})
		for i := len(merged) - 1; i > 0; i-- {
			if merged[i-1].Key == merged[i].Key {
				merged[i-1].Pages += merged[i].Pages
			}
		}
		merged = slices.CompactFunc(merged, func(a, b Entry) bool { return a.Key == b.Key })
	}
	slices.SortFunc(merged, order)
	return merged
}

// grouped yields an entry for each run of one key, with its commonest text. A tie goes to the one with accents.
func grouped(forms iter.Seq[index.Name]) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var entry Entry
		most := 0
		for form := range forms {
			if string(form.Key) != entry.Key {
				if entry.Pages > 0 && !yield(entry) {
					return
				}
				entry, most = Entry{Key: string(form.Key)}, 0
			}
			if entry.Pages += form.Pages; form.Pages > most || form.Pages == most && string(form.Written) > entry.Text {
				if entry.Text, most = entry.Key, form.Pages; string(form.Written) != entry.Key {
					entry.Text = string(form.Written)
				}
			}
		}
		if entry.Pages > 0 {
			yield(entry)
		}
	}
}

// entries yields the words with a prefix, but not the compounds run together.
func (j *job) entries(prefix string) iter.Seq[Entry] { return grouped(j.index.Words(prefix, false)) }

func (j *job) estimate(word string) (pages int) {
	for form := range j.index.Words(word+"\x00", true) {
		pages += form.Pages
	}
	return pages
}

// expansions returns the shortest words with a prefix: one more than a query may use, to show that there are more.
func (j *job) expansions(prefix string) entryList {
	return cached(cacheKey{pack: j.Pack, kind: "expansions", term: Term{Text: prefix}}, func() entryList {
		return firstOf(grouped(j.index.Words(prefix, true)), maxExpansions+1, byShortness)
	})
}

// complete returns the commonest words, or the shortest titles or headings, that have a prefix.
func (j *job) complete(want Complete) entryList {
	asked := Term{Text: want.Prefix, Also: want.Names + strconv.Itoa(want.Keep), Loose: want.Compounds}
	return cached(cacheKey{pack: j.Pack, kind: "complete", term: asked}, func() entryList {
		if want.Names == "" {
			return firstOf(grouped(j.index.Words(want.Prefix, want.Compounds)), want.Keep, byCommonness)
		}
		return firstOf(grouped(j.index.Names(want.Names, want.Prefix)), want.Keep, byShortness)
	})
}

// fit counts, for each term, the pages that pass the plan's conditions and match it, and of them those that match all its clauses too.
func (j *job) fit(plan *Plan, terms []Term) (fits []Fit) {
	context := j.bind(plan.Clauses)
	j.bindLate(plan, context)
	allowed := j.arena.Clone(j.every)
	j.narrow(allowed, plan.Conditions, func(Condition) bool { return true })
	together := j.arena.Clone(allowed)
	for _, c := range context {
		together.And(j.setOf(c.list))
	}
	fits = make([]Fit, len(terms))
	for i, term := range terms {
		if l := j.list(term); len(l.sources) > 0 {
			pages := j.arena.Clone(j.setOf(l))
			pages.And(allowed)
			fits[i].Pages = pages.Len()
			pages.And(together)
			fits[i].Together = pages.Len()
		}
	}
	return fits
}

func keysOf(entries []Entry) string {
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	return strings.Join(keys, "\n")
}
