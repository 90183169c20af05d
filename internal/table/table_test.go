package table

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/packsearch/packsearch"
)

func readAll(file string) (rows [][]string, err error) {
	r, err := NewReader(strings.NewReader(file), "city_name", "tests")
	for err == nil {
		var cells []string
		if cells, err = r.Next(); err == nil {
			rows = append(rows, []string{cells[r.Column("town", "city_name")], cells[r.Column("tests")]})
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return slices.Clip(rows), err
}

func TestTablesAsSaved(t *testing.T) {
	const clean = "city_name,tests\n\"Québec, QC\",3\nRome,\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, file := range map[string]string{
		"clean":          clean,
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":         utf16,
		"semicolons":     "sep=;\ncity_name;tests\nQuébec, QC;3\nRome;",
		"tabs":           "n\tcity_name\ttests\n\tQuébec, QC\t3\n5\" disk\tRome\t\n",
		"bars":           "city_name|tests\nQuébec, QC|3\nRome|\n",
		"spaces":         " City Name , TESTS \n \"Québec, QC\", 3 \nRome ,\n",
		"title":          "Tests\nBy \"city\", 2026, all, of them\n,\n\n" + clean,
		"blank rows":     "city_name,tests,,\n\n,,,\n\"Québec, QC\",3,,\n  \nRome,,,\n,\n",
		"joined files":   "city_name,tests\n\"Québec, QC\",3\n\ufeffcity_name,tests\nRome,\n",
		"short last row": "n,city_name,tests\n1,\"Québec, QC\",3\n2,Rome\n",
	} {
		rows, err := readAll(file)
		require.NoError(t, err, name)
		require.Equal(t, [][]string{{"Québec, QC", "3"}, {"Rome", ""}}, rows, name)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for file, message := range map[string]string{
		"\n\n":                                    "the file is empty",
		"PK\x03\x04\x00\x00":                      "not UTF-8 text",
		"Report\ntown;tests\nRome;3\n":            `no column "city_name": the columns are "town", "tests"`,
		"tests,city_name,tests\n":                 `columns 1 and 3 are both named "tests"`,
		"Report\n\ncity_name,tests\nA, B,3\n":     "line 4 has 3 cells, and the header has 2",
		"city_name,tests\nA,3\nSource: us\n":      "line 3 has 1 cells",
		"city_name,tests\nQu\xe9bec,3\n":          "line 2 is not UTF-8",
		"city_name,tests\rQu\x8ebec,3\r":          "line 2 is not UTF-8",
		"city_name,tests\nA,1\n\"B,3\nC,4\n":      "line 3 has a stray or unclosed quote",
		"city_name\ttests\n\"A\" B\t1\nRome\t3\n": "line 2 has a stray or unclosed quote",
	} {
		_, err := readAll(file)
		require.ErrorIs(t, err, packsearch.ErrInvalid, file)
		require.ErrorContains(t, err, message)
	}
}

func TestCount(t *testing.T) {
	for cell, want := range map[string]int64{
		"0": 0, "1200": 1200, "+1200": 1200, "010": 10, "1,200": 1200, "1,200.00": 1200, "1 200": 1200, "1\u00a0200,0": 1200, "1'200": 1200,
		"1.200,00": 1200, "1.200.000": 1200000, "1200.0": 1200, "1200,00": 1200, "1.2e3": 1200, "1.2E+03": 1200, "010.0": 10, "1200.000": 1200,
	} {
		n, err := Count("tests", cell)
		require.NoError(t, err, cell)
		require.Equal(t, want, n, cell)
	}
	for _, cell := range []string{"", "-1", "1.5", "1,5", "1.200", "1.000", "12,34,5", "0x10", "4/2", "NaN", "1e99", "9223372036854775808", "$5"} {
		_, err := Count("tests", cell)
		require.ErrorIs(t, err, packsearch.ErrInvalid, cell)
	}
}

func TestOnlyARowOfTotalsIsSkipped(t *testing.T) {
	for file, want := range map[string]string{
		"name,sales\nShell,10\nBP,20\nTotal,30":                      "Shell BP",
		"sales,name\n10,Shell\n20,BP\n30,Total":                      "Shell BP",
		"name,sales,mean\nShell,10,2\nBP,20,4\nGrand Total,30,3":     "Shell BP",
		"name,sales\nShell,10\nBP,20\nTotal,5":                       "Shell BP Total",
		"id,name,sales\n1,Shell,10\n2,BP,20\n3,Total,5":              "Shell BP Total",
		"id,name,staff\n1,Shell,10\n2,BP,20\n3,Total,5":              "Shell BP Total",
		"name,rank,sales\nShell,1,10\nBP,2,20\nTotal,3,5\nTotal,,35": "Shell BP Total",
	} {
		var names []string
		require.NoError(t, Select(strings.NewReader(file), []string{"name", "sales"}, []string{"name"}, func(cells []string) error {
			names = append(names, cells[0])
			return nil
		}))
		require.Equal(t, want, strings.Join(names, " "), file)
	}
}
