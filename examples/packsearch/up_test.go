package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An upProcess is "packsearch up" in an empty folder.
type upProcess struct {
	*exec.Cmd
	t      *testing.T
	input  io.WriteCloser
	output *bufio.Scanner
}

func startUp(t *testing.T, args ...string) *upProcess {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be interrupted")
	}
	p := &upProcess{Cmd: exec.CommandContext(t.Context(), "packsearch", append([]string{"up", "--addr", "127.0.0.1:0"}, args...)...), t: t}
	p.Dir = t.TempDir()
	p.Env = append(os.Environ(), "TMPDIR="+p.Dir)
	output, err := p.StdoutPipe()
	require.NoError(t, err)
	p.Stderr = p.Stdout
	p.input, err = p.StdinPipe()
	require.NoError(t, err)
	p.output = bufio.NewScanner(output)
	require.NoError(t, p.Start())
	return p
}

// printed waits for a line that has a text, and returns the rest of it.
func (p *upProcess) printed(text string) string {
	for p.output.Scan() {
		if _, rest, ok := strings.Cut(p.output.Text(), text); ok {
			return rest
		}
	}
	require.Fail(p.t, "it never printed "+text)
	return ""
}

func (p *upProcess) expect(url string, status int, text string) { expectAnswer(p.t, url, status, text) }

// await is expect, for an answer that follows a change.
func (p *upProcess) await(url, text string) {
	require.EventuallyWithT(p.t, func(t *assert.CollectT) { expectAnswer(t, url, http.StatusOK, text) }, 2*time.Minute, 20*time.Millisecond)
}

func expectAnswer(t require.TestingT, url string, status int, text string) {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, status, response.StatusCode, url)
	assert.Contains(t, string(body), text, url)
}

// stop returns the files that the process left.
func (p *upProcess) stop() (names []string) {
	require.NoError(p.t, p.Process.Signal(os.Interrupt))
	require.NoError(p.t, p.Wait())
	entries, err := os.ReadDir(p.Dir)
	require.NoError(p.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestUpServesTheSample(t *testing.T) {
	p := startUp(t)
	base := p.printed("Listening on ")
	p.expect(p.printed("Search at "), http.StatusOK, "Apply for a <mark>mooring</mark>")
	p.expect(base+"/readyz", http.StatusOK, "")
	p.expect(base, http.StatusOK, `<a href="/facets/ridership">`)
	p.expect(base+"/api/v1/search?site=news.harbor.example&q=electric", http.StatusOK, `"total":1,`)
	p.expect(base+"/api/v1/search?site=harbor.example&q=hf12", http.StatusOK, "forms/hf-12.pdf")
	p.expect(base+"/api/v1/facets/ridership/vessel?q=puf", http.StatusOK, "Puffin")
	p.expect(base+"/api/v1/nothing", http.StatusNotFound, `"status":404`)
	assert.Empty(t, p.stop())
}

func TestUpIsReadyOnlyWhenItServesEveryPack(t *testing.T) {
	p := startUp(t, "-")
	base := p.printed("Listening on ")
	p.expect(base+"/healthz", http.StatusOK, "")
	p.expect(base+"/readyz", http.StatusServiceUnavailable, "")
	p.expect(base+"/api/v1/search?site=example.gov&q=ferry", http.StatusServiceUnavailable, "")

	_, err := io.WriteString(p.input, `{"url": "https://a.example.gov/", "title": "Ferry"}`+"\n"+`{"url": "https://b.example.gov/", "title": "Ferry"}`)
	require.NoError(t, err)
	require.NoError(t, p.input.Close())
	p.printed("Search at ")
	p.expect(base+"/readyz", http.StatusOK, "")
	p.expect(base+"/api/v1/search?site=example.gov&q=ferry", http.StatusOK, `"total":2,`)
	p.expect(base+"/api/v1/sites/harbor.example", http.StatusNotFound, "")
	assert.Equal(t, []string{"packsearch-data"}, p.stop())
}

func TestUpServesTheOtherHostsWhenOneCannotBePacked(t *testing.T) {
	bucket := t.TempDir()
	add := exec.CommandContext(t.Context(), "packsearch", "add", "--bucket", bucket, "-")
	add.Stdin = strings.NewReader(`{"url": "https://a.gov/", "title": "Ferry"}` + "\n" + `{"url": "https://b.gov/", "title": "Ferry"}`)
	require.NoError(t, add.Run())
	sentinel, away := filepath.Join(bucket, "pages", "b.gov", "sentinel"), filepath.Join(t.TempDir(), "sentinel")
	require.NoError(t, os.Rename(sentinel, away))

	p := startUp(t, "--bucket", bucket, "--quiet", "10ms")
	assert.Contains(t, p.printed("not all is packed"), "packing b.gov")
	search := p.printed("Search at ") + "api/v1/search?q=ferry&site="
	p.expect(search+"a.gov", http.StatusOK, `"total":1,`)
	p.printed("b.gov") // It has failed again.
	require.NoError(t, os.Rename(away, sentinel))
	p.await(search+"b.gov", `"total":1,`)
	p.stop()
}
