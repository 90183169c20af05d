package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
)

// The peers that run as servers get an index of this name, which is deleted at the end.
const peerIndex = "packsearch-bench"

// openSearch has one shard, merged to one segment, with offsets indexed for the highlighter.
func (b *bench) openSearch(ctx context.Context, pages []packsearch.Page) (*peer, error) {
	index, start := b.OpenSearch+"/"+peerIndex, time.Now()
	p := &peer{Name: "OpenSearch", WarmUp: 6 * b.Duration}
	p.Close = func() error { return call(ctx, http.MethodDelete, index+"?ignore_unavailable=true", nil, io.Discard) }
	err := errors.Join(p.Close(), call(ctx, http.MethodPut, index, []byte(`{
		"settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1, "translog.durability": "async"},
		"mappings": {"properties": {
			"url": {"type": "keyword", "index": false, "doc_values": false, "store": true},
			"title": {"type": "text", "analyzer": "english", "store": true},
			"content": {"type": "text", "analyzer": "english", "index_options": "offsets"}}}}`), io.Discard))
	for batch := range slices.Chunk(pages, 2000) {
		var body []byte
		for _, page := range batch {
			body = fmt.Appendf(body, "{\"index\":{}}\n{\"url\":%s,\"title\":%s,\"content\":%s}\n", quote(page.URL), quote(page.Title), quote(page.Content))
		}
		err = errors.Join(err, call(ctx, http.MethodPost, index+"/_bulk", body, io.Discard))
	}
	err = errors.Join(err, call(ctx, http.MethodPost, index+"/_refresh", nil, io.Discard))
	p.Build = time.Since(start)
	for _, step := range [...]string{"/_forcemerge?max_num_segments=1", "/_refresh", "/_flush"} {
		err = errors.Join(err, call(ctx, http.MethodPost, index+step, nil, io.Discard))
	}
	stats, failure := callFor[[]struct {
		Pages int   `json:"docs.count,string"`
		Size  int64 `json:"store.size,string"`
	}](ctx, http.MethodGet, b.OpenSearch+"/_cat/indices/"+peerIndex+"?format=json&bytes=b", nil)
	if err = errors.Join(err, failure); err != nil {
		return nil, err
	}
	if p.Size = stats[0].Size; stats[0].Pages != len(pages) {
		return nil, fmt.Errorf("OpenSearch has %d of %d pages", stats[0].Pages, len(pages))
	}
	search := func(extra string) ask {
		return func(ctx context.Context, q string) error {
			body := fmt.Appendf(nil, `{"size":10,"track_total_hits":true,"_source":false,"stored_fields":["url","title"],"query":%s%s}`, openSearchQuery(q), extra)
			return call(ctx, http.MethodPost, index+"/_search?request_cache=false", body, io.Discard)
		}
	}
	p.Bare, p.Ask = search(""), search(`,"highlight":{"fields":{"content":{"number_of_fragments":1,"fragment_size":200}}}`)
	return p, nil
}

func openSearchQuery(q string) string {
	if prefix, ok := strings.CutSuffix(q, "*"); ok {
		return fmt.Sprintf(`{"prefix":{"content":%s}}`, quote(prefix))
	}
	how := `"type":"cross_fields","operator":"and"`
	if isPhrase(q) {
		how = `"type":"phrase"`
	} else if isQuestion(q) {
		how = `"type":"cross_fields"`
	}
	return fmt.Sprintf(`{"multi_match":{"query":%s,"fields":["title^3","content"],%s}}`, quote(q), how)
}

// meilisearch has its defaults, under which the total is an estimate that stops at 1,000.
func (b *bench) meilisearch(ctx context.Context, pages []packsearch.Page) (*peer, error) {
	index, start := b.Meilisearch+"/indexes/"+peerIndex, time.Now()
	p := &peer{Name: "Meilisearch", WarmUp: 3 * time.Second}
	p.Close = func() error { return call(ctx, http.MethodDelete, index, nil, io.Discard) }
	err := call(ctx, http.MethodPatch, index+"/settings", []byte(`{"searchableAttributes":["title","content"]}`), io.Discard)
	id := 0
	for batch := range slices.Chunk(pages, 2000) {
		body := []byte{'['}
		for _, page := range batch {
			id++
			body = fmt.Appendf(body, `{"id":%d,"url":%s,"title":%s,"content":%s},`, id, quote(page.URL), quote(page.Title), quote(page.Content))
		}
		body[len(body)-1] = ']'
		err = errors.Join(err, call(ctx, http.MethodPost, index+"/documents?primaryKey=id", body, io.Discard))
	}
	for waiting := 1; err == nil && waiting > 0; time.Sleep(200 * time.Millisecond) {
		var tasks struct{ Total int }
		tasks, err = callFor[struct{ Total int }](ctx, http.MethodGet, b.Meilisearch+"/tasks?statuses=enqueued,processing", nil)
		waiting = tasks.Total
	}
	p.Build = time.Since(start)
	stats, failure := callFor[struct {
		DatabaseSize int64
		Indexes      map[string]struct{ NumberOfDocuments int }
	}](ctx, http.MethodGet, b.Meilisearch+"/stats", nil)
	if err = errors.Join(err, failure); err != nil {
		return nil, err
	}
	if p.Size = stats.DatabaseSize; stats.Indexes[peerIndex].NumberOfDocuments != len(pages) {
		return nil, fmt.Errorf("the Meilisearch index has %d of %d pages", stats.Indexes[peerIndex].NumberOfDocuments, len(pages))
	}
	search := func(extra string) ask {
		return func(ctx context.Context, q string) error {
			strategy := "all"
			if isQuestion(q) {
				strategy = "last"
			}
			body := fmt.Appendf(nil, `{"q":%s,"limit":10,"matchingStrategy":%q,"attributesToRetrieve":["url","title"]%s}`, quote(q), strategy, extra)
			return call(ctx, http.MethodPost, index+"/search", body, io.Discard)
		}
	}
	p.Bare, p.Ask = search(""), search(`,"attributesToCrop":["content:32"],"attributesToHighlight":["content"]`)
	return p, nil
}
