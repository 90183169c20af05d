package serp

import (
	"html/template"
	"strings"
)

// A template pays in reflection for each value that it prints, and three times for a URL. So the
// small elements that a page repeats are made here, with html/template's escaping.

// escape makes text safe in an element, or in a quoted attribute that is not a URL.
func escape(text string) string { return template.HTMLEscapeString(text) }

var anchor = template.Must(template.New("").Parse(`<a href="{{.}}">`))

// href escapes a URL for a quoted attribute. It leaves all but the plainest to html/template.
func href(url string) string {
	if isPlain(url) {
		return escape(url)
	}
	var tag strings.Builder
	_ = anchor.Execute(&tag, url) // A builder does not fail.
	return tag.String()[len(`<a href="`) : tag.Len()-len(`">`)]
}

func isPlain(url string) bool {
	const hex = "0123456789ABCDEFabcdef"
	for i, c := range []byte(url) {
		isAlphanumeric := 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
		isEscape := c == '%' && i+2 < len(url) && strings.Trim(url[i+1:i+3], hex) == ""
		if !isAlphanumeric && !isEscape && strings.IndexByte("/.-?=&+:_#~,", c) < 0 {
			return false
		}
	}
	return strings.HasPrefix(url, "/") || strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
}

func when(condition bool, markup string) string {
	if condition {
		return markup
	}
	return ""
}

func each[T any](list []T, markup func(*T) string) template.HTML {
	pieces := make([]string, len(list))
	for i := range list {
		pieces[i] = markup(&list[i])
	}
	return template.HTML(strings.Join(pieces, ""))
}

func (r *result) link() template.HTML {
	if r.URL == "" {
		return r.Title
	}
	return template.HTML(`<a href="` + href(r.URL) + `">` + string(r.Title) + `</a>`)
}

// source says where a result is from, and when. Its date is in the page's language.
func (r *result) source(pageLang string) template.HTML {
	date := when(r.Date != "", ` <bdi class="date"`+r.langBack(pageLang)+`>`+escape(r.Date)+`</bdi>`)
	return template.HTML(`<bdi dir="ltr">` + escape(r.Place) + `</bdi>` + date)
}

// jump links to the result's section, after a label in the page's language.
func (r *result) jump(label, pageLang string) template.HTML {
	return template.HTML(`<bdi` + r.langBack(pageLang) + `>` + escape(label) + `</bdi> <a href="` + href(r.SectionURL) + `" dir="auto">` + escape(r.Section) + `</a>`)
}

// langBack is the attribute for the page's own words within a result in another language.
func (r *result) langBack(pageLang string) string {
	return when(r.Lang != "", ` lang="`+escape(pageLang)+`"`)
}

func (f *field) input() string {
	return `<input type="hidden" name="` + escape(f.name) + `" value="` + escape(f.value) + `">`
}

func (c *choice) checkbox() string {
	return `<label><input type="checkbox" name="filter" value="` + escape(c.Value) + `"` + when(c.Chosen, " checked") +
		`><bdi>` + escape(c.Label) + `</bdi> <span class="count">` + escape(c.Count) + "</span></label>\n"
}

func (c *choice) pageLink() string {
	if c.URL == "" {
		return `<li aria-hidden="true">…` + "\n"
	}
	return `<li><a href="` + href(c.URL) + `" aria-label="` + escape(c.Value) + `"` + when(c.Chosen, ` aria-current="page"`) + `>` + escape(c.Label) + "</a>\n"
}
