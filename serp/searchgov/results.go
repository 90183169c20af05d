package searchgov

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

const (
	maxLimit, maxOffset = 50, 1000
	noSearchTerm        = "a search term must be present"
)

type response struct {
	Query string `json:"query"`
	Web   struct {
		Total              int                    `json:"total"`
		NextOffset         *int                   `json:"next_offset"`
		SpellingCorrection *string                `json:"spelling_correction"`
		Results            []result               `json:"results"`
		IncludeFacets      bool                   `json:"include_facets,omitempty"`
		Aggregations       *[]map[string][]bucket `json:"aggregations,omitempty"`
	} `json:"web"`
	TextBestBets []bestBet `json:"text_best_bets"`
	// Clients expect these, which are always empty.
	GraphicBestBets          [0]string `json:"graphic_best_bets"`
	HealthTopics             [0]string `json:"health_topics"`
	JobOpenings              [0]string `json:"job_openings"`
	FederalRegisterDocuments [0]string `json:"federal_register_documents"`
	RelatedSearchTerms       [0]string `json:"related_search_terms"`
}

type bestBet struct {
	ID          uint32 `json:"id"`
	Title       string `json:"title"`
	URL         string `json:"url"`
	Description string `json:"description"`
}

type result struct {
	Title           string  `json:"title"`
	URL             string  `json:"url"`
	Snippet         string  `json:"snippet"`
	PublicationDate *string `json:"publication_date"`
	ThumbnailURL    *string `json:"thumbnail_url"`

	Audience    string   `json:"audience,omitempty"`
	ContentType string   `json:"content_type,omitempty"`
	MIMEType    string   `json:"mime_type,omitempty"`
	Custom1     []string `json:"searchgov_custom1,omitempty"`
	Custom2     []string `json:"searchgov_custom2,omitempty"`
	Custom3     []string `json:"searchgov_custom3,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	UpdatedDate string   `json:"updated_date,omitempty"`
}

func (h *handler) results(w http.ResponseWriter, r *http.Request, values url.Values) {
	q := h.query(r.Context(), values, "_")
	if problems := readAPI(values, &q); problems != nil {
		send(w, r, http.StatusBadRequest, failure{problems})
		return
	}
	withFacets, now := values.Get("include_facets") == "true", h.now()
	if withFacets {
		q.Count = counted(now)
	}
	answer, err := h.search(r.Context(), q)
	if err != nil {
		status, message := h.explain(r, err)
		send(w, r, status, failure{[]string{message}})
		return
	}
	if answer.Redirect != "" {
		send(w, r, http.StatusOK, map[string]string{"route_to": answer.Redirect})
		return
	}
	body := response{Query: q.Text, TextBestBets: []bestBet{}}
	body.Web.Total, body.Web.SpellingCorrection = answer.Total, orNull(answer.Corrected)
	body.Web.Results = newResults(answer.Results, values.Get("enable_highlighting") != "false", withFacets)
	if next := q.Offset + q.Limit; next < min(answer.Total, maxOffset) {
		body.Web.NextOffset = &next
	}
	if withFacets {
		if chosen := q.Filter["type"]; chosen != nil && answer.Counts != nil { // A filter does not narrow its own counts, and here it must.
			answer.Counts["type"] = slices.DeleteFunc(answer.Counts["type"], func(v packsearch.FacetValue) bool {
				return v.ID != strings.TrimPrefix(chosen[0], ".")
			})
		}
		body.Web.IncludeFacets, body.Web.Aggregations = true, new(aggregations(answer.Counts, now))
	}
	for _, bet := range answer.BestBets {
		id := crc32.ChecksumIEEE([]byte(bet.URL)) >> 1 // It must fit a client's signed 32 bits.
		body.TextBestBets = append(body.TextBestBets, bestBet{id, bet.Title, bet.URL, bet.Description})
	}
	send(w, r, http.StatusOK, body)
}

// readAPI completes a query, and returns what is wrong with it in Search.gov's words.
func readAPI(values url.Values, q *packsearch.Query) (problems []string) {
	require := func(value, problem string) {
		if strings.TrimSpace(value) == "" {
			problems = append(problems, problem)
		}
	}
	number := func(name string, usual, least, most int) int {
		n, err := strconv.Atoi(cmp.Or(strings.TrimSpace(values.Get(name)), strconv.Itoa(usual)))
		if err != nil || n < least || n > most {
			problems = append(problems, fmt.Sprintf("%s must be between %d and %d", name, least, most))
		}
		return n
	}
	q.AccessKey = values.Get("access_key")
	require(q.AccessKey, "access_key must be present")
	require(q.Site, "affiliate must be present")
	require(q.Text+q.AnyOf, noSearchTerm)
	q.Limit, q.Offset = number("limit", pageSize, 1, maxLimit), number("offset", 0, 0, maxOffset)
	return append(problems, readDates(values, q.Within)...)
}

// readDates adds the ranges such as created_since to a filter.
func readDates(values url.Values, filter packsearch.Filter) (problems []string) {
	read := func(name string) string {
		if _, err := time.Parse(time.DateOnly, values.Get(name)); err == nil {
			return values.Get(name)
		} else if values.Get(name) != "" {
			problems = append(problems, name+" must be in YYYY-mm-dd format")
		}
		return ""
	}
	for _, f := range [...]facet{{"created", "created"}, {"updated", "changed"}} {
		if span := read(f.name+"_since") + ".." + read(f.name+"_until"); span != ".." {
			filter[f.kind] = []string{span}
		}
	}
	return problems
}

func newResults(found []packsearch.Result, highlight, withFacets bool) []result {
	results := make([]result, len(found))
	for i, from := range found {
		if !highlight {
			from.TitleHighlights, from.SnippetHighlights = nil, nil
		}
		r := &results[i]
		r.Title, r.URL, r.Snippet = marked(cmp.Or(from.Title, from.URL), from.TitleHighlights), from.URL, snippet(&from)
		if r.PublicationDate = orNull(date(from.Created)); web.IsURL(from.Image) {
			r.ThumbnailURL = &from.Image
		}
		if withFacets {
			r.Audience, r.ContentType = strings.Join(from.Fields["audience"], ", "), strings.Join(from.Fields["content_type"], ", ")
			r.Custom1, r.Custom2, r.Custom3 = from.Fields["searchgov_custom1"], from.Fields["searchgov_custom2"], from.Fields["searchgov_custom3"]
			r.MIMEType, r.Tags, r.UpdatedDate = mimeType(cmp.Or(from.Type, "html")), from.Tags, date(from.Changed)
		}
	}
	return results
}

func mimeType(fileType string) string { return cmp.Or(mimeTypes[strings.ToLower(fileType)], fileType) }

const (
	opening, closing = "\ue000", "\ue001"
	maxPlainSnippet  = 150
)

// withoutMarks keeps a page's own private characters, such as an icon font's, from passing for marks.
func withoutMarks(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, opening, ""), closing, "")
}

func marked(s string, highlights []packsearch.Range) string {
	return web.Mark(s, highlights, opening, closing, withoutMarks)
}

func snippet(from *packsearch.Result) string {
	s := marked(from.Snippet, from.SnippetHighlights)
	if first, _ := utf8.DecodeRuneInString(from.Snippet); s != "" && !unicode.IsUpper(first) && first != '<' {
		s = "..." + s
	}
	if len(from.SnippetHighlights) > 0 || utf8.RuneCountInString(s) <= maxPlainSnippet {
		return s
	}
	s = cut(s, maxPlainSnippet-len("..."))
	if space := strings.LastIndexByte(s, ' '); space > len(s)/2 {
		s = s[:space]
	}
	return s + "..."
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.DateOnly)
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
