package mlab_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/facet/mlab"
)

const (
	header = "client.Geo.ContinentCode,client.Geo.CountryCode,client.Geo.CountryName,client.Geo.Subdivision1ISOCode,client.Geo.Subdivision1Name," +
		"client.Geo.City,client.Network.ASNumber,client.Network.ASName,server.Network.ASNumber,server.Network.ASName,test_count\n"
	tests = header + `NA,US,United States,WA,Washington,Seattle,7922,Comcast,3356,Level 3,20
NA,US,United States,NY,New York,New York,701,Verizon,3356,Level 3,40
NA,US,United States,OR,Oregon,Portland,702,Verizon,174,Cogent,7
NA,US,United States,ME,Maine,Portland,7922,Comcast,174,Cogent,8
NA,US,United States,,,,64500,,0,,2
NA,CA,Canada,QC,Quebec,Montréal,812,=Rogers,174,Cogent,5
NA,CA,Canada,NL,Newfoundland and Labrador,St. John's,812,=Rogers,174,Cogent,1
AF,NA,Namibia,,,Khomas,,,174,Cogent,3
AF,NA,Namibia,KH,Khomas,Omas,,,174,Cogent,4
`
)

type site struct {
	*testing.T
	mux *http.ServeMux
}

func serveTable(t *testing.T, table string) site {
	b, err := mlab.Read(t.Context(), strings.NewReader(table), "")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "mlab.sqlite")
	require.NoError(t, b.WriteFile(t.Context(), path))
	set, err := facet.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, set.Close()) })
	s := site{t, http.NewServeMux()}
	mlab.Mount(s.mux, set, nil)
	return s
}

func (s site) request(method, url, accept string) *httptest.ResponseRecorder {
	response, request := httptest.NewRecorder(), httptest.NewRequest(method, url, nil)
	request.Header.Set("Accept", accept)
	s.mux.ServeHTTP(response, request)
	return response
}

func (s site) get(url string) *httptest.ResponseRecorder {
	return s.request(http.MethodGet, url, "*/*")
}

func (s site) ids(url string) (ids []string) {
	response := s.get(url)
	require.Equal(s, http.StatusOK, response.Code, url)
	var body struct {
		Results []struct {
			Meta struct {
				ID    string
				Count int `json:"test_count"`
			}
		}
	}
	require.NoError(s, json.Unmarshal(response.Body.Bytes(), &body))
	require.NotNil(s, body.Results)
	for _, r := range body.Results {
		ids = append(ids, fmt.Sprint(r.Meta.ID, "=", r.Meta.Count))
	}
	return ids
}

func TestAnswers(t *testing.T) {
	s := serveTable(t, tests)
	for url, want := range map[string]string{
		"/locations/search?q=newyork":                                       "nausny=40 nausnynewyork=40",
		"/locations/search?q=montral":                                       "nacaqcmontréal=5",
		"/locations/search?q=montreal":                                      "nacaqcmontréal=5",
		"/locations/search?q=stjohns":                                       "nacanlst.john's=1",
		"/locations/search?q=portlandor":                                    "nausorportland=7",
		"/locations/search?q=omas":                                          "afnakhomas~=4 afnakh=4 afnakhomas=3",
		"/locations/search?q=nor&filtertype=servers&filtervalue=AS3356":     "na=60",
		"/clients/search?q=AS7922":                                          "AS7922=28",
		"/clients/search?q=701":                                             "AS701=40",
		"/clients/search?q=ver&filtertype=locations&filtervalue=naus":       "AS701=40 AS702=7",
		"/clients/search?q=com&filtertype=locations&filtervalue=":           "AS7922=28",
		"/clients/search?q=com&filtertype=clients&filtervalue=AS701":        "",
		"/servers/search?q=":                                                "AS3356=60 AS174=28",
		"/servers/top?filtertype=locations&filtervalue=naus,nauswaseattle":  "AS3356=60 AS174=15",
		"/servers/top?filtertype=clients&filtervalue=AS7922,AS7922&limit=1": "AS3356=20",
		"/servers/top?filtertype=clients&filtervalue=AS7922&limit=0":        "",
		"/servers/top?filtertype=clients&filtervalue=":                      "",
		"/servers/top?filtertype=clients&filtervalue=AS1":                   "",
		"/locations/top?filtertype=clients&filtervalue=AS64500&format=json": "na=2 naus=2",
	} {
		assert.Equal(t, want, strings.Join(s.ids(url), " "), url)
	}
}

