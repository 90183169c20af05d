package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/packsearch/packsearch/internal/invalid"
)

// maxTitleRows bounds the rows above a header.
const maxTitleRows = 50

// A header is a row that may name the columns.
type header struct {
	columns   []string
	separator rune
	end       int // in bytes
	found     int // required columns
}

// findHeader returns the first of the widest rows that have the most required columns.
func findHeader(head []byte, required []string) (best header) {
	for _, separator := range ",\t;|" {
		if h := findHeaderWith(separator, head, required); h.beats(best) {
			best = h
		}
	}
	return best
}

func findHeaderWith(separator rune, head []byte, required []string) (best header) {
	c := newCSV(bytes.NewReader(head), separator)
	c.LazyQuotes = true
	for rows := 0; rows <= maxTitleRows; {
		cells, err := c.Read()
		if err != nil {
			break
		}
		h := header{columns: trim(cells), separator: separator, end: int(c.InputOffset())}
		if len(h.columns) == 0 {
			continue
		}
		rows++
		for _, name := range required {
			h.found += min(len(matching(h.columns, name)), 1)
		}
		if h.beats(best) {
			best = h
		}
		if best.found == len(required) && len(best.columns) > 1 {
			break
		}
	}
	return best
}

func (h header) beats(other header) bool {
	return h.found > other.found || h.found == other.found && len(h.columns) > len(other.columns)
}

func (h header) check(required []string) error {
	if len(h.columns) == 0 {
		return invalid.Errorf("the file is empty")
	}
	for _, name := range required {
		switch found := matching(h.columns, name); len(found) {
		case 0:
			return missing(name, h.columns)
		case 1:
		default:
			return invalid.Errorf("columns %d and %d are both named %q: rename one", found[0]+1, found[1]+1, name)
		}
	}
	return nil
}

func missing(name string, columns []string) error {
	const maxListed = 200
	var list []string
	for _, column := range columns[:min(len(columns), maxListed)] {
		list = append(list, fmt.Sprintf("%.80q", column))
	}
	return invalid.Errorf("there is no column %q: the columns are %s", name, strings.Join(list, ", "))
}

// matching returns the columns that have a name exactly, or else loosely.
func matching(columns []string, name string) (found []int) {
	exact, key := slices.Contains(columns, name), Key(name)
	for i, column := range columns {
		if column == name && name != "" || !exact && key != "" && Key(column) == key {
			found = append(found, i)
		}
	}
	return found
}

// Key is the same for names that differ only in case, spaces or punctuation.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(name))
}
