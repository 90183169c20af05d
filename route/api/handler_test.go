package api

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

// full returns a value with every field set, so that none is left out of its JSON.
func full[T any]() (value T) {
	fill(reflect.ValueOf(&value).Elem())
	return value
}

func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("words")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(7)
	case reflect.Float64:
		v.SetFloat(0.5)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		fill(element)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), element)
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Date(2025, 7, 4, 0, 0, 0, 0, time.UTC)))
			return
		}
		for _, field := range v.Fields() {
			fill(field)
		}
	}
}

// A recorder is a backend with full answers, which notes what it was last asked.
type recorder struct {
	asked string
	err   error
}

func (b *recorder) Search(_ context.Context, q packsearch.Query) (packsearch.Results, error) {
	b.asked = fmt.Sprintf("%+v", q)
	answer := full[packsearch.Results]()
	answer.Results = slices.Repeat(answer.Results, cmp.Or(min(max(q.Limit, 0), 100), 10))
	return answer, b.err
}

func (b *recorder) Suggest(_ context.Context, site, prefix string) ([]string, error) {
	b.asked = site + " " + prefix
	return full[[]string](), b.err
}

func (b *recorder) Facet(_ context.Context, q packsearch.FacetQuery) (packsearch.FacetResults, error) {
	b.asked = fmt.Sprintf("%+v", q)
	return full[packsearch.FacetResults](), b.err
}

func (b *recorder) Sites(context.Context) ([]packsearch.Site, error) {
	return full[[]packsearch.Site](), b.err
}

func (b *recorder) Site(_ context.Context, name string) (packsearch.Site, error) {
	b.asked = name
	return full[packsearch.Site](), b.err
}

func request(handler http.Handler, method, target string, headers ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, target, nil)
	for pair := range slices.Chunk(headers, 2) {
		if r.Header.Set(pair[0], pair[1]); pair[0] == "Peer" {
			r.RemoteAddr = pair[1]
		}
	}
	handler.ServeHTTP(w, r)
	return w
}

// A node is any object of the OpenAPI file.
type node struct {
	Ref                            string `json:"$ref"`
	Name, In, Type                 string
	Example, Required              json.RawMessage
	Schema, Items, Get             *node
	AdditionalProperties           *node
	Parameters                     []*node
	Properties, Content, Responses map[string]*node
}

type description struct {
	Paths      map[string]*node
	Components map[string]map[string]*node
}

func (d *description) resolve(n *node) *node {
	if path := strings.Split(n.Ref, "/"); n.Ref != "" {
		return d.Components[path[2]][path[3]]
	}
	return n
}

// conform checks that a full value has all that a schema describes, and nothing else.
func (d *description) conform(t *testing.T, at string, schema *node, value any) {
	require.NotNil(t, schema, "%s is not described", at)
	schema = d.resolve(schema)
	switch value := value.(type) {
	case map[string]any:
		require.Equal(t, "object", schema.Type, at)
		if schema.AdditionalProperties == nil {
			require.Equal(t, slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(value)), at)
		}
		for key, inner := range value {
			d.conform(t, at+"."+key, cmp.Or(schema.Properties[key], schema.AdditionalProperties), inner)
		}
	case []any:
		d.conform(t, at+"[]", schema.Items, value[0])
	case float64:
		require.True(t, schema.Type == "number" || schema.Type == "integer" && value == float64(int(value)), at)
	default:
		require.IsType(t, "", value, at)
		require.Equal(t, "string", schema.Type, at)
	}
}

// target makes a request of the parameters' examples, but for one.
func (d *description) target(path string, parameters []*node, omitted *node) string {
	values := url.Values{}
	for _, p := range parameters {
		if p != omitted {
			p = d.resolve(p)
			example := strings.Trim(string(p.Example), `["]`)
			if path = strings.ReplaceAll(path, "{"+p.Name+"}", example); p.In == "query" {
				values.Set(p.Name, example)
			}
		}
	}
	return path + "?" + values.Encode()
}

func TestHandlerMatchesOpenAPI(t *testing.T) {
	backend := &recorder{}
	handler := NewHandler(backend, &Options{Ready: func() bool { return backend.err == nil }})
	var d description
	require.NoError(t, json.Unmarshal(request(handler, "GET", "/api/v1/openapi.json").Body.Bytes(), &d))
	require.Len(t, d.Paths, 9)
	for path, item := range d.Paths {
		target := d.target(path, item.Get.Parameters, nil)
		for status, err := range map[int]error{200: nil, 400: packsearch.ErrInvalid, 404: packsearch.ErrNotFound, 503: packsearch.ErrUnavailable, 500: io.EOF} {
			described := cmp.Or(item.Get.Responses[strconv.Itoa(status)], item.Get.Responses["default"])
			if backend.err = err; described == nil {
				continue
			}
			w := request(handler, "GET", target)
			require.Equal(t, status, w.Code, target)
			for contentType, content := range d.resolve(described).Content {
				var body any
				require.NoError(t, json.Unmarshal(w.Body.Bytes(), &body))
				require.Equal(t, contentType, w.Header().Get("Content-Type"))
				d.conform(t, path, content.Schema, body)
			}
		}
		backend.err = nil
		request(handler, "GET", target)
		asked := backend.asked
		for _, p := range item.Get.Parameters {
			if parameter := d.resolve(p); parameter.In == "query" {
				w := request(handler, "GET", d.target(path, item.Get.Parameters, p))
				assert.Equal(t, parameter.Required != nil, w.Code == http.StatusBadRequest, "whether %s is required", parameter.Name)
				assert.True(t, parameter.Required != nil || backend.asked != asked, "%s has no effect", parameter.Name)
			}
		}
	}
	for name := range queryValues(full[packsearch.Query]()) {
		assert.True(t, slices.ContainsFunc(d.Paths["/api/v1/search"].Get.Parameters, func(p *node) bool { return d.resolve(p).Name == name }), name)
	}
}

