package ingest

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/table"
)

// readTable reads a record from each row of CSV.
func (f *feed) readTable(name string, in io.Reader) error {
	row := &rowLimit{Reader: in}
	rows, err := table.NewReader(row, "url")
	if err != nil {
		return err
	}
	recordOf := columnsOf(rows)
	for stray := 0; stray < maxStrayLines; {
		row.size = 0
		cells, err := rows.Next()
		where := lineOf(name, rows.Line())
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, packsearch.ErrInvalid):
			stray++
			err = f.skip(faulty(where, err))
		case err != nil:
			return f.skip(faulty(lineOf(name, rows.Line()+1), err))
		default:
			rec, size := recordOf(cells), 0
			for _, cell := range cells {
				size += len(cell)
			}
			stray = 0
			err = f.submit(where, int64(size), func() item { return f.readRecord(f.ctx, where, rec) })
		}
		if err != nil {
			return err
		}
	}
	return errors.New("the rest was not read, because too many rows in a row are faulty")
}

// columnsOf returns the function that reads a table's rows. A column named fields.NAME is a field.
func columnsOf(rows *table.Reader) func(cells []string) record {
	columns, fields := map[string]int{}, map[string]int{}
	for _, name := range strings.Fields("url html title description content language type created changed image tags") {
		columns[name] = rows.Column(name)
	}
	for i, column := range rows.Columns {
		if name, ok := strings.CutPrefix(strings.ToLower(column), "fields."); ok {
			fields[name] = i
		}
	}
	return func(cells []string) record {
		cell := func(name string) string {
			if i := columns[name]; i >= 0 {
				return cells[i]
			}
			return ""
		}
		rec := record{
			URL: cell("url"), HTML: cell("html"), Title: scalar(cell("title")), Description: cell("description"), Content: cell("content"),
			Language: cell("language"), Type: cell("type"), Created: scalar(cell("created")), Changed: scalar(cell("changed")),
			Image: cell("image"), Tags: listOf(cell("tags")), Fields: map[string]list{},
		}
		for name, i := range fields {
			rec.Fields[name] = listOf(cells[i])
		}
		return rec
	}
}

// listOf reads a cell of several values: "a, b", or a JSON array.
func listOf(cell string) (l list) {
	if strings.HasPrefix(cell, "[") && json.Unmarshal([]byte(cell), &l) == nil {
		return l
	}
	return list{values: splitList(cell)}
}

// A rowLimit fails a row that is larger than a page, as one with an unclosed quote may be.
type rowLimit struct {
	io.Reader
	size int
}

func (r *rowLimit) Read(p []byte) (int, error) {
	if r.size > packsearch.MaxPageBytes+sniffBytes {
		return 0, errTooLarge
	}
	n, err := r.Reader.Read(p)
	r.size += n
	return n, err
}
