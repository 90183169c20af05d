// Package sqlfile keeps named streams of bytes in an immutable SQLite file.
//
// Each stream is a table (id INTEGER PRIMARY KEY, data BLOB). Row n holds the
// stream's nth block, and every block but the last is 64 bytes shorter than a
// page, so no row overflows. SQLite writes the file. Reading follows its b-tree
// in place, which needs no copy, connection, page cache or open descriptor.
//
// Reads panic on a damaged file, so that decoders need no error path for each
// byte. Every exported function that reads must defer [Catch].
package sqlfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/blevesearch/mmap-go"
)

const (
	// MaxStream bounds a stream, so that an offset fits in 31 bits.
	MaxStream   = math.MaxInt32
	rowOverhead = 64
	headerSize  = 100
)

// ErrDamaged means that a file is not what its writer wrote.
var ErrDamaged = errors.New("damaged pack")

// Format is a file's application_id and user_version.
type Format struct{ ID, Version int32 }

type failure struct{ error }

// Check ends a read with err, for [Catch], unless err is nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Damaged ends a read with [ErrDamaged], for [Catch].
func Damaged(cause string) { Check(fmt.Errorf("%w: %s", ErrDamaged, cause)) }

// Catch turns the panic of a failed read or decode into an error. It must be deferred.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	case runtime.Error:
		*err = fmt.Errorf("%w: %w", ErrDamaged, cause)
	default:
		panic(cause)
	}
}

// A File is safe for concurrent use until it is closed.
type File struct {
	mapped   mmap.MMap
	file     *os.File
	size     int
	pageSize int
	roots    map[string]int
}

// Map opens a file for random access. What it returns is read-only and valid until Close.
func Map(path string, format Format) (*File, error) {
	f, err := Open(path, format)
	if err != nil {
		return nil, err
	}
	f.mapped, err = mmap.Map(f.file, mmap.RDONLY, 0)
	if err = errors.Join(err, f.file.Close()); err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	return f, nil
}

// Open opens a file without mapping it, so that reading all of it takes no memory.
func Open(path string, format Format) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.readHeader(format); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return f, nil
}

func (f *File) readHeader(format Format) (err error) {
	defer Catch(&err)
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	f.size = int(info.Size())
	header := f.bytes(0, headerSize)
	field := func(offset int) int { return int(binary.BigEndian.Uint32(header[offset:])) }
	if f.pageSize = int(binary.BigEndian.Uint16(header[16:])); f.pageSize == 1 {
		f.pageSize = largePage
	}
	switch version := field(60); {
	case string(header[:16]) != "SQLite format 3\x00" || field(68) != int(format.ID):
		Damaged("it is not a pack of this kind")
	case version != int(format.Version):
		return fmt.Errorf("the pack has format %d and this program reads format %d: upgrade the older program, or pack again", version, format.Version)
	case f.pageSize < smallPage || field(28)*f.pageSize != f.size:
		Damaged(fmt.Sprintf("it has %d bytes, and its header says %d", f.size, field(28)*f.pageSize))
	}
	f.roots = f.schema()
	return nil
}

// Close releases the file.
func (f *File) Close() error {
	if f.mapped != nil {
		return f.mapped.Unmap()
	}
	return f.file.Close()
}

// Size is the file's length in bytes.
func (f *File) Size() int { return f.size }

func (f *File) bytes(offset, n int) []byte {
	if offset < 0 || n < 0 || offset+n > f.size {
		Damaged("it is cut short")
	}
	if f.mapped != nil {
		return f.mapped[offset : offset+n : offset+n]
	}
	b := make([]byte, n)
	f.read(b, offset)
	return b
}

func (f *File) read(p []byte, offset int) {
	if f.mapped != nil {
		copy(p, f.bytes(offset, len(p)))
		return
	}
	_, err := f.file.ReadAt(p, int64(offset))
	Check(err)
}

// A Stream is one table's bytes.
type Stream struct {
	f           *File
	root        int
	size, block int
	starts      []atomic.Int64 // each block's place in the file, once it has been looked up
}

// Stream returns a stream that the file must have.
func (f *File) Stream(name string) *Stream {
	root, ok := f.roots[name]
	if !ok {
		Damaged("it has no table " + name)
	}
	s := &Stream{f: f, root: root, block: f.pageSize - rowOverhead}
	if last, ok := f.find(root, math.MaxInt64); ok {
		if last.id < 1 || last.id > f.size/f.pageSize {
			Damaged("a table has more rows than the file has pages")
		}
		_, size := f.blob(last)
		s.size, s.starts = (last.id-1)*s.block+size, make([]atomic.Int64, last.id)
	}
	return s
}

// Len is the stream's length in bytes.
func (s *Stream) Len() int { return s.size }

// locate returns the place in the file of the stream's byte at offset, and how many follow it there.
func (s *Stream) locate(offset int) (start, n int) {
	i := int(uint32(offset) / uint32(s.block))
	size := min(s.block, s.size-i*s.block)
	if start = int(s.starts[i].Load()); start == 0 {
		row, _ := s.f.find(s.root, i+1)
		var found int
		if start, found = s.f.blob(row); row.id != i+1 || found != size {
			Damaged("a row is missing or has the wrong length")
		}
		s.starts[i].Store(int64(start))
	}
	skip := offset - i*s.block
	return start + skip, size - skip
}

func (s *Stream) check(offset, n int) {
	if offset < 0 || n < 0 || offset+n > s.size {
		Damaged("a reference points outside its table")
	}
}

// At returns n bytes from offset. In a mapped file it copies only if they span two blocks.
func (s *Stream) At(offset, n int) []byte {
	if s.check(offset, n); n == 0 {
		return nil
	}
	if start, inBlock := s.locate(offset); n <= inBlock {
		return s.f.bytes(start, n)
	}
	b := make([]byte, n)
	s.Read(b, offset)
	return b
}

// All returns the whole stream.
func (s *Stream) All() []byte { return s.At(0, s.size) }

// From returns the rest of the block that holds offset. It is meant for mapped files.
func (s *Stream) From(offset int) []byte { return s.f.bytes(s.locate(offset)) }

// Read fills p from offset.
func (s *Stream) Read(p []byte, offset int) {
	s.check(offset, len(p))
	for len(p) > 0 {
		start, n := s.locate(offset)
		n = min(n, len(p))
		s.f.read(p[:n], start)
		p, offset = p[n:], offset+n
	}
}
