package searchgov

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
)

const maxQueryCharacters = 255

var tag = regexp.MustCompile(`</?[a-zA-Z][^<>]*>`)

// clean strips HTML and extra spaces from what was typed, and cuts it to length.
func clean(typed string) string {
	return cut(strings.Join(strings.Fields(tag.ReplaceAllString(strings.ToValidUTF8(typed, " "), "")), " "), maxQueryCharacters)
}

func cut(s string, characters int) string {
	for i := range s {
		if characters--; characters < 0 {
			return s[:i]
		}
	}
	return s
}

// A facet is one of Search.gov's fields, and the kind that stands for it.
type facet struct{ name, kind string }

var facets = [...]facet{
	{"audience", "fields.audience"}, {"content_type", "fields.content_type"}, {"mime_type", "type"},
	{"searchgov_custom1", "fields.searchgov_custom1"}, {"searchgov_custom2", "fields.searchgov_custom2"},
	{"searchgov_custom3", "fields.searchgov_custom3"}, {"tags", "tags"},
}

// mimeTypes holds the file types that Search.gov indexes. The mime package's depend on the machine.
var mimeTypes = map[string]string{
	"html": "text/html", "txt": "text/plain", "pdf": "application/pdf",
	"doc": "application/msword", "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	"xls": "application/vnd.ms-excel", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

func fileType(mimeType string) string {
	for fileType, other := range mimeTypes {
		if other == mimeType {
			return fileType
		}
	}
	return mimeType
}

// query reads what the page and the API have in common. The page joins a name's words with "-", and the API with "_".
// It narrows by Within, since Search.gov counts after all filters.
func (h *handler) query(ctx context.Context, values url.Values, joint string) packsearch.Query {
	unquoted := func(name string) string { return strings.ReplaceAll(clean(values.Get("query"+joint+name)), `"`, "") }
	q := packsearch.Query{
		Site: strings.TrimSpace(values.Get("affiliate")), Text: clean(values.Get("query")), AnyOf: unquoted("or"),
		ByDate: values.Get("sort_by") == "date", Within: packsearch.Filter{},
	}
	if phrase := unquoted("quote"); phrase != "" {
		q.Text += ` "` + phrase + `"`
	}
	for word := range strings.FieldsSeq(unquoted("not")) {
		q.Text += ` -"` + word + `"`
	}
	q.Text = strings.TrimSpace(q.Text)
	for _, f := range facets {
		for value := range strings.SplitSeq(strings.ToLower(values.Get(f.name)), ",") {
			if value = strings.TrimSpace(value); f.kind == "type" {
				value = fileType(value)
			}
			if value != "" {
				q.Within[f.kind] = append(q.Within[f.kind], value)
			}
		}
	}
	if fileType := strings.TrimSpace(values.Get("filetype")); fileType != "" {
		q.Filter = packsearch.Filter{"type": {strings.ToLower(fileType)}}
	}
	if limits := h.inside(ctx, q.Site, strings.Fields(values.Get("sitelimit"))); len(limits) > 0 {
		q.Within["site"] = limits
	}
	if excluded := strings.Fields(values.Get("siteexclude")); len(excluded) > 0 {
		q.Exclude = packsearch.Filter{"site": excluded}
	}
	if id := values.Get("dc"); id != "" {
		site, err := h.backend.Site(ctx, q.Site)
		if err != nil || slices.ContainsFunc(site.Collections, func(c packsearch.Collection) bool { return c.ID == id }) {
			q.Collection = id
		}
	}
	return q
}

// inside drops the limits whose hosts are outside the site. A group's hosts are known only by asking.
func (h *handler) inside(ctx context.Context, site string, limits []string) []string {
	hostOf := func(limit string) string {
		host, _, _ := address.Split(limit)
		return host
	}
	isUnder := func(host, domain string) bool { return strings.HasSuffix("."+host, "."+domain) }
	var unsure []string
	for _, limit := range limits {
		if host := hostOf(limit); !isUnder(host, site) && host != "" {
			unsure = append(unsure, host)
		}
	}
	if len(unsure) == 0 {
		return limits
	}
	answer, err := h.backend.Search(ctx, packsearch.Query{Site: site, Filter: packsearch.Filter{"site": unsure}, Count: []string{"host"}, Limit: 1})
	return slices.DeleteFunc(limits, func(limit string) bool {
		host := hostOf(limit)
		return err == nil && slices.Contains(unsure, host) &&
			!slices.ContainsFunc(answer.Counts["host"], func(known packsearch.FacetValue) bool { return isUnder(known.ID, host) })
	})
}

// search treats a handle that cannot be a site's name as an unknown one.
func (h *handler) search(ctx context.Context, q packsearch.Query) (packsearch.Results, error) {
	if _, err := address.Host(q.Site); err != nil {
		return packsearch.Results{}, packsearch.ErrNotFound
	}
	return h.backend.Search(ctx, q)
}