func TestForms(t *testing.T) {
	s := serveTable(t, tests)
	assert.JSONEq(t, `{"results": [{"data": {}, "meta": {
		"id": "nauswaseattle", "location_key": "nauswaseattle", "type": "city", "test_count": 20, "client_city": "Seattle",
		"client_region": "Washington", "client_region_code": "WA", "client_country": "United States", "client_country_code": "US",
		"client_continent": "North America", "client_continent_code": "NA"}}]}`, s.get("/locations/search?q=seattle").Body.String())
	assert.Contains(t, s.get("/clients/search?q=64500").Body.String(), `"client_asn_name":"AS64500"`)

	const counts = "test_count,last_year_test_count,last_six_months_test_count,last_three_months_test_count"
	const csv = "id,client_asn_number,client_asn_name," + counts + "," + counts + "\r\nAS812,AS812,'=Rogers,6,,,,6,,,\r\n"
	assert.Equal(t, csv, s.request(http.MethodGet, "/clients/search?q=rog", "application/json;q=0.5, text/csv").Body.String())
	download := s.get("/clients/search?q=%22rog%0A&format=csv&download")
	assert.Equal(t, csv, download.Body.String())
	assert.Equal(t, "attachment; filename=clients_search__rog_.csv", download.Header().Get("Content-Disposition"))

	preflight := s.request(http.MethodOptions, "/clients/top", "")
	assert.Equal(t, http.StatusOK, preflight.Code)
	assert.Equal(t, "*", preflight.Header().Get("Access-Control-Allow-Origin"))
}

func TestBadRequests(t *testing.T) {
	s := serveTable(t, tests)
	for url, message := range map[string]string{
		"/clients/search":                                        `"errors":{"q":`,
		"/clients/search?q=&filtertype=planets":                  `"errors":{"filtertype":`,
		"/clients/search?q=&format=xml":                          `"errors":{"format":`,
		"/clients/top?filtertype=servers":                        `"errors":{"filtervalue":`,
		"/clients/top?filtertype=servers&filtervalue=a&limit=-1": `"errors":{"limit":`,
		"/clients/search?q=" + strings.Repeat("a", 5000):         "the limit is 4096",
	} {
		assert.Equal(t, http.StatusBadRequest, s.get(url).Code, url)
		assert.Contains(t, s.get(url).Body.String(), message)
	}
}

func TestLongAnswersFromSingleTests(t *testing.T) {
	var table strings.Builder
	for i := range 1250 {
		fmt.Fprintf(&table, `{"client":{"Geo":{"ContinentCode":"EU","CountryCode":"FR"},"Network":{"ASNumber":"%d","ASName":"Net"}},`+
			`"server":{"Network":{"ASNumber":174}}}`+"\n", min(i+1, 1200))
	}
	s := serveTable(t, table.String())
	assert.Len(t, s.ids("/clients/search?q=net"), 1200)
	assert.Len(t, s.ids("/clients/search?q="), 1000)
	assert.Len(t, s.ids("/clients/top?filtertype=locations&filtervalue=eu"), 20)
	top := s.ids("/clients/top?filtertype=locations&filtervalue=eufr&limit=150")
	assert.Len(t, top, 150)
	assert.Equal(t, "AS1200=51", top[0])
}

func TestBadExports(t *testing.T) {
	const row = "EU,FR,,,,,1,,2,,"
	for table, message := range map[string]string{
		"city,asn\nRome,1\n":                `no column "client.Geo.ContinentCode": the columns are "city", "asn"`,
		header + row + "3\n" + row + "\n":   `line 3: invalid input: test_count is ""`,
		header + row + "\n" + row + "3\n":   "line 3: invalid input: this row has a test_count, and the first row has none",
		header + "EU,FR,,,,,Orange,,2,,3\n": `client.Network.ASNumber is "Orange"`,
	} {
		_, err := mlab.Read(t.Context(), strings.NewReader(table), "")
		assert.ErrorContains(t, err, message)
	}
}
