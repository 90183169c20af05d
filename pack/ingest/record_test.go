package ingest

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/packsearch/packsearch"
)

func gzipped(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestRecordsAsSaved(t *testing.T) {
	const a = `{"url": "https://example.gov/a", "title": "Niños {\"}", "created": "2024-03-19", "tags": ["x", "y"], "fields": {"year": ["2024"]}}`
	const b = `{"url": "https://example.gov/b", "content": "text"}`
	const table = "url,title,content,created,tags,fields.year\n" + `https://example.gov/a,"Niños {""}",,2024-03-19,"x, y",2024` + "\nhttps://example.gov/b,,text,,,\n"
	var pretty bytes.Buffer
	require.NoError(t, json.Indent(&pretty, []byte("["+a+","+b+"]"), "", "  "))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b)
	want := map[string]packsearch.Page{
		site + "/a": {URL: site + "/a", Title: `Niños {"}`, Created: time.Date(2024, 3, 19, 0, 0, 0, 0, time.UTC), Tags: []string{"x", "y"}, Fields: map[string][]string{"year": {"2024"}}},
		site + "/b": {URL: site + "/b", Content: "text"},
	}
	for name, text := range map[string]string{
		"lines": a + "\n" + b + "\n", "BOM, CRLF and blanks": "\ufeff\r\n" + a + "\r\n \r\n\ufeff" + b, "CR": a + "\r" + b, "UTF-16": utf16, "gzip": gzipped(a + "\n" + b),
		"array": "[" + a + "," + b + "]", "pretty array": pretty.String(), "pretty objects": strings.Trim(pretty.String(), "[]"),
		"loose types": `{"URL": " HTTPS://Example.GOV:443/a#top", "Title": "Niños {\"}", "created": "19.03.2024", "changed": null, "tags": "x; y", "fields": {"year": 2024}, "path": 7}` + "\n" + b,
		"CSV":         table, "gzipped CSV": gzipped("\ufeffExport\r\n\r\n" + strings.Replace(table, "url,title", "URL, Title", 1)),
	} {
		m := newMemory()
		m.mustAdd(t, Options{}, records(text))
		assert.Equal(t, want, m.pages, name)
	}
}

func TestABadRecordCostsOnlyItself(t *testing.T) {
	const a, b = `{"url": "https://example.gov/a"}`, `{"url": "https://example.gov/b"}`
	for line, message := range map[string]string{
		`{"url": "https://example.gov/c", "title": "cut`: "invalid JSON",
		`{"url": "https://example.gov/c",}`:              "invalid JSON",
		`nonsense`:                                       "invalid JSON",
		`42`:                                             "a page must be an object",
		`{"title": "c"}`:                                 `the page has no "url"`,
		`{"url": "javascript:c()"}`:                      "is not an http or https URL",
		`{"url": "https://example.gov/c", "content": 3}`:                      "content must be text, and is a JSON number",
		`{"url": "https://example.gov/c", "changed": "1/2/2024"}`:             `changed: the date "1/2/2024" is ambiguous`,
		"{\"url\": \"https://example.gov/c\", \"title\": \"\xf1\"}":           "not UTF-8",
		`{"content": "` + strings.Repeat("a", packsearch.MaxPageBytes) + `"}`: "larger than the limit of 32 MiB",
	} {
		for _, text := range []string{a + "\n" + line + "\n" + b, "[" + a + ",\n" + line + ",\n" + b + "]"} {
			m := newMemory()
			_, err := m.add(t.Context(), Options{}, records(text))
			require.ErrorIs(t, err, ErrFaults, message)
			assert.Equal(t, "/a /b", m.paths(), message)
			assert.Regexp(t, "^in:2: .*"+message+".*$", m.said())
		}
	}
}

func TestDamagedFilesKeepWhatCameBefore(t *testing.T) {
	const a = `{"url": "https://example.gov/a"}` + "\n"
	for _, c := range [][2]string{
		{"[" + a, "the array is never closed"},
		{strings.TrimSuffix(gzipped(a), "\x00"), "gzip data is damaged"},
		{gzipped(a) + strings.Repeat(gzipped(strings.Repeat("a", 1<<20)), 1000), "compression bomb"},
		{a + strings.Repeat("x\n", 5000), "1000 lines in a row"},
		{"url,title\nhttps://example.gov/a,A\nhttps://example.gov/b,\"B\n", "in:3: line 3 has a stray or unclosed quote"},
	} {
		m := newMemory()
		_, err := m.add(t.Context(), Options{}, records(c[0]))
		require.ErrorIs(t, err, ErrFaults)
		assert.Equal(t, "/a", m.paths())
		assert.Contains(t, m.said(), c[1])
	}
}

func TestDates(t *testing.T) {
	for _, value := range []string{
		"2024-03-19", "2024-3-19", "2024/03/19", "20240319", "3/19/2024", "19/3/2024", "19.03.2024", "19-03-24", "March 19, 2024", "19 Mar 2024",
		"19-Mar-24", "Tuesday, March 19, 2024", "1710806400", "1710806400000", "2024-03-19 00:00:00", "3/19/2024 12:00:00 AM",
		"Tue, 19 Mar 2024 00:00:00 GMT", "2024-03-18T19:00:00-05:00", "2024-03-18T19:00:00-0500", "2024-03-19T00:00",
	} {
		date, err := parseDate(value, "")
		assert.NoError(t, err)
		assert.Equal(t, "2024-03-19T00:00:00Z", date.UTC().Format(time.RFC3339), value)
	}
	for _, value := range []string{"01/02/2024", "1.2.24", "01-02-2024 10:00", "45370", "2024-02-30", "31/31/2024", "soon", "March 19", "3.5"} {
		_, err := parseDate(value, "")
		assert.Error(t, err, value)
	}
	for order, month := range map[string]time.Month{"mdy": time.January, "dmy": time.February} {
		date, err := parseDate("01/02/2024", order)
		assert.NoError(t, err)
		assert.Equal(t, month, date.Month())
	}
}

