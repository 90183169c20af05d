package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUpServesAFolderAndACrawlAndFollowsOtherProcesses(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{
		"index.html": {Data: []byte(`<title>Harbor</title><main>The <a href="ferry.html">timetable</a></main>`)},
		"ferry.html": {Data: []byte(`<title>Ferry</title><main>It leaves every hour.</main>`)},
	}
	folder, site := t.TempDir(), httptest.NewServer(http.FileServerFS(files))
	defer site.Close()
	require.NoError(t, os.CopyFS(folder, files))

	p := startUp(t, site.URL, folder, "--base-url", "https://www.example.gov", "--poll", "100ms", "--quiet", "50ms")
	search := p.printed("Search at ") + "api/v1/search?q=ferry&site="
	p.expect(search+site.Listener.Addr().String(), http.StatusOK, `"url":"`+site.URL+`/ferry.html"`)
	p.expect(search+"example.gov", http.StatusOK, `"url":"https://www.example.gov/ferry.html"`)

	for _, args := range [][]string{{"remove", "https://www.example.gov/ferry.html"}, {"add", "-"}} {
		other := exec.CommandContext(t.Context(), "packsearch", append(args, "--bucket", "packsearch-data")...)
		other.Dir, other.Stdin = p.Dir, strings.NewReader(`{"url": "https://news.example.gov/new", "title": "A new ferry"}`)
		output, err := other.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	p.await(search+"example.gov", `"total":1,"results":[{"url":"https://news.example.gov/new"`)
	assert.Equal(t, []string{"packsearch-data"}, p.stop())
}
