package ingest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stream is a source of page records: JSON Lines, a JSON array or CSV, gzipped or not.
// The name is for messages.
func Stream(name string, records io.Reader) Source {
	return Source{name, func(ctx context.Context, r *run) error {
		return r.feed(ctx, name, func(f *feed) error { return f.readRecords(name, records) })
	}}
}

const (
	// sniffBytes is the size of a stream's buffer, and so how much can show its format.
	sniffBytes = 256 << 10
	// A file that inflates past both of these is a compression bomb.
	bombBytes, bombRatio = 256 << 20, 200
)

var recordFormats = map[string]string{".jsonl": "lines", ".ndjson": "lines", ".json": "json", ".csv": "table", ".tsv": "table"}

// formatOf returns the format of records that a file's name promises, or "".
func formatOf(name string) string {
	return recordFormats[path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))]
}

var (
	// spreadJSON starts an array of objects, or an object that goes on to the next line, or lines that end in CR alone.
	spreadJSON = regexp.MustCompile(`^\s*(\[\s*([{\]]|$)|\{\s*\n\s*"|\{.*[^}\s]\s*\n[ \t]+"|\{.*\}\r+\{)`)
	objectLine = regexp.MustCompile(`(?m)^\s*\{\s*"`)
)

func (f *feed) readRecords(name string, raw io.Reader) error {
	plain, err := inflate(counted{raw, &f.done})
	if err != nil {
		return err
	}
	in := bufio.NewReaderSize(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), sniffBytes)
	head, err := sniff(in)
	if len(head) == 0 {
		return err
	}
	switch format := formatOf(name); {
	case bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0:
		return errors.New("the file is not UTF-8 text: page records are JSON Lines, a JSON array or CSV")
	case format != "table" && spreadJSON.Match(head):
		return f.readSpreadJSON(name, in)
	case format == "table", format == "" && !objectLine.Match(head):
		return f.readTable(name, in)
	}
	return f.readLines(name, in)
}

// sniff returns the start of a stream. It does not wait for more than a whole line of JSON, which may be slow to come.
func sniff(in *bufio.Reader) ([]byte, error) {
	const enough = 8 << 10
	for {
		_, err := in.Peek(in.Buffered() + 1)
		head, _ := in.Peek(min(in.Buffered(), enough))
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(head), nil
		} else if err != nil || len(head) == enough || bytes.Contains(head, []byte("}\n")) {
			return head, err
		}
	}
}

// inflate undoes gzip, if the stream has it.
func inflate(raw io.Reader) (io.Reader, error) {
	var bomb bombGuard
	in := bufio.NewReader(counted{raw, &bomb.packed})
	if magic, _ := in.Peek(2); string(magic) != "\x1f\x8b" {
		return in, nil
	}
	var err error
	bomb.Reader, err = gzip.NewReader(in)
	return &bomb, err
}

type bombGuard struct {
	*gzip.Reader
	packed atomic.Int64
	plain  int64
}

func (b *bombGuard) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.plain += int64(n); b.plain > bombBytes && b.plain > bombRatio*b.packed.Load() {
		return 0, fmt.Errorf("the file inflates over %d times, as a compression bomb does: unpack it first if it is real", bombRatio)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the gzip data is damaged or cut short: %w", err)
	}
	return n, err
}

func lineOf(name string, line int) string { return fmt.Sprintf("%s:%d", name, line) }