func TestARecordOverridesItsHTML(t *testing.T) {
	m := newMemory()
	m.mustAdd(t, Options{BaseURL: site}, records(`{"url": "/a", "title": "Mine", "html": "<meta charset=latin1><title>Theirs</title><p>niños"}`))
	assert.Equal(t, packsearch.Page{URL: site + "/a", Title: "Mine", Content: "niños"}, m.pages[site+"/a"])
}

func TestTheRealPageWinsOverItsAliases(t *testing.T) {
	alias := func(path, canonical, text string) string {
		return `{"url": "` + path + `", "html": "<link rel=canonical href=` + canonical + `>` + text + `"}` + "\n"
	}
	const page = `{"url": "/b", "html": "real"}` + "\n"
	for _, c := range []struct {
		runs        []string
		paths, text string
	}{
		{[]string{alias("/a", "/b", "copy") + page}, "/b", "real"},
		{[]string{page + alias("/a", "/b", "copy")}, "/b", "real"},
		{[]string{page, alias("/a", "/b", "copy")}, "/b", "real"},
		{[]string{alias("/a", "/b", "copy"), page, alias("/a", "/b", "copy")}, "/b", "real"},
		{[]string{alias("/a", "/b", "old"), alias("/a", "/b", "new")}, "/b", "new"},
		{[]string{alias("/a", "/c", "copy") + alias("/c", "/b", "copy") + page}, "/b", "real"},
		{[]string{alias("/c", "/b", "c") + alias("/b", "/c", "b")}, "/b", "b"},
		{[]string{`{"url": "/a"}`, alias("/a", "/b", "copy") + page}, "/b", "real"},
	} {
		m := newMemory()
		for _, text := range c.runs {
			m.mustAdd(t, Options{BaseURL: site}, records(text))
		}
		assert.Equal(t, c.paths, m.paths(), c.runs)
		assert.Equal(t, c.text, m.pages[site+"/b"].Content, c.runs)
	}
}

func TestJemison(t *testing.T) {
	object := func(fields string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`{"scheme": "https", "host": "example.gov", ` + fields + `}`)}
	}
	m := newMemory()
	summary := m.mustAdd(t, Options{}, Folder("extract", fstest.MapFS{
		"example.gov/1.json": object(`"path": "/a", "title": "fees", "body": "pay here", "headers": "{\"h2\": [\"waivers\"]}", "last-modified": "Tue, 19 Mar 2024 00:00:00 GMT"`),
		"example.gov/2.json": object(`"path": "/f.pdf#page=10", "pdf_page_number": "10", "title": "", "content": "ten", "creation-date": "-1"`),
		"example.gov/3.json": object(`"path": "/old", "content": "older form"`),
		"example.gov/4.json": object(`"path": "/f.pdf#page=2", "pdf_page_number": "2", "title": "", "content": "two", "creation-date": "1710806400"`),
		"example.gov/5.json": object(`"path": "/fetched", "raw": "example.gov/5.raw"`),
		"example.gov/5.raw":  {},
	}))
	assert.Equal(t, "3 added, 0 changed, 0 unchanged, 0 removed, 2 skipped (1 file type, 1 not a page)", summary)
	date := time.Date(2024, 3, 19, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, map[string]packsearch.Page{
		site + "/a":   {URL: site + "/a", Title: "fees", Content: "pay here", Changed: date, Sections: []packsearch.Section{{Heading: "waivers"}}},
		site + "/old": {URL: site + "/old", Title: "old", Content: "older form"},
		site + "/f.pdf": {URL: site + "/f.pdf", Title: "f.pdf", Type: "pdf", Created: date,
			Sections: []packsearch.Section{{Anchor: "page=2", Content: "two"}, {Anchor: "page=10", Content: "ten"}}},
	}, m.pages)
}

func TestASlowStreamIsStoredAsItComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, out := io.Pipe()
		defer out.Close()
		ctx, interrupt := context.WithCancel(t.Context())
		m := newMemory()
		go func() {
			defer interrupt()
			_, _ = io.WriteString(out, `{"url": "https://example.gov/a"}`+"\n")
			time.Sleep(2 * batchWait)
			urls, _ := m.URLs(ctx, "example.gov")
			assert.Len(t, urls, 1)
		}()
		summary, err := m.add(ctx, Options{}, Stream("in", in))
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, 1, summary.Added)
	})
}

func FuzzRecords(f *testing.F) {
	f.Add(`[{"url": "https://example.gov/a", "tags": "a", "created": "1/13/24", "sections": [{"heading": "b"}], "fields": {"c": 1}}]`)
	f.Add("url,html\nhttps://example.gov/a,<p>b\n")
	f.Fuzz(func(t *testing.T, text string) {
		m := newMemory()
		if _, err := m.add(t.Context(), Options{Force: true}, records(text)); err != nil {
			require.ErrorIs(t, err, ErrFaults)
			require.NotEmpty(t, m.notices)
		}
	})
}
