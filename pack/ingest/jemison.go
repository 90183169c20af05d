package ingest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
)

// A jemisonObject is an HTML page, or one page of a PDF, from jemison's extract bucket.
type jemisonObject struct {
	Scheme, Host, Path   string
	Title, Body, Content *string
	// Headers is JSON, with the text of the headings by tag.
	Headers      string
	LastModified string `json:"last-modified"`
	PDFPage      scalar `json:"pdf_page_number"`
	Created      scalar `json:"creation-date"`
	Modified     scalar `json:"modification-date"`
}

// readJemison reports whether the JSON is one of jemison's objects.
func (o *Options) readJemison(where string, data []byte) (item, bool) {
	var object jemisonObject
	if json.Unmarshal(data, &object) != nil || object.Host == "" {
		return item{}, false
	}
	if object.Body == nil && object.Content == nil {
		return item{Notice: Notice{Where: where, Reason: notAPage}}, true // It was fetched, and not extracted.
	}
	url, _, err := address.URL(cmp.Or(object.Scheme, "https") + "://" + object.Host + "/" + strings.TrimPrefix(object.Path, "/"))
	if err != nil {
		return item{Notice: faulty(where, err)}, true
	}
	doc := &document{Page: packsearch.Page{
		URL: url, Title: cmp.Or(tidy(*cmp.Or(object.Title, new(""))), fileName(url)), Content: tidy(*cmp.Or(object.Body, object.Content)),
		Created: unixTime(object.Created), Changed: unixTime(object.Modified),
	}}
	it := item{Notice: Notice{Where: where}, url: url, doc: doc}
	if doc.Changed.IsZero() {
		doc.Changed, it.Err = parseDate(object.LastModified, o.DateOrder)
	}
	_, fragment, _ := strings.Cut(object.Path, "#page=")
	if doc.PDFPage, _ = strconv.Atoi(cmp.Or(string(object.PDFPage), fragment)); doc.PDFPage > 0 {
		return it, true
	}
	var headings map[string][]string
	_ = json.Unmarshal([]byte(object.Headers), &headings) // Older objects have none.
	for _, tag := range slices.Sorted(maps.Keys(headings)) {
		for _, heading := range headings[tag] {
			doc.Sections = append(doc.Sections, packsearch.Section{Heading: tidy(heading)})
		}
	}
	doc.Language = guessLanguage(doc)
	return it, true
}

func unixTime(value scalar) time.Time {
	if seconds, err := strconv.ParseUint(string(value), 10, 33); err == nil && seconds > 0 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	return time.Time{}
}

// joinPDFPages makes one page of each PDF's objects, which a bucket lists in no useful order.
func (r *run) joinPDFPages() {
	for url, places := range r.pdfPages {
		pages := map[int]*document{}
		for _, at := range places {
			doc, ok := r.recall(at)
			if !ok {
				return
			}
			pages[doc.PDFPage] = doc
		}
		numbers := slices.Sorted(maps.Keys(pages))
		whole := &document{Page: pages[numbers[0]].Page}
		whole.Type, whole.Content = "pdf", ""
		for _, n := range numbers {
			whole.Sections = append(whole.Sections, packsearch.Section{Anchor: "page=" + strconv.Itoa(n), Content: pages[n].Content})
		}
		whole.Language = guessLanguage(whole)
		r.accept(item{Notice: Notice{Where: url}, url: url, doc: whole})
	}
}
