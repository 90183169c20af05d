package ingest

import (
	"bytes"
	"cmp"
	"context"
	standard "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
)

// A record is a page as people write it.
type record struct {
	URL         string               `json:"url"`
	HTML        string               `json:"html"`
	Title       scalar               `json:"title"`
	Description string               `json:"description"`
	Content     string               `json:"content"`
	Sections    []packsearch.Section `json:"sections"`
	Language    string               `json:"language"`
	Type        string               `json:"type"`
	Created     scalar               `json:"created"`
	Changed     scalar               `json:"changed"`
	Image       string               `json:"image"`
	Tags        list                 `json:"tags"`
	Fields      map[string]list      `json:"fields"`
}

// A scalar is text, which may be written as a number or a truth value.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && strings.IndexByte(`"n[{`, data[0]) < 0 {
		*s = scalar(data)
		return nil
	}
	return standard.Unmarshal(data, (*string)(s))
}

// A list may be written as its only value, which is then alone.
type list struct {
	values []string
	alone  bool
}

func (l *list) UnmarshalJSON(data []byte) error {
	if l.alone = !bytes.HasPrefix(data, []byte("[")); l.alone {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	var values []scalar
	err := standard.Unmarshal(data, &values)
	for _, value := range values {
		if value := strings.TrimSpace(string(value)); value != "" {
			l.values = append(l.values, value)
		}
	}
	return err
}

// readJSON makes an item of one JSON object.
func (o *Options) readJSON(ctx context.Context, where string, data []byte) item {
	var rec record
	if !utf8.Valid(data) {
		return item{Notice: faulty(where, errors.New("the line is not UTF-8: save the file as UTF-8"))}
	}
	if err := json.Unmarshal(data, &rec); err != nil {
		return item{Notice: faulty(where, explainJSON(data, err))}
	}
	if rec.URL == "" {
		if it, ok := o.readJemison(where, data); ok {
			return it
		}
	}
	return o.readRecord(ctx, where, rec)
}

// explainJSON asks the standard decoder, which is slower and says more.
func explainJSON(data []byte, err error) error {
	err = cmp.Or(standard.Unmarshal(data, &record{}), err)
	mismatch, ok := errors.AsType[*standard.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("invalid JSON: %w", err)
	}
	wanted := cmp.Or(map[reflect.Kind]string{reflect.String: "text", reflect.Slice: "a list"}[mismatch.Type.Kind()], "an object")
	return fmt.Errorf("%s must be %s, and is a JSON %s", cmp.Or(mismatch.Field, "a page"), wanted, mismatch.Value)
}

func (o *Options) readRecord(ctx context.Context, where string, rec record) item {
	page, err := o.pageOf(rec)
	if err != nil {
		return item{Notice: faulty(where, err)}
	}
	if rec.HTML == "" {
		return item{Notice: Notice{Where: where}, url: page.URL, doc: &document{Page: page}}
	}
	// The JSON was decoded already, whatever the markup says of its character set.
	it, _ := o.extract(ctx, file{where: where, url: page.URL, kind: "html", contentType: "text/html; charset=utf-8", data: []byte(rec.HTML)})
	if it.doc != nil {
		it.doc.override(page)
	}
	return it
}

func (o *Options) pageOf(rec record) (page packsearch.Page, err error) {
	page = packsearch.Page{
		Title: string(rec.Title), Description: rec.Description, Content: rec.Content, Sections: rec.Sections,
		Language: strings.TrimSpace(rec.Language), Type: strings.TrimSpace(rec.Type), Image: rec.Image, Tags: rec.Tags.values,
	}
	if strings.TrimSpace(rec.URL) == "" {
		return page, errors.New(`the page has no "url"`)
	}
	if o.BaseURL != "" && !strings.Contains(rec.URL, "://") {
		rec.URL = cmp.Or(resolve(o.BaseURL, rec.URL), rec.URL)
	}
	if page.URL, _, err = address.URL(rec.URL); err != nil {
		return page, fmt.Errorf("url: %w", err)
	}
	if page.Created, err = parseDate(string(rec.Created), o.DateOrder); err != nil {
		return page, fmt.Errorf("created: %w", err)
	}
	if page.Changed, err = parseDate(string(rec.Changed), o.DateOrder); err != nil {
		return page, fmt.Errorf("changed: %w", err)
	}
	if rec.Tags.alone {
		page.Tags = splitList(strings.Join(page.Tags, ","))
	}
	for name, field := range rec.Fields {
		setField(&page.Fields, name, field.values)
	}
	return page, nil
}

// override puts what a record states in place of what its HTML does.
func (d *document) override(p packsearch.Page) {
	d.Title, d.Description, d.Image = cmp.Or(p.Title, d.Title), cmp.Or(p.Description, d.Description), cmp.Or(p.Image, d.Image)
	d.Language, d.Type = cmp.Or(p.Language, d.Language), p.Type
	d.Created, d.Changed = cmp.Or(p.Created, d.Created), cmp.Or(p.Changed, d.Changed)
	if p.Content != "" || len(p.Sections) > 0 {
		d.Content, d.Sections, d.Blocks = p.Content, p.Sections, nil
	}
	if p.Tags != nil {
		d.Tags = p.Tags
	}
	for name, values := range p.Fields {
		setField(&d.Fields, name, values)
	}
}
