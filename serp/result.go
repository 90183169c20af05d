package serp

import (
	"cmp"
	"html/template"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/text"
	"github.com/packsearch/packsearch/internal/web"
)

// A result has no URL unless it is http or https.
type result struct {
	// Link is the title, within a link to the URL if there is one. Source is the place and the date.
	// Jump is the link to the section, if there is one.
	Link, Source, Jump, Title, Snippet template.HTML
	URL, Place                         string
	// Lang is set when it is not the page's, and Type when it is not HTML.
	Lang, Type, Date    string
	Section, SectionURL string
}

func (v *view) newResult(from *packsearch.Result, highlight bool) result {
	r := newLink(from.URL)
	title, snippet := from.TitleHighlights, from.SnippetHighlights
	if !highlight {
		title, snippet = nil, nil
	}
	r.Title = marked(cmp.Or(from.Title, r.Place), title)
	if r.Snippet = marked(from.Snippet, snippet); r.Snippet != "" {
		if first, _ := utf8.DecodeRuneInString(from.Snippet); unicode.IsLower(first) {
			r.Snippet = "… " + r.Snippet
		}
		if last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(from.Snippet, `"”’)`)); !unicode.Is(unicode.Sentence_Terminal, last) && last != '…' {
			r.Snippet += "\u00a0…"
		}
	}
	if lang := text.Primary(from.Language); lang != v.Lang {
		r.Lang = lang
	}
	if !strings.EqualFold(from.Type, "html") {
		r.Type = strings.ToUpper(from.Type)
	}
	if date := cmp.Or(from.Changed, from.Created); !date.IsZero() {
		r.Date = v.T.date(date)
	}
	if _, page, inPDF := strings.Cut(from.SectionURL, "#page="); from.SectionURL != "" && web.IsURL(from.SectionURL) {
		if r.Section, r.SectionURL = from.Section, from.SectionURL; r.Section == "" && inPDF {
			r.Section = v.T.format("page", page)
		}
	}
	if r.Section != "" {
		r.Jump = r.jump(v.T["jump"], v.Lang)
	}
	r.Link, r.Source = r.link(), r.source(v.Lang)
	return r
}

func newBestBet(bet packsearch.Link) result {
	r := newLink(bet.URL)
	r.Title, r.Snippet = marked(bet.Title, nil), marked(bet.Description, nil)
	r.Link, r.Source = r.link(), r.source("")
	return r
}

func newLink(to string) result {
	if !web.IsURL(to) {
		return result{}
	}
	_, place, _ := strings.Cut(to, "://")
	return result{URL: to, Place: readable(strings.TrimSuffix(place, "/"))}
}

// readable undoes a URL's escapes, but not those of characters that hide or reorder text.
func readable(place string) string {
	plain, err := url.PathUnescape(place)
	if err != nil || plain != place && (!utf8.ValidString(plain) || strings.ContainsFunc(plain, func(r rune) bool { return !unicode.IsGraphic(r) })) {
		return place
	}
	return plain
}

func marked(s string, highlights []packsearch.Range) template.HTML {
	return template.HTML(web.Mark(s, highlights, "<mark>", "</mark>", escape))
}
