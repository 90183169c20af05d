package index

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"

	"github.com/klauspost/compress/zstd"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A primer is a zstd dictionary. It makes chunks a quarter smaller and faster to
// read. Each page names its own, so pages merge without being compressed again.
type primer []byte

const (
	primerBytes = 64 << 10
	// A primer is made from the first pages, if they have enough text.
	leastSample = 256 << 10
	mostSample  = 2 << 20
)

// id is zero for no primer.
func (p primer) id() uint32 {
	if p == nil {
		return 0
	}
	return binary.LittleEndian.Uint32(p[4:])
}

// newPrimer returns nil if there is too little text to repay one.
func newPrimer(pages []*Page) primer {
	var bodies []string
	size := 0
	for _, p := range pages {
		if body, _ := joinSections(p); body != "" {
			bodies, size = append(bodies, body), size+len(body)
		}
	}
	if size < leastSample {
		return nil
	}
	random := rand.New(rand.NewPCG(0, 0))
	piece := func(n int) []byte {
		body := bodies[random.IntN(len(bodies))]
		if random.IntN(3) > 0 { // Pages have most in common at their start.
			body = body[random.IntN(len(body)):]
		}
		return []byte(body[:min(len(body), n)])
	}
	options := zstd.BuildDictOptions{Offsets: [3]int{1, 4, 8}, Level: zstd.SpeedFastest}
	for len(options.History) < min(primerBytes, size/16) {
		options.History, options.Contents = append(options.History, piece(400)...), append(options.Contents, piece(chunkBytes))
	}
	hash := sha256.Sum256(append(bytes.Join(options.Contents, nil), options.History...))
	options.ID = binary.LittleEndian.Uint32(hash[:]) | 1<<16 // Low ids are reserved.
	built, err := zstd.BuildDict(options)
	if err != nil {
		return nil // The text is too plain or too odd to learn from.
	}
	return built
}

func (p primer) encoder() (*zstd.Encoder, error) {
	options := []zstd.EOption{
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(2 * primerBytes), zstd.WithLowerEncoderMem(true),
		// Huffman tables save a twelfth of a pack, and take half the time of reading a chunk.
		zstd.WithNoEntropyCompression(true),
	}
	if p != nil {
		options = append(options, zstd.WithEncoderDict(p))
	}
	return zstd.NewWriter(nil, options...)
}

// primer returns a copy of the pack's primer with an id or, for zero, of its first. It may be nil.
func (r *Reader) primer(id uint32) primer {
	for at := 0; at < r.primers.Len(); {
		head := r.primers.At(at, 12)
		size := int(binary.LittleEndian.Uint32(head))
		if id == 0 || primer(head[4:]).id() == id {
			return bytes.Clone(r.primers.At(at+4, size))
		}
		at += 4 + size
	}
	return nil
}

func (p primer) append(b []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(b, uint32(len(p))), p...)
}

// A decoder reads the chunks of any pack, and remembers a few primers.
type decoder struct {
	zstd   *zstd.Decoder
	primed map[uint32]*sqlfile.File
}

const (
	maxPrimed     = 32
	maxChunkBytes = 1 << 22
)

func (d *decoder) decode(dst, frame []byte, r *Reader, primerID uint32) []byte {
	var err error
	if d.zstd == nil || len(d.primed) > maxPrimed {
		d.primed = map[uint32]*sqlfile.File{}
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxChunkBytes), zstd.WithDecoderLowmem(false))
	}
	if err == nil && primerID != 0 && d.primed[primerID] != r.file {
		d.primed[primerID], err = r.file, d.zstd.ResetWithOptions(nil, zstd.WithDecoderDicts(r.primer(primerID)))
	}
	if warm(frame); err == nil {
		dst, err = d.zstd.DecodeAll(frame, dst)
	}
	if err != nil {
		d.zstd = nil
		sqlfile.Damaged(err.Error())
	}
	return dst
}
