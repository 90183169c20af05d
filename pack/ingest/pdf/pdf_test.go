package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

// shared is for all tests, because the engine takes seconds to start.
var shared Reader

// document writes a PDF with a page for each stream of drawing operators. PDFium rebuilds its table of offsets.
func document(trailer string, pages ...string) []byte {
	var kids, objects string
	for i, page := range pages {
		kids += fmt.Sprintf("%d 0 R ", 10+2*i)
		objects += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R", 10+2*i, 11+2*i) +
			"/Resources<</Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> >> >> >> endobj\n" +
			fmt.Sprintf("%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 11+2*i, len(page), page)
	}
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[%s]/Count %d>> endobj
3 0 obj <</Title(Harbor rules)/Keywords(boats; fees)/CreationDate(D:20240318190000-05'00')>> endobj
%strailer <</Root 1 0 R/Info 3 0 R%s>>
%%%%EOF`, kids, len(pages), objects, trailer)
}

func lines(all ...string) string {
	return "BT /F 12 Tf 14 TL 72 700 Td (" + strings.Join(all, ") Tj T* (") + ") Tj ET\n"
}

func ExampleReader() {
	page, err := shared.Read(context.Background(), document("", lines("Moorings"), lines("Ferries")))
	fmt.Println(page.Title, page.Sections[1].Anchor, page.Sections[1].Content, err)
	// Output: Harbor rules page=2 Ferries <nil>
}

func TestRead(t *testing.T) {
	page, err := shared.Read(t.Context(), document("", lines("Apply for a moor-", "ing permit."), "", lines("Fees")))
	require.NoError(t, err)
	date := time.Date(2024, 3, 19, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, packsearch.Page{
		Title: "Harbor rules", Type: "pdf", Tags: []string{"boats", "fees"}, Created: date, Changed: date,
		Sections: []packsearch.Section{{Anchor: "page=1", Content: "Apply for a mooring permit."}, {Anchor: "page=3", Content: "Fees"}},
	}, page)
}

func TestABadDocumentCostsOnlyItself(t *testing.T) {
	key := strings.Repeat("ab", 32)
	for message, file := range map[string][]byte{
		"is not a PDF": []byte("<html>"),
		"broken":       document("", lines("a"))[:40],
		"encrypted":    document("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<"+key+">/U<"+key+">>>", lines("a")),
	} {
		_, err := shared.Read(t.Context(), file)
		assert.ErrorContains(t, err, message)
	}
	shared.Timeout = time.Millisecond
	_, err := shared.Read(t.Context(), document("", strings.Repeat(lines("slow"), 200_000)))
	assert.ErrorContains(t, err, "took longer than the limit")

	shared.Timeout = 0
	_, err = shared.Read(t.Context(), document("", lines("a")))
	assert.NoError(t, err)
}

func TestABombIsRefusedWithoutGrowingTheHeap(t *testing.T) {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	for spaces, n := bytes.Repeat([]byte(" "), 1<<20), 0; n <= memoryBytes; n += len(spaces) {
		_, _ = w.Write(spaces)
	}
	require.NoError(t, w.Close())
	bomb := bytes.Replace(document("", packed.String()), []byte("/Length"), []byte("/Filter/FlateDecode/Length"), 1)
	_, err := shared.Read(t.Context(), document("", lines("The engine has started")))
	require.NoError(t, err)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = shared.Read(t.Context(), bomb)
	runtime.ReadMemStats(&after)
	assert.ErrorContains(t, err, "needs more than 256 MiB")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(memoryBytes/8))
}

func TestRunningLinesAndHyphens(t *testing.T) {
	var texts []string
	for n := range 4 {
		texts = append(texts, fmt.Sprintf("Harbor rules\r\nTotal %d\r\nnon\x02resident, Non\x02Profit, re\x02new\r\nA non-resident . . . . . . %d\r\nPage %d of 4", n*7, n*5, n+1))
	}
	assert.Equal(t, "Total 14 non-resident, Non-Profit, renew A non-resident 10", sections(texts)[2].Content)
}