func TestClientCarriesEveryField(t *testing.T) {
	backend := &recorder{}
	server := httptest.NewServer(NewHandler(backend, nil))
	defer server.Close()
	client := NewClient(server.URL, server.Client())

	q := full[packsearch.Query]()
	got, err := client.Search(t.Context(), q)
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%+v", q), backend.asked)
	want, _ := backend.Search(t.Context(), q)
	assert.Equal(t, want, got)

	for _, q := range []packsearch.FacetQuery{full[packsearch.FacetQuery](), {Name: "a/b", Kind: "c/d"}, {Name: "set"}, {}} {
		_, err := client.Facet(t.Context(), q)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("%+v", q), backend.asked)
	}

	backend.err = fmt.Errorf("%w: there is no site x", packsearch.ErrNotFound)
	_, err = client.Site(t.Context(), "x")
	assert.ErrorIs(t, err, packsearch.ErrNotFound)
	assert.EqualError(t, err, backend.err.Error())
}

func TestEveryErrorIsAProblem(t *testing.T) {
	handler := NewHandler(&recorder{err: errors.New("open /secret/path")}, nil)
	for _, c := range []struct {
		method, target string
		status         int
		detail         string
	}{
		{"GET", "/api/v1/search?site=s&limit=0", 400, "limit is 0, and must be from 1 to 100"},
		{"GET", "/api/v1/facets/a/b?limit=0", 400, "limit is 0"},
		{"GET", "/api/v1/search?site=s&offset=x", 400, `offset is "x"`},
		{"GET", "/api/v1/search?site=s&filter=pdf", 400, "KIND:VALUE"},
		{"GET", "/api/v1/search?site=s&q=%zz", 400, "escape"},
		{"GET", "/api/v1/nothing", 404, "no such path"},
		{"POST", "/api/v1/search?site=s", 405, "read-only"},
		{"GET", "/api/v1/search?site=s", 500, "the server's log"},
	} {
		w := request(handler, c.method, c.target)
		var p problem
		require.NoError(t, json.Unmarshal(w.Body.Bytes(), &p), c.target)
		assert.Equal(t, []int{c.status, c.status}, []int{w.Code, p.Status}, c.target)
		assert.Contains(t, p.Detail, c.detail)
		assert.Equal(t, "application/problem+json", w.Header().Get("Content-Type"))
		assert.Equal(t, "*", w.Header().Get("Access-Control-Allow-Origin"))
	}
}

const search = "/api/v1/search?site=s&q=a"

func TestPreflight(t *testing.T) {
	w := request(NewHandler(&recorder{}, nil), "OPTIONS", search, "Origin", "https://partner.example")
	assert.Equal(t, http.StatusNoContent, w.Code)
	assert.Equal(t, "*", w.Header().Get("Access-Control-Allow-Origin"))
	assert.Contains(t, w.Header().Get("Access-Control-Allow-Methods"), "GET")
}

func TestETags(t *testing.T) {
	handler := NewHandler(&recorder{}, nil)
	tag := request(handler, "GET", search).Header().Get("ETag")
	w := request(handler, "GET", search, "If-None-Match", `"other", `+tag)
	assert.Equal(t, http.StatusNotModified, w.Code)
	assert.Empty(t, w.Body.String())
	assert.Equal(t, http.StatusOK, request(handler, "GET", search+"&limit=3", "If-None-Match", tag).Code)
}

func TestCompression(t *testing.T) {
	handler := NewHandler(&recorder{}, nil)
	plain := request(handler, "GET", search).Body.String()
	const accept, agent, goClient, local = "Accept-Encoding", "User-Agent", "Go-http-client/1.1", "127.0.0.1:1234"
	for _, headers := range [][]string{
		{accept, "br, GZIP;q=0.5"}, {accept, "gzip", "Peer", local}, {accept, "gzip", agent, goClient},
		{accept, "gzip", agent, goClient, "Peer", local, "X-Forwarded-For", "192.0.2.1"},
	} {
		w := request(handler, "GET", search, headers...)
		require.Equal(t, "gzip", w.Header().Get("Content-Encoding"), headers)
		assert.Equal(t, accept, w.Header().Get("Vary"))
		unzipped, err := gzip.NewReader(w.Body)
		require.NoError(t, err)
		body, err := io.ReadAll(unzipped)
		require.NoError(t, err)
		assert.Equal(t, plain, string(body))
	}
	for _, headers := range [][]string{{accept, "gzip;q=0"}, {accept, "br"}, {accept, "gzip", agent, goClient, "Peer", local}} {
		assert.Equal(t, plain, request(handler, "GET", search, headers...).Body.String(), headers)
	}
	assert.Empty(t, request(handler, "GET", "/api/v1/suggest?site=s", accept, "gzip").Header().Get("Content-Encoding"))
}
