package ingest

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderIsAWebSite(t *testing.T) {
	dir, files := t.TempDir(), fstest.MapFS{}
	for _, name := range []string{
		"private.html", "site/index.html", "site/a b/50% #1.HTM", "site/notes.txt", "site/v2/index.html",
		"site/robots.txt", "site/data.jsonl", "site/.env.txt", "site/.git/a.html",
	} {
		files[name] = &fstest.MapFile{Data: []byte("text")}
	}
	require.NoError(t, os.CopyFS(dir, files))
	for link, target := range map[string]string{"out.html": "../private.html", "up": "..", "env.txt": ".env.txt", "latest": "v2", "v2/loop": "..", "lost.html": "none"} {
		if err := os.Symlink(target, filepath.Join(dir, "site", link)); err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	m := newMemory()
	m.mustAdd(t, Options{BaseURL: site + "/docs"}, Path(filepath.Join(dir, "site")))
	assert.Equal(t, "/docs/ /docs/a%20b/50%25%20%231.HTM /docs/latest/ /docs/notes.txt /docs/v2/", m.paths())
	assert.Equal(t, "txt", m.pages[site+"/docs/notes.txt"].Type)

	_, err := m.add(t.Context(), Options{}, Path(filepath.Join(dir, "site/v2")), Path(filepath.Join(dir, "none")))
	require.ErrorIs(t, err, ErrFaults)
	assert.Regexp(t, "v2: .*give --base-url\n.*none: ", m.said())
}

func numbered(pages int) fstest.MapFS {
	files := fstest.MapFS{}
	for i := range pages {
		files[fmt.Sprint(i, ".html")] = &fstest.MapFile{Data: fmt.Append(nil, "text ", i)}
	}
	return files
}

func TestPrune(t *testing.T) {
	m, prune := newMemory(), Options{BaseURL: site + "/docs/", Prune: true}
	m.mustAdd(t, Options{}, records(`{"url": "https://example.gov/docs-old"}`))
	m.mustAdd(t, prune, Folder("site", numbered(30)))
	assert.Contains(t, m.mustAdd(t, Options{BaseURL: prune.BaseURL}, Folder("site", numbered(28))), "0 removed")
	assert.Contains(t, m.mustAdd(t, prune, Folder("site", numbered(28))), "28 unchanged, 2 removed")

	broken, staging := numbered(27), numbered(28)
	broken["3.html"].Data = []byte{0}
	for _, file := range staging {
		file.Data = []byte("<meta name=robots content=noindex>")
	}
	for message, files := range map[string]fstest.MapFS{
		"would remove 18 of its 28 pages": numbered(10), "would remove 28 of its 28 pages": staging,
		"nothing was pruned": numbered(0), "a page in the faulty input": broken,
	} {
		_, err := m.add(t.Context(), prune, Folder("site", files))
		assert.ErrorContains(t, err, message)
		assert.Len(t, m.pages, 29)
	}
	prune.Force = true
	m.mustAdd(t, prune, Folder("site", numbered(1)))
	assert.Equal(t, "/docs-old /docs/0.html", m.paths())
}

func TestPruneRecordsKeepsOtherHosts(t *testing.T) {
	m := newMemory()
	m.mustAdd(t, Options{}, records("url\nhttps://example.gov/a\nhttps://example.gov/b\nhttps://other.gov/c"))
	m.mustAdd(t, Options{Prune: true}, records("url\nhttps://example.gov/a"))
	assert.Equal(t, "/a https://other.gov/c", m.paths())
}
