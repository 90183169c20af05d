package mlab

import (
	"cmp"
	"context"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/table"
)

// The kinds of an M-Lab set.
const (
	locations = "locations"
	clients   = "clients"
	servers   = "servers"
)

// The places of BigQuery's columns among those read.
const (
	continentCode = iota
	countryCode
	countryName
	regionCode
	regionName
	city
	clientNumber
	clientName
	serverNumber
	serverName
	weight
)

var columns = [...]string{
	continentCode: "client.Geo.ContinentCode",
	countryCode:   "client.Geo.CountryCode",
	countryName:   "client.Geo.CountryName",
	regionCode:    "client.Geo.Subdivision1ISOCode",
	regionName:    "client.Geo.Subdivision1Name",
	city:          "client.Geo.City",
	clientNumber:  "client.Network.ASNumber",
	clientName:    "client.Network.ASName",
	serverNumber:  "server.Network.ASNumber",
	serverName:    "server.Network.ASName",
	weight:        "test_count",
}

// BigQuery has no column for these names.
var continents = map[string]string{
	"AF": "Africa", "AN": "Antarctica", "AS": "Asia", "EU": "Europe", "NA": "North America", "OC": "Oceania", "SA": "South America",
}

// Read builds a set from an export of M-Lab's BigQuery views, as CSV, TSV or JSON Lines.
// It reads client.Geo, client.Network and server.Network, with dots or underscores in their names.
//
// Each row counts as many tests as its weight column says. If that is "", the
// column is test_count, and a table without one has a row for each test.
func Read(ctx context.Context, r io.Reader, weightColumn string) (*facet.Builder, error) {
	b, err := facet.NewBuilder(locations, clients, servers)
	if err != nil {
		return nil, err
	}
	names := columns
	names[weight] = cmp.Or(weightColumn, columns[weight])
	required := []string{names[continentCode], names[countryCode], names[clientNumber], names[serverNumber]}
	if weightColumn != "" {
		required = append(required, weightColumn)
	}
	l := &loader{Builder: b, weightColumn: names[weight], places: map[[city + 1]string]string{}, owners: map[string][2]string{}}
	err = table.Select(r, names[:], required, func(cells []string) error {
		l.isGrouped = l.isGrouped || weightColumn != "" || cells[weight] != ""
		return cmp.Or(l.load(cells), ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

type loader struct {
	*facet.Builder
	weightColumn        string
	isGrouped, isSingle bool                        // rows were seen with a weight, and without
	places              map[[city + 1]string]string // ids, by the cells that were described
	owners              map[string][2]string        // the parent and level of each id
}

func (l *loader) load(cells []string) (err error) {
	tests := int64(1)
	if l.isSingle = l.isSingle || !l.isGrouped; l.isGrouped {
		if tests, err = table.Count(l.weightColumn, cells[weight]); err != nil {
			return err
		}
		if l.isSingle {
			return invalid.Errorf("this row has a %s, and the first row has none", l.weightColumn)
		}
	}
	place, placeErr := l.place([city + 1]string(cells))
	client, clientErr := l.network(clients, columns[clientNumber], cells[clientNumber], cells[clientName])
	server, serverErr := l.network(servers, columns[serverNumber], cells[serverNumber], cells[serverName])
	if err := cmp.Or(placeErr, clientErr, serverErr); err != nil {
		return err
	}
	return l.Add(tests, place, client, server)
}

// network describes an ISP and returns its id. Number zero means that none is known.
func (l *loader) network(kind, column, number, name string) (string, error) {
	id := number
	if number != "" && !strings.HasPrefix(number, "AS") {
		n, err := table.Count(column, number)
		if err != nil {
			return "", err
		}
		id = "AS" + strconv.FormatInt(n, 10)
	}
	if id == "" || id == "AS0" {
		return "", nil
	}
	return id, l.Describe(kind, facet.Entity{ID: id, Label: name, Aliases: []string{strings.Trim(id, "ASx"), asTyped(name)}})
}

// place describes a row's continent, country, region and city, and returns the id of the last that it has.
func (l *loader) place(cells [city + 1]string) (string, error) {
	if id, ok := l.places[cells]; ok {
		return id, nil
	}
	for i, cell := range cells {
		cells[i] = strings.Clone(cell)
	}
	var e facet.Entity
	attributes, codes := map[string]string{}, ""
	for _, level := range [...]struct{ name, code, label string }{
		{"continent", cells[continentCode], continents[strings.ToUpper(cells[continentCode])]},
		{"country", cells[countryCode], cells[countryName]},
		{"region", cells[regionCode], cells[regionName]},
		{"city", cells[city], cells[city]},
	} {
		if level.code == "" {
			continue
		}
		attributes["type"], attributes["client_"+level.name] = level.name, level.label
		if level.name != "city" {
			attributes["client_"+level.name+"_code"] = level.code
		}
		e = facet.Entity{ID: l.locationID(e.ID, level.name, level.code), Label: level.label, Parent: e.ID, Attributes: attributes}
		if level.label != "" {
			e.Aliases = []string{level.label + codes, asTyped(level.label)}
		}
		if err := l.Describe(locations, e); err != nil {
			return "", err
		}
		codes = level.code + codes
	}
	l.places[cells] = e.ID
	return e.ID, nil
}

// locationID runs a location's code on from its parent's id. Two places can
// come out alike, as Ely in region CA and Caely in no region do. The later one then gets a suffix.
func (l *loader) locationID(parent, level, code string) string {
	id := parent + strings.ToLower(strings.ReplaceAll(code, " ", ""))
	for owner := [2]string{parent, level}; ; id += "~" {
		if known, ok := l.owners[id]; !ok || known == owner {
			l.owners[id] = owner
			return id
		}
	}
}

// asTyped is a name as M-Lab's page sends it, which is without its accented letters.
// The page sends nothing shorter than three letters.
func asTyped(name string) string {
	name = strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return r
	}, name)
	if len(name) < 3 {
		return ""
	}
	return name
}
