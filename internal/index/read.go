package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A Reader reads a pack, and is safe for concurrent use. Its methods that return
// no error panic on a damaged file: their callers defer [sqlfile.Catch].
type Reader struct {
	Totals Totals

	file                                   *sqlfile.File
	rows, records, text, primers, postings *sqlfile.Stream
	words, stems                           dictionary
}

// Map opens a pack for searching.
func Map(path string) (*Reader, error) { return open(path, sqlfile.Map) }

// Open opens a pack for reading once through, as [Build] does.
func Open(path string) (*Reader, error) { return open(path, sqlfile.Open) }

func open(path string, openFile func(string, sqlfile.Format) (*sqlfile.File, error)) (*Reader, error) {
	file, err := openFile(path, Format)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file}
	if err := r.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return r, nil
}

func (r *Reader) load() (err error) {
	defer sqlfile.Catch(&err)
	var m meta
	if err := json.Unmarshal(r.file.Stream("meta").All(), &m); err != nil {
		sqlfile.Damaged(err.Error())
	}
	if m.Analysis != text.Version {
		return fmt.Errorf("the pack has text analysis %d and this program has %d: upgrade the older program, or pack again", m.Analysis, text.Version)
	}
	if r.rows = r.file.Stream("pages"); m.Pages != r.rows.Len()/rowSize {
		sqlfile.Damaged("its page count is wrong")
	}
	r.Totals = m.Totals
	r.records, r.text, r.postings = r.file.Stream("records"), r.file.Stream("text"), r.file.Stream("postings")
	r.primers = r.file.Stream("primers")
	r.words, r.stems = openDictionary(r.file, "words"), openDictionary(r.file, "stems")
	return nil
}

// Close releases the pack.
func (r *Reader) Close() error { return r.file.Close() }

// Size is the pack's length in bytes.
func (r *Reader) Size() int { return r.file.Size() }

// Row returns a page's row.
func (r *Reader) Row(page uint32) (row Row) {
	row.decode(r.rows.At(int(page)*rowSize, rowSize))
	return row
}

// Rows yields each page's number and row. A row is valid until the next.
func (r *Reader) Rows() iter.Seq2[uint32, *Row] {
	return func(yield func(uint32, *Row) bool) {
		var row Row
		rows := r.rows.Window()
		for page := range r.Totals.Pages {
			if row.decode(rows.At(page*rowSize, rowSize)); !yield(uint32(page), &row) {
				return
			}
		}
	}
}

// Stamps calls visit with each page's number, URL and stamp.
func (r *Reader) Stamps(visit func(page int, url, stamp string)) (err error) {
	defer sqlfile.Catch(&err)
	for page, row := range r.Rows() {
		d := sqlfile.Decoder[[]byte]{Rest: r.record(row)}
		visit(int(page), string(d.Text()), string(d.Text()))
	}
	return nil
}
