package sqlfile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // registers the driver
)

// Large pages are faster to write and small ones waste less, so a file's page
// size is chosen once it is known to pass smallFile bytes.
const (
	smallPage = 4 << 10
	largePage = 64 << 10
	smallFile = 4 << 20
)

// A Writer makes a file. Its streams may be written at the same time.
type Writer struct {
	path   string
	format Format

	mu      sync.Mutex
	streams []*StreamWriter
	held    int // bytes buffered before the page size is chosen
	block   int
	db      *sql.DB
	tx      *sql.Tx
	err     error
}

// A StreamWriter appends to one stream. Errors also reach [Writer.Close].
type StreamWriter struct {
	w      *Writer
	name   string
	buffer []byte
	size   int
	insert *sql.Stmt
}

// Create starts a file, replacing any at path. The caller must Close it.
func Create(path string, format Format) *Writer {
	return &Writer{path: path, format: format}
}

// Stream adds a stream. The name becomes a table's.
func (w *Writer) Stream(name string) *StreamWriter {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := &StreamWriter{w: w, name: name}
	w.streams = append(w.streams, s)
	return s
}

// Len is the number of bytes written.
func (s *StreamWriter) Len() int { return s.size }

// Write appends p. It takes a lock, so write in large pieces.
func (s *StreamWriter) Write(p []byte) (int, error) {
	w := s.w
	w.mu.Lock()
	defer w.mu.Unlock()
	if s.size += len(p); s.size > MaxStream && w.err == nil {
		w.err = fmt.Errorf("table %s is over the limit of %d bytes", s.name, MaxStream)
	}
	if w.err != nil {
		return 0, w.err
	}
	s.buffer = append(s.buffer, p...)
	if w.held += len(p); w.held > smallFile {
		w.err = s.flush(largePage, false)
	}
	return len(p), w.err
}

// flush inserts the full blocks that are buffered, or everything.
func (s *StreamWriter) flush(pageSize int, all bool) error {
	if s.insert == nil {
		if err := s.createTable(pageSize); err != nil {
			return err
		}
	}
	rest := s.buffer
	for len(rest) >= s.w.block || all && len(rest) > 0 {
		n := min(len(rest), s.w.block)
		if _, err := s.insert.Exec(rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	if len(rest) < len(s.buffer) {
		s.buffer = append(s.buffer[:0], rest...)
	}
	return nil
}

func (s *StreamWriter) createTable(pageSize int) (err error) {
	if s.w.tx == nil {
		if err = s.w.begin(pageSize); err != nil {
			return err
		}
	}
	table := `"` + strings.ReplaceAll(s.name, `"`, `""`) + `"`
	if _, err = s.w.tx.Exec("CREATE TABLE " + table + " (id INTEGER PRIMARY KEY, data BLOB NOT NULL)"); err != nil {
		return err
	}
	s.insert, err = s.w.tx.Prepare("INSERT INTO " + table + " (data) VALUES (?)")
	return err
}

func (w *Writer) begin(pageSize int) error {
	if err := os.WriteFile(w.path, nil, 0o600); err != nil {
		return err
	}
	path, err := filepath.Abs(w.path)
	if err != nil {
		return err
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if w.db, err = sql.Open("sqlite", dsn.String()); err != nil {
		return err
	}
	w.db.SetMaxOpenConns(1)
	// A file that fails is thrown away, so it needs no journal.
	_, err = w.db.Exec(fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
		PRAGMA application_id = %d; PRAGMA user_version = %d`, pageSize, w.format.ID, w.format.Version))
	if err != nil {
		return err
	}
	w.block = pageSize - rowOverhead
	w.tx, err = w.db.BeginTx(context.Background(), nil)
	return err
}

// Close finishes the file and returns the first error of any write.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.streams {
		if w.err == nil {
			w.err = s.flush(smallPage, true)
		}
	}
	if w.tx != nil {
		w.err = errors.Join(w.err, w.tx.Commit())
	}
	if w.db != nil {
		w.err = errors.Join(w.err, w.db.Close())
	}
	w.streams, w.tx, w.db = nil, nil, nil
	if w.err != nil {
		return fmt.Errorf("writing %s: %w", w.path, w.err)
	}
	return nil
}
