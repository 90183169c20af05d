package searchgov

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/text"
	"github.com/packsearch/packsearch/internal/web"
)

const pageSize, maxPages = 20, 100

// placeholders are what search boxes hold before anyone types.
var placeholders = []string{"search", "*", "1"}

var periods = map[string]time.Duration{"h": time.Hour, "d": day, "w": 7 * day, "m": 30 * day, "y": 365 * day}

const day = 24 * time.Hour

// pageQuery reads the parameters of the hosted page.
func (h *handler) pageQuery(ctx context.Context, values url.Values) packsearch.Query {
	if slices.Contains(placeholders, strings.ToLower(clean(values.Get("query")))) {
		values.Del("query")
	}
	q := h.query(ctx, values, "-")
	page, _ := strconv.Atoi(values.Get("page"))
	q.Limit, q.Offset = pageSize, (min(max(page, 1), maxPages)-1)*pageSize
	_ = readDates(values, q.Within) // The page has no way to complain, and shows the dates that apply.
	if since, until := h.typedDates(ctx, q.Site, values); since+until != "" {
		q.Within["changed"] = []string{since + ".." + until}
	} else if period, ok := periods[values.Get("tbs")]; ok {
		// Rounded, so that the pages in a range are found once for many queries.
		q.Within["changed"] = []string{h.now().Add(-period).Truncate(min(period/60, time.Hour)).UTC().Format(time.RFC3339) + ".."}
	}
	return q
}

// typedDates reads month first or, on a Spanish site, day first. It swaps a reversed pair.
func (h *handler) typedDates(ctx context.Context, name string, values url.Values) (since, until string) {
	if values.Get("since_date")+values.Get("until_date") == "" {
		return "", ""
	}
	layout := "1/2/2006"
	if site, _ := h.backend.Site(ctx, name); text.Primary(site.Language) == "es" {
		layout = "2/1/2006"
	}
	read := func(name string) string {
		if date, err := time.Parse(layout, strings.TrimSpace(values.Get(name))); err == nil {
			return date.Format(time.DateOnly)
		}
		return ""
	}
	if since, until = read("since_date"), read("until_date"); until != "" && until < since {
		return until, since
	}
	return since, until
}

// pageValues puts the hosted page's parameters in the terms of ours.
func (h *handler) pageValues(ctx context.Context, values url.Values) url.Values {
	q := h.pageQuery(ctx, values)
	ours := url.Values{
		"site": {q.Site}, "q": {q.Text}, "any": {q.AnyOf}, "collection": {q.Collection},
		"limit": {strconv.Itoa(q.Limit)}, "page": {strconv.Itoa(q.Offset/q.Limit + 1)},
		"filter": web.Pairs(q.Filter), "within": web.Pairs(q.Within), "exclude": web.Pairs(q.Exclude),
	}
	if q.ByDate {
		ours.Set("sort", "date")
	}
	if values.Get("hl") == "false" {
		ours.Set("highlight", "false")
	}
	return ours
}

type pageAnswer struct {
	Total   int      `json:"total"`
	Start   int      `json:"startrecord"`
	End     int      `json:"endrecord"`
	Results []result `json:"results"`
	Related []string `json:"related"`
}

func (h *handler) pageAsJSON(w http.ResponseWriter, r *http.Request, values url.Values) {
	q := h.pageQuery(r.Context(), values)
	if q.Text+q.AnyOf == "" {
		send(w, r, http.StatusOK, map[string]string{"error": noSearchTerm})
		return
	}
	answer, err := h.search(r.Context(), q)
	if err != nil {
		status, message := h.explain(r, err)
		send(w, r, status, map[string]string{"error": message})
		return
	}
	page := pageAnswer{Total: answer.Total, Results: newResults(answer.Results, values.Get("hl") != "false", false), Related: []string{}}
	if len(page.Results) > 0 {
		page.Start, page.End = q.Offset+1, q.Offset+len(page.Results)
	}
	send(w, r, http.StatusOK, page)
}
