package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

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
	p.input, err = p.StdinPipe()
	require.NoError(t, err)
	p.output = bufio.NewScanner(output)
	require.NoError(t, p.Start())
	return p
}

// printed waits for a line, and returns the rest of it.
func (p *upProcess) printed(prefix string) string {
	for p.output.Scan() {
		if rest, ok := strings.CutPrefix(p.output.Text(), prefix); ok {
			return rest
		}
	}
	require.Fail(p.t, "it never printed "+prefix)
	return ""
}

func (p *upProcess) expect(url string, status int, text string) {
	response, err := http.Get(url)
	require.NoError(p.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	assert.Equal(p.t, status, response.StatusCode, url)
	assert.Contains(p.t, string(body), text, url)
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
