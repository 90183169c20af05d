package ingest

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/packsearch/packsearch"
)

// stalled is a Store that waits before it stores.
type stalled struct {
	*memory
	resume chan struct{}
}

func (s stalled) Store(ctx context.Context, pages ...packsearch.Page) ([]packsearch.Outcome, error) {
	<-s.resume
	return s.memory.Store(ctx, pages...)
}

func TestReadingWaitsForTheStore(t *testing.T) {
	const mb = 1 << 20
	for name, c := range map[string]struct {
		field           string
		size, n, atMost int
	}{
		"a large page goes alone": {"content", batchBytes, 3, batchBytes + mb},
		"tags count too":          {"tags", mb, 50, 2*batchBytes + 2*largeInput + 2*mb},
	} {
		synctest.Test(t, func(t *testing.T) {
			var parts []io.Reader
			for i, text := 0, strings.Repeat("a", c.size); i < c.n; i++ {
				start := fmt.Sprintf(`{"url": "%s/%d", "title": "t", %q: "`, site, i, c.field)
				parts = append(parts, strings.NewReader(start), strings.NewReader(text), strings.NewReader("\"}\n"))
			}
			var read atomic.Int64
			store := stalled{newMemory(), make(chan struct{})}
			go func() {
				synctest.Wait()
				assert.LessOrEqual(t, int(read.Load()), c.atMost, name)
				close(store.resume)
			}()
			summary, err := Add(t.Context(), store, nil, Stream("in", counted{io.MultiReader(parts...), &read}))
			assert.NoError(t, err, name)
			assert.Equal(t, c.n, summary.Added, name)
		})
	}
}
