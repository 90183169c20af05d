// Package table reads a table as people save it: with a byte-order mark, any
// line ending, commas, semicolons, tabs or bars, a title above the header, blank
// rows, and column names in any case or spacing.
//
// An error that wraps [packsearch.ErrInvalid] is the file's fault and names the cause.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/packsearch/packsearch/internal/invalid"
)

// headBytes is how far into a file its header may be.
const headBytes = 256 << 10

// A Reader reads the rows below a header.
type Reader struct {
	// Columns are the header's names, as written.
	Columns []string

	csv         *csv.Reader
	above, line int // the lines up to the end of the header, and the last row's line
}

func decode(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headBytes)
}

// NewReader finds the header, which is the first row that has the required
// columns. If there is none, the error lists the columns that there are.
func NewReader(r io.Reader, required ...string) (*Reader, error) {
	return newReader(decode(r), required)
}

func newReader(in *bufio.Reader, required []string) (*Reader, error) {
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0 {
		return nil, invalid.Errorf("the file is not UTF-8 text: save it as CSV UTF-8")
	}
	if bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		return newReader(bufio.NewReaderSize(returnsAsNewlines{in}, headBytes), required)
	}
	h := findHeader(head, required)
	if err := h.check(required); err != nil {
		return nil, err
	}
	t := &Reader{Columns: h.columns, above: bytes.Count(head[:h.end], []byte("\n"))}
	if _, err := in.Discard(h.end); err != nil {
		return nil, err
	}
	t.csv = newCSV(in, h.separator)
	t.csv.ReuseRecord = true
	return t, nil
}

// returnsAsNewlines goes by bytes, so that those which are not UTF-8 stay to be refused.
type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord = separator, -1
	// Most programs that write tabs do not quote, so a quote there may be text.
	c.LazyQuotes, c.TrimLeadingSpace = separator == '\t', separator != '\t'
	return c
}

// Column returns the index of the first of the names that the header has, or -1.
// Case, spaces and punctuation do not matter.
func (t *Reader) Column(names ...string) int {
	for _, name := range names {
		if found := matching(t.Columns, name); len(found) > 0 {
			return found[0]
		}
	}
	return -1
}

// Line is the line of the file on which the last row began.
func (t *Reader) Line() int { return t.line }

// Next returns a trimmed cell for each column, or [io.EOF]. The next call reuses
// the slice. After an error that wraps [packsearch.ErrInvalid], reading can go on.
func (t *Reader) Next() ([]string, error) {
	for {
		cells, err := t.csv.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			t.line = t.above + syntax.StartLine
			return nil, t.strayQuote()
		} else if err != nil {
			return nil, err
		}
		line, _ := t.csv.FieldPos(0)
		t.line = t.above + line
		for _, cell := range cells {
			if !utf8.ValidString(cell) {
				return nil, invalid.Errorf("line %d is not UTF-8: save the file as CSV UTF-8", t.line)
			}
			if t.csv.LazyQuotes && strings.Contains(cell, "\n") && strings.Contains(cell, "\t") {
				return nil, t.strayQuote()
			}
		}
		written := len(cells)
		switch cells = trim(cells); {
		case len(cells) == 0, t.isHeader(cells):
			continue
		case len(cells) > len(t.Columns), written == 1 && len(t.Columns) > 1:
			return nil, invalid.Errorf("line %d has %d cells, and the header has %d", t.line, len(cells), len(t.Columns))
		}
		for len(cells) < len(t.Columns) {
			cells = append(cells, "")
		}
		return cells, nil
	}
}

// isHeader recognises the header again, as in files that were joined. One column could be a value.
func (t *Reader) isHeader(cells []string) bool {
	return len(cells) > 1 && strings.TrimPrefix(cells[0], "\ufeff") == t.Columns[0] && slices.Equal(cells[1:], t.Columns[1:])
}

func (t *Reader) strayQuote() error {
	return invalid.Errorf("line %d has a stray or unclosed quote: put the cell in quotes, and double those inside it", t.line)
}

// trim removes the space around each cell, and the empty cells at the end.
func trim(cells []string) []string {
	width := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			width = i + 1
		}
	}
	return cells[:width]
}

func atLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}
