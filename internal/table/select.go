package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch/internal/invalid"
)

// Select calls row with the named cells of each row of a table, or of each
// object of JSON Lines, where a.b names a nested value. A column that is not
// required may be absent, and is then empty, as null and \N are. Row must not
// change or keep the slice. Its errors get the line. A table's row of totals is skipped.
func Select(r io.Reader, names, required []string, row func(cells []string) error) error {
	in, use := decode(r), row
	row = func(cells []string) error {
		for i, cell := range cells {
			if cell == `\N` {
				cells[i] = ""
			}
		}
		return use(cells)
	}
	head, err := in.Peek(4096)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if head = bytes.Join(bytes.Fields(head), nil); bytes.HasPrefix(head, []byte("[{")) {
		return invalid.Errorf("the file is one JSON list: save one object on each line")
	} else if bytes.HasPrefix(head, []byte("{")) {
		return selectJSON(in, names, required, row)
	}
	t, err := newReader(in, required)
	if err != nil {
		return err
	}
	columns, selected := make([]int, len(names)), make([]string, len(names))
	for i, name := range names {
		columns[i] = t.Column(name)
	}
	for sums := (totals{sums: make([]float64, len(t.Columns)), used: columns}); ; {
		cells, err := t.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if sums.isTotal(cells) {
			continue
		}
		for i, column := range columns {
			if column >= 0 {
				selected[i] = cells[column]
			}
		}
		if err := row(selected); err != nil {
			return atLine(t.line, err)
		}
	}
}

// maxPaths bounds the names that are remembered, for objects whose keys are data.
const maxPaths = 10_000

// A flattener picks cells out of objects.
type flattener struct {
	names, cells []string
	isExact      []bool           // this row has the name as written, so looser matches do not count
	paths        map[string][]int // the cells that each name in the file may fill
}

func selectJSON(in *bufio.Reader, names, required []string, row func([]string) error) error {
	f := flattener{names: names, cells: make([]string, len(names)), isExact: make([]bool, len(names)), paths: map[string][]int{}}
	var pending error // It may come of a missing column, which only the end can show.
	for line, err := 1, error(nil); err == nil; line++ {
		var text []byte
		if text, err = in.ReadBytes('\n'); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(text) == 0 {
			continue
		}
		if !utf8.Valid(text) {
			return invalid.Errorf("line %d is not UTF-8: save the file as UTF-8", line)
		}
		clear(f.cells)
		clear(f.isExact)
		if err := f.read("", text); err != nil {
			return atLine(line, err)
		}
		if pending == nil {
			pending = atLine(line, row(f.cells))
		}
		if pending != nil && f.check(required) == nil {
			return pending
		}
	}
	return f.check(required)
}

func (f *flattener) check(required []string) error {
	columns := slices.Sorted(maps.Keys(f.paths))
	for _, name := range required {
		if len(matching(columns, name)) == 0 {
			return missing(name, columns)
		}
	}
	return nil
}

func (f *flattener) read(prefix string, text []byte) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(text, &object); err != nil {
		return invalid.Errorf("it is not one JSON object: %v", err)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		path, value := prefix+key, bytes.TrimSpace(object[key])
		if bytes.HasPrefix(value, []byte("{")) && strings.Count(path, ".") < maxDepth {
			if err := f.read(path+".", value); err != nil {
				return err
			}
			continue
		}
		for _, i := range f.cellsOf(path) {
			if f.isExact[i] = f.isExact[i] || path == f.names[i]; f.isExact[i] && path != f.names[i] {
				continue
			}
			if f.cells[i] = string(value); string(value) == "null" {
				f.cells[i] = ""
			} else if bytes.ContainsAny(value[:1], `"[{`) && json.Unmarshal(value, &f.cells[i]) != nil {
				return invalid.Errorf("%s is %.40s, and must be text or a number", path, value)
			}
			f.cells[i] = strings.TrimSpace(f.cells[i])
		}
	}
	return nil
}

const maxDepth = 16

func (f *flattener) cellsOf(path string) []int {
	cells, ok := f.paths[path]
	if !ok {
		for i, name := range f.names {
			if len(matching([]string{path}, name)) > 0 {
				cells = append(cells, i)
			}
		}
		if len(cells) > 0 || len(f.paths) < maxPaths {
			f.paths[path] = cells
		}
	}
	return cells
}
