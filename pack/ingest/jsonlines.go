package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/packsearch/packsearch"
)

// maxStrayLines is how many lines in a row may be something else before a file is given up.
const maxStrayLines = 1000

// readLines reads a JSON object from each line.
func (f *feed) readLines(name string, in *bufio.Reader) error {
	for line, stray := 1, 0; stray < maxStrayLines; line++ {
		data, size, err := readLine(in)
		if err != nil && !errors.Is(err, io.EOF) {
			return f.skip(faulty(lineOf(name, line), err))
		}
		// Files that were joined have a byte-order mark at each seam.
		if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) > 0 {
			if stray++; data[0] == '{' {
				stray = 0
			}
			if err := f.submitJSON(lineOf(name, line), bytes.TrimSuffix(data, []byte(",")), size); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
	return fmt.Errorf("the rest was not read, because %d lines in a row are not JSON objects", maxStrayLines)
}

// readLine returns a line and its size without its ending. Of one past the limit, it keeps only the start.
func readLine(in *bufio.Reader) (line []byte, size int, err error) {
	var parts [][]byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = in.ReadSlice('\n'); err == nil {
			part = bytes.TrimSuffix(part[:len(part)-1], []byte("\r"))
		}
		if size += len(part); size > packsearch.MaxPageBytes {
			parts = parts[:1]
		} else if len(part) > 0 {
			parts = append(parts, bytes.Clone(part))
		}
	}
	if len(parts) == 1 {
		return parts[0], size, err
	}
	return bytes.Join(parts, nil), size, err
}

func (f *feed) submitJSON(where string, data []byte, size int) error {
	if size > packsearch.MaxPageBytes {
		return f.skip(faulty(where, fmt.Errorf("%w: it has %d", errTooLarge, size)))
	}
	return f.submit(where, int64(size), func() item { return f.readJSON(f.ctx, where, data) })
}

// readSpreadJSON reads objects that may span lines, in an array or one after another.
// It cuts them out itself, because a decoder would hold one of any size and stop at the first bad one.
func (f *feed) readSpreadJSON(name string, in *bufio.Reader) error {
	line, inArray := 1, false
	for {
		c, err := in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && inArray:
			return f.skip(faulty(lineOf(name, line), errors.New("the array is never closed: the file may be cut short")))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return f.skip(faulty(lineOf(name, line), err))
		case c == '\n':
			line++
		case c == '[' && !inArray, c == ']' && inArray:
			inArray = !inArray
		case c > ' ' && c != ',':
			where := lineOf(name, line)
			data, size, lines, err := readValue(c, in)
			if err != nil && !errors.Is(err, io.EOF) {
				return f.skip(faulty(where, err))
			}
			if line += lines; f.submitJSON(where, data, size) != nil || err != nil {
				return nil
			}
		}
	}
}

// readValue reads to the end of the JSON value that starts with c. Of one past the limit, it keeps only the start.
func readValue(c byte, in *bufio.Reader) (value []byte, size, lines int, err error) {
	depth, inString, escaped, last := 0, false, false, c
	for ; err == nil; c, err = in.ReadByte() {
		switch {
		case c == '\n' && depth > 0:
			lines, inString, escaped = lines+1, false, false // No string goes on past a line.
		case escaped:
			escaped = false
		case inString && c != '\n':
			inString, escaped = c != '"', c == '\\'
		case c == '"':
			inString = true
		case c == '{' && depth == 1 && last != ':' && value[0] == '{':
			return value, size, lines, in.UnreadByte() // This object was cut short, and here is the next.
		case c == '{' || c == '[':
			depth++
		case depth == 0 && size > 0 && (c == ',' || c == ']' || c == '\n'):
			return value, size, lines, in.UnreadByte()
		case c == '}' || c == ']':
			if depth--; depth <= 0 {
				return append(value, c), size + 1, lines, nil
			}
		}
		if c > ' ' {
			last = c
		}
		if size++; size <= packsearch.MaxPageBytes {
			value = append(value, c)
		}
	}
	return value, size, lines, err
}
