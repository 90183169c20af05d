package searchgov

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

func TestSnippets(t *testing.T) {
	long := packsearch.Result{Snippet: "Él " + strings.Repeat("añade ", 40)}
	assert.Equal(t, "Él"+strings.Repeat(" añade", 24)+"...", snippet(&long))
	icon := packsearch.Result{Snippet: "Go \ue000 now", SnippetHighlights: []packsearch.Range{{Start: 0, End: 2}}}
	assert.Equal(t, "\ue000Go\ue001  now", snippet(&icon))
}

// endless has more results than can be paged through.
type endless struct {
	Backend
	asked packsearch.Query
}

func (e *endless) Search(_ context.Context, q packsearch.Query) (packsearch.Results, error) {
	e.asked = q
	return packsearch.Results{Total: 50_000}, nil
}

func TestLimits(t *testing.T) {
	backend := &endless{}
	ask := func(target string) (body response) {
		w := httptest.NewRecorder()
		New(backend, nil, nil).ServeHTTP(w, httptest.NewRequest(http.MethodGet, target+"&affiliate=a&access_key=k", nil))
		require.NoError(t, json.Unmarshal(w.Body.Bytes(), &body))
		return body
	}
	assert.Equal(t, new(999), ask("/api/v2/search/i14y?query=a&offset=979").Web.NextOffset)
	assert.Nil(t, ask("/api/v2/search/i14y?query=a&offset=980").Web.NextOffset)
	assert.Equal(t, strings.Repeat("é", 255), ask("/api/v2/search/i14y?query="+strings.Repeat("%C3%A9", 5000)).Query)
	ask("/search.json?query=a&page=101")
	assert.Equal(t, 1980, backend.asked.Offset)
}
