package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/packsearch/packsearch"
)

// A document is a page on its way to the store.
type document struct {
	packsearch.Page
	// Blocks is the text of an HTML page that does not mark its content, until its site's template is known.
	Blocks []block `json:"blocks,omitempty"`
	// Canonical is set if the document is an alias of another URL.
	Canonical string `json:"-"`
	// PDFPage is set if the document is one page of a PDF.
	PDFPage int `json:"pdf_page,omitempty"`

	// recordBytes is the size of its record. That covers its tags and fields, and the rest of a row of CSV, which any one cell keeps alive.
	recordBytes int64
}

// page returns the document's page without the blocks of a template.
func (d *document) page(t template) packsearch.Page {
	page := d.Page
	if d.Blocks != nil {
		page.Content, page.Sections = outline(t.strip(d.URL, d.Blocks), d.Title)
	}
	return page
}

// A file is a web page's body, from a folder, a server or a record.
type file struct {
	where, url string
	// kind is "html", "pdf" or "txt".
	kind string
	// contentType and language are a server's headers.
	contentType, language string
	data                  []byte
	origin                origin
}

// extract makes an item of a file. For a crawl, it also returns the links to follow.
func (o *Options) extract(ctx context.Context, f file) (it item, links []string) {
	it = item{Notice: Notice{Where: f.where}, url: f.url, origin: f.origin}
	var err error
	switch doc := new(document); f.kind {
	case "html":
		links, err = o.readHTML(f, &it)
	case "pdf":
		it.doc = doc
		doc.Page, err = o.ReadPDF(ctx, f.data)
	default:
		it.doc = doc
		doc.Content, err = readText(f)
	}
	if err != nil {
		return item{Notice: faulty(f.where, err)}, nil
	}
	if doc := it.doc; doc != nil {
		if doc.Title == "" && doc.Content == "" && doc.Sections == nil && doc.Blocks == nil && f.origin != fromRecord && f.kind != "pdf" {
			it.doc, it.Reason = nil, noText
		}
		if doc.URL, doc.Title = f.url, cmp.Or(doc.Title, fileName(f.url)); f.kind != "html" {
			doc.Type = f.kind
		}
		if doc.Language = cmp.Or(doc.Language, languageTag(f.language)); doc.Language == "" {
			doc.Language = guessLanguage(doc)
		}
	}
	return it, links
}

// readable reports whether files of a kind can be read.
func (o *Options) readable(kind string) bool {
	return kind != "" && (kind != "pdf" || o.ReadPDF != nil)
}

// decode returns a file's text as UTF-8.
func decode(f file) (data []byte, err error) {
	// The library looks at 1,024 bytes only, and calls a file that starts in ASCII windows-1252.
	_, name, certain := charset.DetermineEncoding(f.data, f.contentType)
	encoding, _ := charset.Lookup(name) // Its own, for UTF-8 that it guessed, would let bad bytes through.
	if data = f.data; !utf8.Valid(data) || name != "utf-8" && (certain || name == "iso-2022-jp") {
		if data, err = encoding.NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	if bytes.IndexByte(data[:min(len(data), 512)], 0) >= 0 {
		return nil, errors.New("the file is not text")
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}

func readText(f file) (string, error) {
	data, err := decode(f)
	text := make([]byte, 0, len(data))
	for line := range bytes.Lines(data) {
		if text = bytes.TrimRight(appendText(text, line), " "); len(text) > 0 && text[len(text)-1] != '\n' {
			text = append(text, '\n')
		}
	}
	return strings.TrimSpace(string(text)), err
}

// appendText appends text with each run of white space as one space, and without soft hyphens or controls.
func appendText(dst, text []byte) []byte {
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && text[i] > ' ' && text[i] != 0xC2 {
			i++
		}
		if dst = append(dst, text[start:i]...); i == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		switch i += size; {
		case r == '\u00ad':
		case r > '\u00a0':
			dst = utf8.AppendRune(dst, r)
		case len(dst) > 0 && dst[len(dst)-1] > ' ':
			dst = append(dst, ' ')
		}
	}
	return dst
}

func tidy(text string) string { return strings.TrimSpace(string(appendText(nil, []byte(text)))) }

// readPage reads a body of a size that is known, or else negative, up to the limit of a page.
func readPage(r io.Reader, size int64) ([]byte, error) {
	if size > packsearch.MaxPageBytes {
		return nil, fmt.Errorf("%w: it has %d", errTooLarge, size)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, packsearch.MaxPageBytes+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > packsearch.MaxPageBytes {
		return nil, errTooLarge
	}
	return buffer.Bytes(), nil
}
