package sqlfile

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var testFormat = Format{ID: 7, Version: 1}

func write(t *testing.T, sizes ...int) (path string, streams [][]byte) {
	path = filepath.Join(t.TempDir(), "a b?#%.sqlite")
	w, random := Create(path, testFormat), rand.NewChaCha8([32]byte{})
	for i, size := range sizes {
		data := make([]byte, size)
		_, _ = random.Read(data)
		_, err := w.Stream(fmt.Sprint("s", i)).Write(data)
		require.NoError(t, err)
		streams = append(streams, data)
	}
	require.NoError(t, w.Close())
	return path, streams
}

func TestReadsWhatWasWritten(t *testing.T) {
	const block = smallPage - rowOverhead
	for _, sizes := range [][]int{
		{0, 1, block - 1, block, block + 1, 3 << 20}, // a b-tree of three levels
		{10, smallFile + 1, largePage - rowOverhead + 2},
		make([]int, 90), // a schema of several pages
	} {
		path, streams := write(t, sizes...)
		for _, open := range []func(string, Format) (*File, error){Map, Open} {
			f, err := open(path, testFormat)
			require.NoError(t, err)
			random := rand.New(rand.NewPCG(1, 0))
			for i, want := range streams {
				s := f.Stream(fmt.Sprint("s", i))
				require.True(t, bytes.Equal(want, s.All()))
				for range 50 {
					offset := random.IntN(len(want) + 1)
					n := random.IntN(min(len(want)-offset, 9000) + 1)
					require.True(t, bytes.Equal(want[offset:offset+n], s.At(offset, n)))
				}
			}
			require.NoError(t, f.Close())
		}
	}
}

func TestSQLiteReadsItToo(t *testing.T) {
	path, _ := write(t, 10_000)
	plain := filepath.Join(t.TempDir(), "plain.sqlite")
	require.NoError(t, os.Rename(path, plain))
	db, err := sql.Open("sqlite", plain)
	require.NoError(t, err)
	var check string
	var size int
	require.NoError(t, db.QueryRow(`SELECT (SELECT * FROM pragma_integrity_check), sum(length(data)) FROM s0`).Scan(&check, &size))
	assert.Equal(t, "ok 10000", fmt.Sprint(check, " ", size))
	require.NoError(t, db.Close())
}

func TestRefusals(t *testing.T) {
	path, _ := write(t, 10_000)
	_, err := Map(path, Format{ID: 8, Version: 1})
	assert.ErrorContains(t, err, "not a pack of this kind")
	_, err = Map(path, Format{ID: 7, Version: 0})
	assert.ErrorContains(t, err, "the pack has format 1 and this program reads format 0")
	for _, size := range []int64{2 * smallPage, 50, 0} {
		require.NoError(t, os.Truncate(path, size))
		_, err = Map(path, testFormat)
		assert.ErrorIs(t, err, ErrDamaged)
	}
}
