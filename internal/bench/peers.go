package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/search/query"
	_ "modernc.org/sqlite" // registers the driver

	"github.com/packsearch/packsearch"
)

// A peer is another engine with the pages loaded. A query of up to four words
// needs them all, a longer one any; quotes make a phrase, and a final star a prefix.
// Each answers over HTTP with the top ten and an exact total.
type peer struct {
	Name   string
	Build  time.Duration
	Size   int64
	WarmUp time.Duration
	// Ask answers with snippets, and Bare, if the peer has it, without.
	Ask, Bare ask
	Close     func() error
}

func isQuestion(q string) bool { return strings.Count(q, " ") >= 4 }
func isPhrase(q string) bool   { return strings.HasPrefix(q, `"`) }

type peerHit struct{ URL, Title, Snippet string }

type peerAnswer struct {
	Total int
	Hits  []peerHit
}

// serveOver puts a peer that runs in this process behind HTTP.
func (p *peer) serveOver(search func(ctx context.Context, q string) (peerAnswer, error), closeIndex func() error) *peer {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := search(r.Context(), r.FormValue("q"))
		if err == nil {
			err = json.NewEncoder(w).Encode(answer)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
	p.WarmUp, p.Ask = 5*time.Second, getter(server.URL+"/?q=")
	p.Close = func() error {
		server.Close()
		return closeIndex()
	}
	return p
}

// bleve is the baseline: the offline builder, BM25, and highlighting from term vectors.
func (b *bench) bleve(pages []packsearch.Page) (*peer, error) {
	type document struct {
		Title string `json:"title"`
		Text  string `json:"text"`
	}
	searched, stored := bleve.NewTextFieldMapping(), bleve.NewTextFieldMapping()
	searched.Analyzer, searched.IncludeInAll, searched.DocValues = en.AnalyzerName, false, false
	stored.Index, stored.IncludeInAll, stored.DocValues, stored.IncludeTermVectors = false, false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.ScoringModel, mapping.DefaultField, mapping.DefaultAnalyzer = "bm25", "text", en.AnalyzerName
	mapping.DefaultMapping.AddFieldMappingsAt("title", stored)
	mapping.DefaultMapping.AddFieldMappingsAt("text", searched)

	dir, start := filepath.Join(b.scratch, "bleve"), time.Now()
	builder, err := bleve.NewBuilder(dir, mapping, map[string]any{"buildPathPrefix": b.scratch})
	for i := 0; err == nil && i < len(pages); i++ {
		err = builder.Index(pages[i].URL, document{pages[i].Title, pages[i].Title + "\n" + pages[i].Content})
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
	return p.serveOver(func(ctx context.Context, q string) (answer peerAnswer, err error) {
		request := bleve.NewSearchRequest(bleveQuery(q))
		request.Fields, request.Highlight = []string{"title"}, bleve.NewHighlight()
		request.Highlight.AddField("text")
		found, err := index.SearchInContext(ctx, request)
		if err != nil {
			return answer, err
		}
		answer.Total = int(found.Total)
		for _, hit := range found.Hits {
			title, _ := hit.Fields["title"].(string)
			answer.Hits = append(answer.Hits, peerHit{hit.ID, title, strings.Join(hit.Fragments["text"], "")})
		}
		return answer, nil
	}, index.Close), nil
}

func bleveQuery(q string) query.Query {
	if isPhrase(q) {
		return bleve.NewMatchPhraseQuery(strings.Trim(q, `"`))
	}
	if prefix, ok := strings.CutSuffix(q, "*"); ok {
		return bleve.NewPrefixQuery(prefix)
	}
	match := bleve.NewMatchQuery(q)
	if !isQuestion(q) {
		match.SetOperator(query.MatchQueryOperatorAnd)
	}
	return match
}

// fts5 is SQLite's own search, loaded from memory in one transaction with no journal.
func (b *bench) fts5(pages []packsearch.Page) (*peer, error) {
	path, start := filepath.Join(b.scratch, "fts5.sqlite"), time.Now()
	db, err := sql.Open("sqlite", "file:"+path+"?_pragma=journal_mode(off)&_pragma=synchronous(off)&_pragma=mmap_size(2147418112)")
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(b.Clients)
	if err := loadFTS5(db, pages); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	p := &peer{Name: "SQLite FTS5", Build: time.Since(start)}
	p.Size, err = diskSize(path)
	return p.serveOver(func(ctx context.Context, q string) (answer peerAnswer, err error) {
		q = fts5Query(q)
		if err := db.QueryRowContext(ctx, `SELECT count(*) FROM pages WHERE pages MATCH ?`, q).Scan(&answer.Total); err != nil {
			return answer, err
		}
		rows, err := db.QueryContext(ctx, `SELECT url, title, snippet(pages, 2, '[', ']', '', 32) FROM pages WHERE pages MATCH ? ORDER BY rank LIMIT 10`, q)
		if err != nil {
			return answer, err
		}
		for rows.Next() && err == nil {
			var hit peerHit
			err = rows.Scan(&hit.URL, &hit.Title, &hit.Snippet)
			answer.Hits = append(answer.Hits, hit)
		}
		return answer, errors.Join(err, rows.Err(), rows.Close())
	}, db.Close), err
}

func loadFTS5(db *sql.DB, pages []packsearch.Page) error {
	if _, err := db.Exec(`CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, content, tokenize = porter)`); err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	insert, err := tx.Prepare(`INSERT INTO pages VALUES (?, ?, ?)`)
	for i := 0; err == nil && i < len(pages); i++ {
		_, err = insert.Exec(pages[i].URL, pages[i].Title, pages[i].Content)
	}
	return errors.Join(err, tx.Commit())
}

func fts5Query(q string) string {
	between := `" "`
	if isPhrase(q) {
		between = " "
	} else if isQuestion(q) {
		between = `" OR "`
	}
	words := `"` + strings.Join(strings.Fields(strings.ReplaceAll(q, `"`, " ")), between) + `"`
	if strings.HasSuffix(q, "*") {
		words += "*"
	}
	return words
}
