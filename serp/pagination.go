package serp

import (
	"html/template"
	"strconv"

	"github.com/packsearch/packsearch"
)

// A pagination has at most seven slots, as the U.S. Web Design System's does. One without a URL is a gap.
type pagination struct {
	Previous, Next string
	Slots          []choice
	// Items are the slots as a list's items.
	Items template.HTML
}

// offsetOf reads a page number, which counts from 1.
func offsetOf(page string, limit int) int {
	n, _ := strconv.Atoi(page)
	return min(max(n, 1)-1, packsearch.MaxOffset/limit) * limit
}

func lastPage(total, limit int) int {
	return min((total+limit-1)/limit, packsearch.MaxOffset/limit+1)
}

// newPagination returns nil for one page or none.
func newPagination(t messages, s state, path string, total, limit, offset int) *pagination {
	current, last := offset/limit+1, lastPage(total, limit)
	if last < 2 {
		return nil
	}
	base := s.link(path) + "&page="
	p := &pagination{}
	if current > 1 {
		p.Previous = base + strconv.Itoa(current-1)
	}
	if current < last {
		p.Next = base + strconv.Itoa(current+1)
	}
	for _, page := range slots(current, last) {
		if page == 0 {
			p.Slots = append(p.Slots, choice{})
			continue
		}
		label := strconv.Itoa(page)
		p.Slots = append(p.Slots, choice{Label: label, Value: t.format("page", label), URL: base + label, Chosen: page == current})
	}
	p.Items = each(p.Slots, (*choice).pageLink)
	return p
}

// slots returns page numbers, with zero for a gap.
func slots(current, last int) []int {
	switch {
	case last <= 7:
		return []int{1, 2, 3, 4, 5, 6, 7}[:last]
	case current <= 4:
		return []int{1, 2, 3, 4, 5, 0, last}
	case current > last-4:
		return []int{1, 0, last - 4, last - 3, last - 2, last - 1, last}
	}
	return []int{1, 0, current - 1, current, current + 1, 0, last}
}
