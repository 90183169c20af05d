package sqlfile

import "encoding/binary"

// AppendNumber appends a varint, for [Decoder.Number].
func AppendNumber[N int | uint32 | uint64](b []byte, n N) []byte {
	return binary.AppendUvarint(b, uint64(n))
}

// AppendText appends a length and then the text, for [Decoder.Text].
func AppendText[T string | []byte](b []byte, text T) []byte {
	return append(AppendNumber(b, len(text)), text...)
}

// A Decoder consumes values from the front of Rest. It panics at the end, for [Catch].
type Decoder[T string | []byte] struct{ Rest T }

// Number reads a varint.
func (d *Decoder[T]) Number() int {
	n := 0
	for i := 0; ; i++ {
		c := d.Rest[i]
		n |= int(c&0x7f) << (7 * i)
		if c < 0x80 {
			d.Rest = d.Rest[i+1:]
			return n
		}
	}
}

// Count reads the length of a list whose items take at least a byte each.
func (d *Decoder[T]) Count() int {
	n := d.Number()
	if n < 0 || n > len(d.Rest) {
		Damaged("a list is longer than its record")
	}
	return n
}

// Text reads what [AppendText] wrote, without copying it.
func (d *Decoder[T]) Text() T {
	n := d.Count()
	text := d.Rest[:n]
	d.Rest = d.Rest[n:]
	return text
}
