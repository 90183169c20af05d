package serp

import (
	"cmp"
	"encoding/json"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

const defaultLimit = 10

// narrowing are the parameters that a visitor can clear.
var narrowing = []string{"filter", "within", "exclude", "any"}

var searchParameters = append([]string{"site", "q", "collection", "sort", "limit", "verbatim", "highlight", "lang", "more"}, narrowing...)

// A form is the search box.
type form struct {
	Query, SuggestURL string
	// Fields are hidden inputs.
	Fields template.HTML
}

func (h *handler) search(w http.ResponseWriter, r *http.Request) {
	values, _ := web.Values(r) // What can be read of a mangled link is still worth searching.
	for _, host := range values["host"] {
		if host != "" {
			values.Add("filter", "host:"+host)
		}
	}
	s := newState(values, searchParameters...)
	name := cmp.Or(s.get("site"), h.options.Site)
	if name == "" {
		h.fail(w, r, h.view(values, plain), packsearch.ErrNotFound)
		return
	}
	site, err := h.look(r.Context(), name)
	view := h.view(values, site)
	view.state, view.path = s, h.options.Prefix+"/search"
	view.Title, view.Form = view.T["search"], &form{
		Query: strings.ToValidUTF8(s.get("q"), " "), SuggestURL: view.path + "/suggest?site=" + url.QueryEscape(name),
		Fields: s.without("q", "filter", "any", "verbatim", "more").fields(),
	}
	q := s.query(name, values.Get("page"), site.kinds())
	isSearch := strings.TrimSpace(q.Text+q.AnyOf) != "" || q.Filter != nil
	var answer packsearch.Results
	if err == nil && isSearch {
		answer, err = h.searcher.Search(r.Context(), q)
	}
	if err != nil {
		view.Form.Fields = newState(values, "site", "lang").fields() // The others may be the cause.
		h.fail(w, r, view, err)
		return
	}
	// A visitor who searched from the target itself wants something else.
	if web.IsURL(answer.Redirect) && r.Referer() != answer.Redirect {
		http.Redirect(w, r, answer.Redirect, http.StatusFound)
		return
	}
	if last := lastPage(answer.Total, q.Limit); q.Offset >= last*q.Limit && answer.Total > 0 {
		http.Redirect(w, r, s.with("page", strconv.Itoa(last)).link(view.path), http.StatusFound)
		return
	}
	if view.addChips(answer.Counts); isSearch {
		view.addAnswer(q, answer)
	}
	h.render(w, r, http.StatusOK, site, "search.html", view)
}

func (s state) query(site, page string, kinds []string) packsearch.Query {
	limit, _ := strconv.Atoi(s.get("limit"))
	if limit < 1 {
		limit = defaultLimit
	}
	return packsearch.Query{
		Site: site, Text: s.get("q"), AnyOf: s.get("any"), Limit: limit, Offset: offsetOf(page, limit), Count: kinds,
		Filter: s.filter("filter"), Within: s.filter("within"), Exclude: s.filter("exclude"),
		Collection: s.get("collection"), ByDate: s.get("sort") == "date", Verbatim: s.get("verbatim") == "true",
	}
}

func (v *view) addAnswer(q packsearch.Query, answer packsearch.Results) {
	v.Count = v.T.count("results", answer.Total)
	if searched := strings.TrimSpace(cmp.Or(answer.Corrected, v.Form.Query)); searched != "" {
		v.Count = v.T.format("countFor", v.Count, isolate(searched))
	}
	v.Title = v.Count
	if v.Pages = newPagination(v.T, v.state, v.path, answer.Total, q.Limit, q.Offset); v.Pages != nil {
		v.Showing = v.T.format("showing", number(q.Offset+1), number(q.Offset+len(answer.Results)))
		v.Title += " – " + v.T.format("page", number(q.Offset/q.Limit+1))
	}
	if answer.Total > 1 {
		v.Sorts = []choice{
			{Label: v.T["byRelevance"], URL: v.state.without("sort").link(v.path), Chosen: !q.ByDate},
			{Label: v.T["byDate"], URL: v.state.with("sort", "date").link(v.path), Chosen: q.ByDate},
		}
	}
	v.addNotices(answer)
	v.addTabs(q.Collection)
	v.addFilters(q, answer)
	for _, bet := range answer.BestBets {
		v.BestBets = append(v.BestBets, newBestBet(bet))
	}
	v.Results = make([]result, len(answer.Results))
	for i := range answer.Results {
		v.Results[i] = v.newResult(&answer.Results[i], v.state.get("highlight") != "false")
	}
}

func (v *view) addNotices(answer packsearch.Results) {
	if answer.Corrected != "" {
		v.Corrected = &choice{Label: answer.Corrected, URL: v.state.with("verbatim", "true").link(v.path)}
	}
	if answer.DidYouMean != "" {
		v.DidYouMean = &choice{Label: answer.DidYouMean, URL: v.state.without("verbatim").with("q", answer.DidYouMean).link(v.path)}
	}
	if notice := v.T["relaxed."+answer.Relaxed]; notice != "" {
		v.Notices = append(v.Notices, notice)
	}
	for _, name := range answer.Capped {
		if notice := v.T["capped."+name]; notice != "" {
			v.Notices = append(v.Notices, notice)
		}
	}
}

func (v *view) addTabs(chosen string) {
	if len(v.Site.Collections) == 0 {
		return
	}
	all := v.state.without("collection", "filter", "more")
	for _, c := range v.Site.Collections {
		v.Tabs = append(v.Tabs, choice{
			Label: c.Name, URL: all.with("collection", c.ID).link(v.path), Chosen: strings.EqualFold(chosen, c.ID) || strings.EqualFold(chosen, c.Name),
		})
	}
	v.Tabs = slices.Insert(v.Tabs, 0, choice{Label: v.T["everything"], URL: all.link(v.path), Chosen: chosen == ""})
}

func (h *handler) suggest(w http.ResponseWriter, r *http.Request) {
	web.AllowAnyOrigin(w, r)
	values, _ := web.Values(r)
	suggestions, err := h.searcher.Suggest(r.Context(), cmp.Or(values.Get("site"), h.options.Site), values.Get("q"))
	if err != nil {
		status := web.Report(h.options.Logger, r, err)
		http.Error(w, http.StatusText(status), status)
		return
	}
	body, _ := json.Marshal(map[string][]string{"suggestions": append([]string{}, suggestions...)}) // Strings always encode.
	web.Send(w, r, http.StatusOK, "application/json", body)
}
