package sqlfile

import "slices"

// A Window reads a stream near where it last read, which is cheaper than
// [Stream.At]. It is used by one goroutine.
type Window struct {
	stream *Stream
	start  int
	bytes  []byte
}

// readAhead is how much a window takes at once from a file that is not mapped.
const readAhead = 32 << 10

// Window returns a window on the stream.
func (s *Stream) Window() Window { return Window{stream: s} }

// WindowOn returns a window on bytes in memory.
func WindowOn(b []byte) Window { return Window{bytes: b} }

// At returns at least n bytes from offset. They are valid until the next call.
func (w *Window) At(offset, n int) []byte {
	if offset < w.start || offset+n > w.start+len(w.bytes) {
		w.move(offset, n)
	}
	return w.bytes[offset-w.start:]
}

func (w *Window) move(offset, n int) {
	s := w.stream
	if s.check(offset, n); s.f.mapped == nil {
		n = min(max(n, readAhead), s.size-offset)
		w.start, w.bytes = offset, slices.Grow(w.bytes[:0], n)[:n]
		s.Read(w.bytes, offset)
		return
	}
	w.start = offset - int(uint32(offset)%uint32(s.block))
	if w.bytes = s.From(w.start); offset+n > w.start+len(w.bytes) {
		w.start, w.bytes = offset, s.At(offset, n)
	}
}
