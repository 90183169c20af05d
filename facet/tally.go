package facet

import (
	"math/bits"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// A tally sums weights by the entities of one kind.
type tally struct {
	sums []uint64
	seen bitSet // A row may weigh nothing, and still count as data.
}

func newTally(k *kind) *tally {
	return &tally{make([]uint64, len(k.parent)), newBitSet(len(k.parent))}
}

func (t *tally) add(e uint32, weight uint64) {
	t.sums[e] += weight
	t.seen.add(e)
}

func (t *tally) reset() {
	for e := range t.seen.all() {
		t.sums[e] = 0
	}
	clear(t.seen)
}

// rollUp adds each sum to its entity's ancestors. It goes backwards, so children come before their parents.
func (t *tally) rollUp(k *kind) {
	if k.isNested {
		for i := len(t.seen) - 1; i >= 0; i-- {
			for rest := t.seen[i]; rest != 0; {
				bit := bits.Len64(rest) - 1
				if e := i*64 + bit; e != 0 {
					t.add(k.parent[e], t.sums[e])
				}
				rest = t.seen[i] & (1<<bit - 1)
			}
		}
	}
	t.sums[0] = 0
	t.seen.remove(0)
}

func summaryKey(e uint32, target *kind) uint64 { return uint64(e)<<8 | uint64(target.number) }

// appendSummary appends each entity, as the distance from the last, and its sum.
func (t *tally) appendSummary(b []byte) []byte {
	last := uint32(0)
	for e := range t.seen.all() {
		b, last = sqlfile.AppendNumber(sqlfile.AppendNumber(b, e-last), t.sums[e]), e
	}
	return b
}

func (t *tally) addSummary(b []byte) {
	for d, e := (sqlfile.Decoder[[]byte]{Rest: b}), 0; len(d.Rest) > 0; {
		e += d.Number()
		t.add(uint32(e), uint64(d.Number()))
	}
}
