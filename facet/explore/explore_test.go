package explore_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/facet/explore"
)

func Example() {
	set, err := facet.Open("../testdata/v1.sqlite") // A server, a router or a client will do too.
	if err != nil {
		log.Fatal(err)
	}
	defer set.Close()
	mux := http.NewServeMux()
	mux.Handle("GET /facets/{name}", explore.New(set, nil))

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/facets/networks?filter=client:AS812", nil))
	fmt.Println(strings.Contains(response.Body.String(), "Remove Rogers"))
	// Output: true
}

func TestPage(t *testing.T) {
	const markup = `"><b>&#`
	b, err := facet.NewBuilder("name")
	require.NoError(t, err)
	require.NoError(t, b.Describe("name", facet.Entity{ID: markup, Label: markup + "x", Parent: markup + "p"}))
	require.NoError(t, b.Add(5000, markup))
	for i := range 23 {
		require.NoError(t, b.Add(1, fmt.Sprint(i)))
	}
	path := filepath.Join(t.TempDir(), "set.sqlite")
	require.NoError(t, b.WriteFile(t.Context(), path))
	set, err := facet.Open(path)
	require.NoError(t, err)
	defer set.Close()

	for query, want := range map[string]struct {
		status int
		text   string
	}{
		"":               {http.StatusOK, `<a href="?offset.name=10#kind-0">Next</a>`},
		"offset.name=20": {http.StatusOK, "21 to 25 of 25"},
		"offset.name=90": {http.StatusOK, `<a href="?offset.name=15#kind-0">Previous</a>`},
		url.Values{"filter": {"name:" + markup}, "q." + markup: {markup}}.Encode(): {http.StatusOK, `Remove &#34;&gt;&lt;b&gt;&amp;#x`},
		"q.name=" + url.QueryEscape(markup+"zzz"):                                  {http.StatusOK, "Nothing matches."},
		"filter=" + url.QueryEscape(markup):                                        {http.StatusBadRequest, "there is no kind"},
		"offset.name=x":                                                            {http.StatusBadRequest, "must be a whole number"},
		strings.Repeat("filter=name:1&", 101):                                      {http.StatusBadRequest, "there are 101 choices"},
	} {
		response := httptest.NewRecorder()
		explore.New(set, nil).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/facets/set?"+query, nil))
		page := response.Body.String()
		assert.Equal(t, want.status, response.Code, query)
		assert.Contains(t, page, want.text, query)
		assert.NotContains(t, page, "<b>", query)
		inline := regexp.MustCompile(`(?s)<(?:script|style)>(.*?)</(?:script|style)>`).FindAllStringSubmatch(strings.ReplaceAll(page, "\r\n", "\n"), -1)
		require.Len(t, inline, 2)
		for _, source := range inline {
			sum := sha256.Sum256([]byte(source[1]))
			assert.Contains(t, response.Header().Get("Content-Security-Policy"), base64.StdEncoding.EncodeToString(sum[:]))
		}
	}
}
