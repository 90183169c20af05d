package index

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

func build(t *testing.T, job Job, pages ...packsearch.Page) *Reader {
	path, queue := filepath.Join(t.TempDir(), "pack.sqlite"), make(chan *Page, len(pages))
	for _, page := range pages {
		queue <- &Page{Page: page}
	}
	close(queue)
	job.Pages = queue
	_, err := Build(t.Context(), path, job)
	require.NoError(t, err)
	left, _ := os.ReadDir(filepath.Dir(path))
	require.Len(t, left, 1, "no scratch file is left")
	r, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

// contents spells out a pack, in an order that does not depend on its pages' numbers.
func contents(r *Reader) (lines []string) {
	for key, entry := range r.words.from("") {
		var postings Postings
		r.Postings(&postings, entry, &Arena{})
		for rank, page := range r.AppendPages(nil, entry) {
			var posting Posting
			postings.Read(&posting, uint32(rank))
			line := fmt.Sprintf("%q %s", key, r.URL(page))
			for _, place := range postings.AppendPlaces(nil, &posting, 1<<30, LastPlace) {
				line += fmt.Sprintf(" %d:%d", place.Field(), place.Position())
			}
			lines = append(lines, line)
		}
	}
	for key := range r.stems.from("") {
		lines = append(lines, fmt.Sprintf("stem %q", key))
	}
	var e Excerpt
	for page, row := range r.Rows() {
		r.Excerpt(&e, page, 0, 0, 1<<20)
		lines = append(lines, fmt.Sprintf("page %d %s %q", row.Rank, r.URL(page), e.Text))
	}
	slices.Sort(lines)
	return lines
}

func TestATinyPack(t *testing.T) {
	r := build(t, Job{}, packsearch.Page{URL: "http://a.gov/", Title: "Boats", Content: "W-2 boats", Tags: []string{"Sea"}})
	assert.Equal(t, []string{
		`"2\x00\x00" http://a.gov/ 4:1`,
		`"\x01host\x00a.gov\x00" http://a.gov/`,
		`"\x01language\x00en\x00" http://a.gov/`,
		`"\x01tags\x00sea\x00Sea" http://a.gov/`,
		`"\x01type\x00html\x00" http://a.gov/`,
		`"\x02boats\x00" http://a.gov/`,
		`"boats\x00\x00\x04\x00" http://a.gov/ 0:0 4:2`,
		`"sea\x00\x00" http://a.gov/ 3:0`,
		`"w2\x00\x80" http://a.gov/ 4:0`,
		`"w\x00\x00" http://a.gov/ 4:0`,
		`page 0 http://a.gov/ "W-2 boats"`,
		`stem "boat\x00\x00boats"`,
	}, contents(r))
}

func TestMergingAndSpillingChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	words := strings.Fields("the boats boat e-mail I-9 3.5 crédito 护照 harbor. Ferry\n tides")
	var pages []packsearch.Page
	for i := range 150 {
		var content strings.Builder
		for range random.IntN(2000) {
			fmt.Fprint(&content, words[random.IntN(len(words))], " ")
		}
		pages = append(pages, packsearch.Page{
			URL: fmt.Sprint("https://a.gov/", i), Title: words[i%len(words)], Content: content.String(), Language: []string{"", "es"}[i%2],
		})
	}
	first, second := build(t, Job{}, pages[:60]...), build(t, Job{}, pages[60:120]...)
	require.NotEqual(t, first.primer(0).id(), second.primer(0).id(), "the packs have primers of their own")
	isKept := func(url string) bool { return !strings.HasSuffix(url, "7") }
	inputs := []Input{{Pack: first, Keep: func(page int) bool { return isKept(first.URL(uint32(page))) }}, {Pack: second}}
	merged := build(t, Job{Packs: inputs, Memory: 8 << 10}, pages[120:]...)

	direct := build(t, Job{}, append(slices.DeleteFunc(slices.Clone(pages[:60]), func(p packsearch.Page) bool { return !isKept(p.URL) }), pages[60:]...)...)
	assert.Equal(t, direct.Totals, merged.Totals)
	assert.True(t, slices.Equal(contents(direct), contents(merged)))
}
