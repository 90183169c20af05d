package index

import (
	"maps"
	"slices"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A Page is a page and the stamp of the object that it was read from.
// Its URL must be canonical.
type Page struct {
	packsearch.Page
	Stamp string
}

func (p *Page) texts() [7]*string {
	return [...]*string{&p.URL, &p.Stamp, &p.Title, &p.Description, &p.Language, &p.Type, &p.Image}
}

func appendRecord(b []byte, p *Page) []byte {
	for _, s := range p.texts() {
		b = sqlfile.AppendText(b, *s)
	}
	b = sqlfile.AppendNumber(appendList(b, p.Tags), len(p.Fields))
	for _, name := range slices.Sorted(maps.Keys(p.Fields)) {
		b = appendList(sqlfile.AppendText(b, name), p.Fields[name])
	}
	return b
}

func appendList(b []byte, list []string) []byte {
	b = sqlfile.AppendNumber(b, len(list))
	for _, s := range list {
		b = sqlfile.AppendText(b, s)
	}
	return b
}

func readList(d *sqlfile.Decoder[string]) (list []string) {
	for range d.Count() {
		list = append(list, d.Text())
	}
	return list
}

func (r *Reader) record(row *Row) []byte {
	return r.records.At(int(row.record.offset), int(row.record.size))
}

// Page returns a page without its content and sections.
func (r *Reader) Page(page uint32) (p Page) {
	row := r.Row(page)
	d := sqlfile.Decoder[string]{Rest: string(r.record(&row))}
	for _, s := range p.texts() {
		*s = d.Text()
	}
	p.Tags = readList(&d)
	if n := d.Count(); n > 0 {
		p.Fields = make(map[string][]string, n)
		for range n {
			name := d.Text()
			p.Fields[name] = readList(&d)
		}
	}
	p.Created, p.Changed = Time(row.Created), Time(row.Changed)
	return p
}

// URL returns a page's URL.
func (r *Reader) URL(page uint32) string {
	row := r.Row(page)
	return recordURL(r.record(&row))
}

// Warm has the processor fetch what [Reader.Page] and [Reader.Excerpt] read first of some pages.
func (r *Reader) Warm(pages []uint32) {
	for _, page := range pages {
		warm(r.rows.From(int(page) * rowSize)[:1])
	}
	for _, page := range pages {
		row := r.Row(page)
		warm(r.record(&row))
		warm(r.text.From(int(row.text.offset))[:1])
	}
}

func recordURL(record []byte) string {
	d := sqlfile.Decoder[[]byte]{Rest: record}
	return string(d.Text())
}
