package facet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/store"
)

// Summing fewer rows than minSummaryRows is quick enough without a summary.
const minSummaryRows = 256

var namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_. -]{0,63}$`)

// checkName keeps to names that can be a segment of a URL, a key, and the KIND of KIND:ID.
func checkName(what, name string) error {
	if !namePattern.MatchString(name) {
		return invalid.Errorf("the name of a %s is %.80q, and must be 1 to 64 letters, digits, spaces, _, - or dots, starting with a letter or digit", what, name)
	}
	return nil
}

// Publish puts the set in a bucket, where it replaces any of the same name. After an error the old set remains.
func (b *Builder) Publish(ctx context.Context, bucket *blob.Bucket, name string) (_ packsearch.PackInfo, err error) {
	if err := checkName("facet set", name); err != nil {
		return packsearch.PackInfo{}, err
	}
	dir, err := os.MkdirTemp("", "packsearch-")
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "facet.sqlite")
	if err := b.WriteFile(ctx, path); err != nil {
		return packsearch.PackInfo{}, err
	}
	packs, id := store.New(bucket), store.ID{Kind: store.Facet, Name: name}
	head, err := packs.Head(ctx, id)
	if err != nil {
		return packsearch.PackInfo{}, err
	}
	pack := store.NewPack(id, head)
	pack.Fingerprint = fmt.Sprint("v", format.Version) // The bucket holds no inputs to compare it with.
	if err := packs.Upload(ctx, pack, path, len(b.weights), true); err != nil {
		return packsearch.PackInfo{}, err
	}
	info := pack.Info()
	info.Built = true
	return info, nil
}

// WriteFile writes the set for [Open]. It replaces any file at path only once the new one is whole.
func (b *Builder) WriteFile(ctx context.Context, path string) error {
	if len(b.weights) == 0 {
		return invalid.Errorf("the table has no rows")
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	w := &writer{file: sqlfile.Create(temporary.Name(), format), weights: b.weights}
	if err = errors.Join(temporary.Close(), w.write(ctx, b.kinds), w.file.Close()); err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return nil
}

type writer struct {
	layout
	file    *sqlfile.Writer
	columns [][]uint32 // by kind, then by row
	weights []int64
}

func (w *writer) write(ctx context.Context, drafts []*draft) error {
	entities := make([][]Entity, len(drafts))
	for i, d := range drafts {
		k, arranged, column, err := d.arrange()
		if err != nil {
			return err
		}
		k.number, k.field.bits, entities[i] = i, uint32(bits.Len(uint(len(arranged)))), arranged
		w.kinds, w.columns = append(w.kinds, k), append(w.columns, column)
	}
	w.sortRows()
	w.weight.bits = uint32(bits.Len64(uint64(slices.Max(w.weights))))
	w.place()
	w.put("layout", w.encode())
	w.putRows()
	for i, k := range w.kinds {
		if err := ctx.Err(); err != nil {
			return err
		}
		var postings []uint32
		if postings, k.firstRow = groupBy(w.columns[i], len(k.parent), count(len(w.weights))); k != w.lead {
			w.putNumbers(streamName("postings", i), postings)
		}
		k.total = w.totals(k)
		w.put(streamName("summaries", i), w.summarise(k, postings))
		w.putNumbers(streamName("grams", i), k.index(entities[i]))
		w.put(streamName("entities", i), k.encode())
	}
	return ctx.Err()
}

// put writes a whole stream. As in all writes here, an error comes from closing the file.
func (w *writer) put(name string, b []byte) { _, _ = w.file.Stream(name).Write(b) }

const chunkNumbers = 32 << 10

func (w *writer) putNumbers(name string, numbers []uint32) {
	stream := w.file.Stream(name)
	var b []byte
	for chunk := range slices.Chunk(numbers, chunkNumbers) {
		b, _ = binary.Append(b[:0], binary.LittleEndian, chunk)
		_, _ = stream.Write(b)
	}
}

func (w *writer) putRows() {
	stream, width := w.file.Stream("rows"), int(w.width())
	words := make([]uint64, chunkNumbers*width)
	var b []byte
	for first := 0; first < len(w.weights); first += chunkNumbers {
		end := min(first+chunkNumbers, len(w.weights))
		clear(words)
		for i, k := range w.kinds {
			fill(words, width, k.field, w.columns[i][first:end])
		}
		fill(words, width, w.weight, w.weights[first:end])
		b, _ = binary.Append(b[:0], binary.LittleEndian, words[:(end-first)*width])
		_, _ = stream.Write(b)
	}
}

func fill[N uint32 | int64](words []uint64, width int, f field, values []N) {
	for row, value := range values {
		words[row*width+int(f.word)] |= uint64(value) << f.shift
	}
}

// sortRows orders the rows, by the kind with the most entities first, and adds up those that are alike.
func (w *writer) sortRows() {
	order := count(len(w.weights))
	for _, k := range slices.SortedStableFunc(slices.Values(w.kinds), func(a, b *kind) int { return cmp.Compare(len(a.parent), len(b.parent)) }) {
		order, _ = groupBy(w.columns[k.number], len(k.parent), order)
		w.lead = k
	}
	for i, column := range w.columns {
		w.columns[i] = permute(column, order)
	}
	w.weights = permute(w.weights, order)
	last := 0
	for row := 1; row < len(w.weights); row++ {
		if !slices.ContainsFunc(w.columns, func(column []uint32) bool { return column[row] != column[last] }) {
			w.weights[last] += w.weights[row]
			continue
		}
		last++
		w.weights[last] = w.weights[row]
		for _, column := range w.columns {
			column[last] = column[row]
		}
	}
	w.weights = w.weights[:last+1]
	for i, column := range w.columns {
		w.columns[i] = column[:last+1]
	}
}

// count returns the numbers below n.
func count(n int) []uint32 {
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}

func permute[T any](values []T, order []uint32) []T {
	permuted := make([]T, len(order))
	for i, from := range order {
		permuted[i] = values[from]
	}
	return permuted
}

// groupBy sorts all the rows of a column stably by their entities, and says where each entity's start.
func groupBy(column []uint32, entities int, rows []uint32) (sorted, first []uint32) {
	first = make([]uint32, entities+1)
	for _, e := range column {
		first[e+1]++
	}
	for e := range entities {
		first[e+1] += first[e]
	}
	next, sorted := slices.Clone(first), make([]uint32, len(rows))
	for i, e := range permute(column, rows) {
		sorted[next[e]] = rows[i]
		next[e]++
	}
	return sorted, first
}

func (w *writer) totals(k *kind) []uint64 {
	t := newTally(k)
	for row, e := range w.columns[k.number] {
		t.add(e, uint64(w.weights[row]))
	}
	t.rollUp(k)
	return t.sums
}

// summarise sums the rows of each large entity by each other kind. It keeps the
// summaries that are so much shorter than their rows that all of them together
// take no more room than the postings do, at each level of parents.
func (w *writer) summarise(k *kind, postings []uint32) (b []byte) {
	var tallies []*tally
	for _, target := range w.kinds {
		tallies = append(tallies, newTally(target))
	}
	for e := uint32(1); int(e) < len(k.parent); e++ {
		rows := k.rowsOf(k.family(e))
		if rows.len() < minSummaryRows {
			continue
		}
		for i, t := range tallies {
			if i == k.number {
				continue
			}
			for _, row := range postings[rows.start:rows.end] {
				t.add(w.columns[i][row], uint64(w.weights[row]))
			}
			if t.seen.count()*max(len(w.kinds)-1, 2) <= rows.len() {
				b = t.appendSummary(b)
				k.summaryIndex.add(summaryKey(e, w.kinds[i]), len(b))
			}
			t.reset()
		}
	}
	return b
}
