package sqlfile

import (
	"encoding/binary"
	"sort"
)

// This file reads table b-trees, as section 1.6 of sqlite.org/fileformat2.html specifies them.

const (
	interiorPage = 5
	leafPage     = 13
	maxDepth     = 20
)

// row is a record and its place in the file.
type row struct{ id, start, size int }

// find returns the row with the given id or, past the table's end, its last row.
func (f *File) find(page, id int) (row, bool) {
	for range maxDepth {
		base := (page - 1) * f.pageSize
		at := base
		if page == 1 {
			at += headerSize
		}
		header := f.bytes(at, 12)
		cells := int(binary.BigEndian.Uint16(header[3:]))
		cell := func(pointers, i int) (int, []byte) {
			start := base + int(binary.BigEndian.Uint16(f.bytes(at+pointers+2*i, 2)))
			return start, f.bytes(start, min(18, base+f.pageSize-start))
		}
		switch header[0] {
		case interiorPage:
			i := sort.Search(cells, func(i int) bool {
				_, b := cell(12, i)
				key, _ := varint(b[4:])
				return key >= id
			})
			child := header[8:]
			if i < cells {
				_, child = cell(12, i)
			}
			page = int(binary.BigEndian.Uint32(child))
		case leafPage:
			var r row
			for i := 0; i < cells && r.id < id; i++ {
				start, b := cell(8, i)
				size, n := varint(b)
				key, m := varint(b[n:])
				r = row{key, start + n + m, size}
			}
			return r, cells > 0
		default:
			Damaged("a page is not part of a table")
		}
	}
	Damaged("a table's pages form a loop")
	return row{}, false
}

// blob returns the place and length of a stream row's data.
func (f *File) blob(r row) (start, size int) {
	header, _ := varint(f.bytes(r.start, 1))
	return r.start + header, r.size - header
}

// schema returns each table's root page.
func (f *File) schema() map[string]int {
	roots := map[string]int{}
	for id := 1; ; id++ {
		r, _ := f.find(1, id)
		if r.id != id {
			return roots
		}
		record := f.bytes(r.start, r.size)
		body, at := varint(record)
		var columns [4][]byte // type, name, tbl_name, rootpage
		for i := range columns {
			serial, n := varint(record[at:])
			size := serial // integers of up to four bytes
			if serial >= 12 {
				size = (serial - 12) / 2
			}
			columns[i] = record[body : body+size]
			at, body = at+n, body+size
		}
		root := 0
		for _, b := range columns[3] {
			root = root<<8 | int(b)
		}
		roots[string(columns[1])] = root
	}
}

// varint reads SQLite's big-endian integers, up to the 56 bits that a file of ours can need.
func varint(b []byte) (value, size int) {
	for size < 8 {
		c := b[size]
		value, size = value<<7|int(c&0x7f), size+1
		if c < 0x80 {
			break
		}
	}
	return value, size
}
