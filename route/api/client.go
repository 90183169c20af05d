package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

// A Client is a [Backend] on another machine.
type Client struct {
	base string
	http *http.Client
}

// NewClient returns a client of the API at a URL such as "http://127.0.0.1:8080".
// If client is nil, it makes one that waits ten seconds.
func NewClient(baseURL string, client *http.Client) *Client {
	if client == nil {
		client = &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{
			MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, DisableCompression: true,
		}}
	}
	return &Client{strings.TrimSuffix(baseURL, "/") + "/api/v1/", client}
}

// Search implements [packsearch.Searcher].
func (c *Client) Search(ctx context.Context, q packsearch.Query) (packsearch.Results, error) {
	return get[packsearch.Results](ctx, c, "search", queryValues(q))
}

// Suggest implements [packsearch.Searcher].
func (c *Client) Suggest(ctx context.Context, site, prefix string) ([]string, error) {
	answer, err := get[suggestions](ctx, c, "suggest", url.Values{"site": {site}, "q": {prefix}})
	return answer.Suggestions, err
}

// Facet implements [packsearch.Faceter].
func (c *Client) Facet(ctx context.Context, q packsearch.FacetQuery) (packsearch.FacetResults, error) {
	path := strings.TrimRight("facets/"+url.PathEscape(q.Name)+"/"+url.PathEscape(q.Kind), "/")
	values := pageValues(q.Text, q.Limit, q.Offset, q.Filter)
	if q.First != 0 {
		values.Set("first", strconv.Itoa(q.First))
	}
	return get[packsearch.FacetResults](ctx, c, path, values)
}

// Sites implements [packsearch.Directory].
func (c *Client) Sites(ctx context.Context) ([]packsearch.Site, error) {
	answer, err := get[siteList](ctx, c, "sites", nil)
	return answer.Sites, err
}

// Site implements [packsearch.Directory].
func (c *Client) Site(ctx context.Context, name string) (packsearch.Site, error) {
	return get[packsearch.Site](ctx, c, "sites/"+url.PathEscape(name), nil)
}

func get[T any](ctx context.Context, c *Client, path string, values url.Values) (answer T, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path+"?"+values.Encode(), nil)
	if err != nil {
		return answer, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		// The cause alone, since the URL has the visitor's query.
		return answer, fmt.Errorf("%w: %w", packsearch.ErrUnavailable, errors.Unwrap(err))
	}
	// Room for all of it at once, and for the read that finds its end.
	buffer := bytes.NewBuffer(make([]byte, 0, min(response.ContentLength, 1<<20)+bytes.MinRead))
	_, err = buffer.ReadFrom(response.Body)
	body := buffer.Bytes()
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return answer, fmt.Errorf("%w: %w", packsearch.ErrUnavailable, err)
	}
	if response.StatusCode == http.StatusOK {
		err = json.Unmarshal(body, &answer)
		return answer, err
	}
	var p problem
	kind := web.Statuses[response.StatusCode]
	if json.Unmarshal(body, &p) != nil || kind == nil {
		return answer, fmt.Errorf("%w: the API answered %s", packsearch.ErrUnavailable, response.Status)
	}
	return answer, fmt.Errorf("%w%s", kind, strings.TrimPrefix(p.Detail, kind.Error()))
}
