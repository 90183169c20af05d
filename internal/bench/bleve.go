package main

import (
	"context"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/search/query"

	"github.com/packsearch/packsearch"
)

// bleve is the baseline: the offline builder, BM25, and highlighting from term vectors.
func (b *bench) bleve(pages []packsearch.Page) (*peer, error) {
	type document struct {
		Title  string `json:"title"`
		Text   string `json:"text"`
		Host   string `json:"host"`
		Folder string `json:"folder"`
	}
	searched, stored := bleve.NewTextFieldMapping(), bleve.NewTextFieldMapping()
	searched.Analyzer, searched.IncludeInAll, searched.DocValues = en.AnalyzerName, false, false
	stored.Index, stored.IncludeInAll, stored.DocValues, stored.IncludeTermVectors = false, false, false, false
	label := bleve.NewKeywordFieldMapping()
	label.Store, label.IncludeInAll, label.IncludeTermVectors = false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.DefaultMapping.AddFieldMappingsAt("host", label)
	mapping.DefaultMapping.AddFieldMappingsAt("folder", label)
	mapping.ScoringModel, mapping.DefaultField, mapping.DefaultAnalyzer = "bm25", "text", en.AnalyzerName
	mapping.DefaultMapping.AddFieldMappingsAt("title", stored)
	mapping.DefaultMapping.AddFieldMappingsAt("text", searched)

	dir, start := filepath.Join(b.scratch, "bleve"), time.Now()
	builder, err := bleve.NewBuilder(dir, mapping, map[string]any{"buildPathPrefix": b.scratch})
	for i := 0; err == nil && i < len(pages); i++ {
		place := strings.Split(pages[i].URL+"/", "/")
		err = builder.Index(pages[i].URL, document{pages[i].Title, pages[i].Title + "\n" + pages[i].Content, place[2], place[3]})
	}
	if err != nil {
		return nil, err
	}
	if err := builder.Close(); err != nil {
		return nil, err
	}
	p := &peer{Name: "bleve", Build: time.Since(start)}
	if p.Size, err = diskSize(dir); err != nil {
		return nil, err
	}
	index, err := bleve.OpenUsing(dir, map[string]any{"read_only": true})
	if err != nil {
		return nil, err
	}
	return p.serveOver(func(ctx context.Context, params url.Values) (answer peerAnswer, err error) {
		found, err := index.SearchInContext(ctx, bleveRequest(params, 0))
		if err == nil && found.Total == 0 && params.Has("forgive") {
			found, err = index.SearchInContext(ctx, bleveRequest(params, 1))
		}
		if err != nil {
			return answer, err
		}
		answer.Total, answer.Counts = int(found.Total), found.Facets
		for _, hit := range found.Hits {
			title, _ := hit.Fields["title"].(string)
			answer.Hits = append(answer.Hits, peerHit{hit.ID, title, strings.Join(hit.Fragments["text"], "")})
		}
		return answer, nil
	}, index.Close), nil
}

// bleveRequest reads q, and perhaps host, offset, count (the folders) and typing (titles for an unfinished query).
func bleveRequest(params url.Values, edits int) *bleve.SearchRequest {
	q := params.Get("q")
	if params.Has("typing") {
		q += "*"
	}
	request := bleve.NewSearchRequest(bleveQuery(q, edits))
	request.From, _ = strconv.Atoi(params.Get("offset"))
	if request.Fields = []string{"title"}; !params.Has("typing") {
		request.Highlight = bleve.NewHighlight()
		request.Highlight.AddField("text")
	}
	if params.Has("host") {
		host := bleve.NewTermQuery(params.Get("host"))
		host.SetField("host")
		request.Query = bleve.NewConjunctionQuery(host, request.Query)
	}
	if params.Has("count") {
		request.AddFacet("folder", bleve.NewFacetRequest("folder", 100))
	}
	return request
}

func bleveQuery(q string, edits int) query.Query {
	if isPhrase(q) {
		return bleve.NewMatchPhraseQuery(strings.Trim(q, `"`))
	}
	if unfinished, ok := strings.CutSuffix(q, "*"); ok {
		space := strings.LastIndexByte(strings.TrimSpace(unfinished), ' ')
		prefix := bleve.NewPrefixQuery(strings.TrimSpace(unfinished[space+1:]))
		if space < 0 {
			return prefix
		}
		return bleve.NewConjunctionQuery(bleveQuery(unfinished[:space]+" ", edits), prefix)
	}
	match := bleve.NewMatchQuery(q)
	if match.SetFuzziness(edits); !isQuestion(q) {
		match.SetOperator(query.MatchQueryOperatorAnd)
	}
	return match
}
