package index

import "encoding/binary"

// Numbers are packed lowest bit first, and read eight bytes at a time. So
// whatever holds them ends with padding, and one read yields at least readBits.
const (
	readBits = 56
	padding  = 24
)

// bitsAt returns the bits of b from one on.
func bitsAt(b []byte, bit int) uint64 { return binary.LittleEndian.Uint64(b[bit>>3:]) >> (bit & 7) }

// lowBits has its n lowest bits set.
func lowBits(n int) uint64 { return 1<<(n&63) - 1 }

func bytesFor(bits int) int { return (bits + 7) >> 3 }

// A bitWriter appends numbers to bytes.
type bitWriter struct {
	bytes []byte
	// The bits that do not fill a byte yet, and their number.
	pending uint64
	held    int
}

func (w *bitWriter) len() int { return 8*len(w.bytes) + w.held }

// write appends a value that fits in a width of at most readBits.
func (w *bitWriter) write(value uint64, width int) {
	all, held := w.pending|value<<(w.held&7), w.held+width
	w.bytes = binary.LittleEndian.AppendUint64(w.bytes, all)[:len(w.bytes)+held>>3]
	w.pending, w.held = all>>(held&56), held&7
}

// copy appends n bits of b, from one on.
func (w *bitWriter) copy(b []byte, bit, n int) {
	for ; n > readBits; bit, n = bit+readBits, n-readBits {
		w.write(bitsAt(b, bit)&lowBits(readBits), readBits)
	}
	w.write(bitsAt(b, bit)&lowBits(n), n)
}

// finish fills the last byte, and returns all.
func (w *bitWriter) finish() []byte {
	w.write(0, -w.held&7)
	return w.bytes
}

// warm reads a byte from each of the processor's cache lines in b. Reads that do not depend on
// each other wait for memory together, where a decoder would wait for one after another.
//
//go:noinline
func warm(b []byte) (sum byte) {
	for i := 0; i < len(b); i += 64 {
		sum += b[i]
	}
	return sum
}
