package main

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/packsearch/packsearch"
)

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
	return p.serveOver(func(ctx context.Context, params url.Values) (answer peerAnswer, err error) {
		q := fts5Query(params.Get("q"))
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
