package site

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
)

func TestBestBetsAsSaved(t *testing.T) {
	const header = "Title,URL,Description,StartDate,EndDate,Keywords,Match_Keywords_Only,Status\n"
	const row = `Café,https://a.gov/x,"Open, daily",2019-04-02,,"tea, hot drinks",1,0` + "\n"
	want := []bestBet{{"Café", "https://a.gov/x", "Open, daily", []string{"tea", "hot drinks"}, true, "2019-04-02", "", true}}
	for name, csv := range map[string]string{
		"plain":        header + row,
		"no header":    row,
		"instructions": header + "Sample Page Title,URL should include the protocol,Text,Optional,Optional,Optional,Enter a 1,Optional\n" + row,
		"spreadsheet":  "\ufeffBest bets\r\n\r\n" + strings.ReplaceAll(header, ",", ";") + "Café;https://a.gov/x;Open, daily;2-Apr-19;;tea, hot drinks;TRUE;Inactive\r\n",
		"reordered":    "url,status,title,keywords,description,start date,match keywords only\n" + `https://a.gov/x,0,Café,"tea, hot drinks","Open, daily",2019-04-02,1`,
		"export": "Name,Link,Text,From,To,Terms,Exact,State\n" +
			`Café,a.gov/x,"Open, daily","April 2nd 2019, 00:00:00.000",,"[""tea"",""hot drinks""]",true,inactive`,
	} {
		got, err := readBestBets(strings.NewReader(csv))
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
	for csv, message := range map[string]string{
		header + row + "A,javascript:alert(1)\n":               `line 3: URL is "javascript:alert(1)"`,
		"A,javascript:alert(1)\n" + row:                        `line 1: URL is`,
		header + ",https://a.gov/\n":                           "line 2: Title is",
		header + "A,a.gov,,31/13/2024\n":                       `line 2: StartDate is "31/13/2024"`,
		header + "A,a.gov,,4/2/2019\n":                         `"4/2/2019", and must be written as YYYY-MM-DD, since it is ambiguous`,
		header + "A,a.gov,,1/13/19,14/1/19\nB,b.gov,,4.2.19\n": "line 3: StartDate",
		header + "A,a.gov,,45123\n":                            `line 2: StartDate is "45123"`,
		header + "A,a.gov,,2024-02-01,2024-01-01\n":            "line 2: EndDate",
		header + "A,a.gov,,,,,maybe\n":                         "line 2: Match_Keywords_Only",
		"Title,URL,Finish\nA,https://a.gov/,2020-01-01\n":      `the column "Finish"`,
		"": "empty",
	} {
		_, err := readBestBets(strings.NewReader(csv))
		assert.ErrorIs(t, err, packsearch.ErrInvalid, csv)
		assert.ErrorContains(t, err, message)
	}
}

func TestADateTakesItsOrderFromTheOthers(t *testing.T) {
	for dates, want := range map[string]string{
		"4/2/2019,4/30/2019":           "2019-04-02 2019-04-30",
		"4/2/2019,30/4/2019":           "2019-02-04 2019-04-30",
		"04.02.19,30.04.19":            "2019-02-04 2019-04-30",
		"4/4/2019 0:00,4-30-2019 0:00": "2019-04-04 2019-04-30",
		"4/4/2019,2019/05/06":          "2019-04-04 2019-05-06",
	} {
		bets, err := readBestBets(strings.NewReader("A,a.gov,," + dates))
		require.NoError(t, err, dates)
		assert.Equal(t, want, bets[0].Start+" "+bets[0].End, dates)
	}
}

func TestLogos(t *testing.T) {
	options := &Options{ReadFile: func(name string) ([]byte, error) {
		if name == "missing.png" {
			return nil, fs.ErrNotExist
		}
		return []byte("<svg/>"), nil
	}}
	file, err := complete([]byte("# Ours\nlogo: mark.SVG\n"), options)
	require.NoError(t, err)
	assert.Equal(t, "# Ours\nlogo: data:image/svg+xml;base64,PHN2Zy8+\n", string(file))
	for logo, message := range map[string]string{"missing.png": "does not exist", "https://a.gov/a.png": "another origin", "a.html": "must be an SVG"} {
		_, err := complete([]byte("name: A\nlogo: "+logo), options)
		assert.ErrorContains(t, err, "line 2")
		assert.ErrorContains(t, err, message)
	}
}

// FuzzSave checks that whatever is accepted can be loaded and saved again, as "packsearch site" does.
func FuzzSave(f *testing.F) {
	f.Add("name: A\nhidden: [/drafts/*]\nbest_bets: [{title: B, url: 'https://a.gov/b'}]", "Title,URL\nC,a.gov/c\n")
	f.Add("colors: {primary: '#005ea2'}\nsynonyms: [[a, b]]\nlogo: a.svg", "A,https://a.gov/,Text,4/30/2019,,\"x, y\",1,0")
	f.Fuzz(func(t *testing.T, file, csv string) {
		options := &Options{ReadFile: func(string) ([]byte, error) { return []byte("<svg/>"), nil }}
		if csv != "" {
			options.BestBets = strings.NewReader(csv)
		}
		bucket := memblob.OpenBucket(nil)
		if err := Save(t.Context(), bucket, "a.gov", []byte(file), options); err != nil {
			require.ErrorIs(t, err, packsearch.ErrInvalid)
			return
		}
		stored, err := Load(t.Context(), bucket, "a.gov")
		require.NoError(t, err)
		require.NoError(t, Save(t.Context(), bucket, "a.gov", stored, nil))
	})
}
