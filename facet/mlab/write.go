package mlab

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

type failure struct {
	Message string            `json:"message"`
	Errors  map[string]string `json:"errors"`
}

var (
	// counts are allowed in both meta and data. Only the first is filled.
	counts = []string{"test_count", "last_year_test_count", "last_six_months_test_count", "last_three_months_test_count"}
	fields = map[string][]string{
		locations: {
			"id", "location_key", "type", "client_continent", "client_continent_code",
			"client_country", "client_country_code", "client_region", "client_region_code", "client_city",
		},
		clients: {"id", "client_asn_number", "client_asn_name"},
		servers: {"id", "server_asn_number", "server_asn_name"},
	}
)

// field returns one of a value's meta fields. A name is never empty, since M-Lab's page needs one.
func field(value packsearch.FacetValue, name string) string {
	switch name {
	case "id", "location_key", "client_asn_number", "server_asn_number":
		return value.ID
	case "client_asn_name", "server_asn_name":
		return value.Label
	case "type":
		return cmp.Or(value.Attributes[name], "city")
	case "client_" + cmp.Or(value.Attributes["type"], "city"):
		return cmp.Or(value.Attributes[name], value.Attributes[name+"_code"], value.Label)
	}
	return cmp.Or(value.Attributes[name], value.Attributes[name+"_code"])
}

// writeResults joins the JSON itself, since a map for each of thousands of values takes most of a request's time.
func writeResults(w http.ResponseWriter, r *http.Request, kind string, values []packsearch.FacetValue, isFiltered bool) {
	var body bytes.Buffer
	body.WriteString(`{"results":[`)
	for i, value := range values {
		if i > 0 {
			body.WriteByte(',')
		}
		count, data := `"`+counts[0]+`":`+strconv.FormatInt(value.Count, 10), ""
		body.WriteString(`{"meta":{` + count)
		for _, name := range fields[kind] {
			if text := field(value, name); text != "" {
				quoted, _ := json.Marshal(text) // A string always encodes.
				body.WriteString(`,"` + name + `":`)
				body.Write(quoted)
			}
		}
		if isFiltered {
			data = count
		}
		body.WriteString(`},"data":{` + data + `}}`)
	}
	body.WriteString("]}\n")
	web.Send(w, r, http.StatusOK, "application/json", body.Bytes())
}

func writeFailure(w http.ResponseWriter, r *http.Request, status int, body failure) {
	encoded, _ := json.Marshal(body) // It always encodes.
	web.Send(w, r, status, "application/json", append(encoded, '\n'))
}

// writeCSV fills both test_count columns, so that a reader gets the count whichever it keeps.
func writeCSV(w http.ResponseWriter, r *http.Request, kind string, values []packsearch.FacetValue) {
	rows := [][]string{slices.Concat(fields[kind], counts, counts)}
	for _, value := range values {
		var row []string
		for _, name := range fields[kind] {
			row = append(row, asText(field(value, name)))
		}
		filled := make([]string, len(counts))
		filled[0] = strconv.FormatInt(value.Count, 10)
		rows = append(rows, slices.Concat(row, filled, filled))
	}
	var body bytes.Buffer
	out := csv.NewWriter(&body)
	out.UseCRLF = true
	_ = out.WriteAll(rows) // A buffer does not fail.
	web.Send(w, r, http.StatusOK, "text/csv; charset=utf-8", body.Bytes())
}

// asText keeps a spreadsheet from running a name as a formula.
func asText(cell string) string {
	if strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}

// accepted returns the format that an Accept header prefers.
func accepted(header string) string {
	format, best := "json", 0.0
	for entry := range strings.SplitSeq(header, ",") {
		media, params, _ := mime.ParseMediaType(entry)
		quality, _ := strconv.ParseFloat(cmp.Or(params["q"], "1"), 64)
		if (media == "text/csv" || media == "application/json") && quality > best {
			_, format, _ = strings.Cut(media, "/")
			best = quality
		}
	}
	return format
}

// attachment names a download after its path and parameters.
func attachment(name string, params url.Values, format string) string {
	for _, param := range slices.Sorted(maps.Keys(params)) {
		if value := params.Get(param); param != "download" && param != "format" && value != "" {
			name += "_" + value
		}
	}
	const maxRunes = 150
	safe := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == ',' {
			return r
		}
		return '_'
	}, name))
	return mime.FormatMediaType("attachment", map[string]string{"filename": string(safe[:min(len(safe), maxRunes)]) + "." + format})
}
