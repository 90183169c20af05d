package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A Reader reads a pack, and is safe for concurrent use. Its methods that return
// no error panic on a damaged file: their callers defer [sqlfile.Catch].
type Reader struct {
	Totals Totals
	// Rows returns each page's row, by page number.
	Rows func() []Row

	file                             *sqlfile.File
	records, text, primers, postings *sqlfile.Stream
	words, stems                     dictionary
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
	pages := r.file.Stream("pages")
	if m.Pages != pages.Len()/rowSize {
		sqlfile.Damaged("its page count is wrong")
	}
	r.Totals = m.Totals
	r.records, r.text, r.postings = r.file.Stream("records"), r.file.Stream("text"), r.file.Stream("postings")
	r.primers = r.file.Stream("primers")
	r.words, r.stems = openDictionary(r.file, "words"), openDictionary(r.file, "stems")
	r.Rows = sync.OnceValue(func() []Row {
		rows := make([]Row, m.Pages)
		for i := 0; i < len(rows); {
			for b := pages.At(i*rowSize, min(256, len(rows)-i)*rowSize); len(b) > 0; b, i = b[rowSize:], i+1 {
				rows[i].decode(b)
			}
		}
		return rows
	})
	return nil
}

// Close releases the pack.
func (r *Reader) Close() error { return r.file.Close() }

// Size is the pack's length in bytes.
func (r *Reader) Size() int { return r.file.Size() }

// Postings returns the stream that each [Entry] points into.
func (r *Reader) Postings() *sqlfile.Stream { return r.postings }

// Stamps calls visit with each page's number, URL and stamp.
func (r *Reader) Stamps(visit func(page int, url, stamp string)) (err error) {
	defer sqlfile.Catch(&err)
	for page := range r.Totals.Pages {
		d := sqlfile.Decoder[[]byte]{Rest: r.record(uint32(page))}
		visit(page, string(d.Text()), string(d.Text()))
	}
	return nil
}
