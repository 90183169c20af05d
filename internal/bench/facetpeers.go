package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// facetSQLite holds the table with integer ids, folded names, each entity's
// total, and the six orders of its columns, which cover every combination.
type facetSQLite struct {
	*sql.DB
	table *facetTable
}

// build does the steps that the file lacks, and returns the time that all of them took.
func (db facetSQLite) build(ctx context.Context) (total time.Duration, err error) {
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(ctx, `PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; PRAGMA temp_store = MEMORY; PRAGMA mmap_size = 2000000000;
		CREATE TABLE IF NOT EXISTS step (name PRIMARY KEY, nanoseconds)`)
	step := func(name string, work func(*sql.Tx) error) {
		var took time.Duration
		if err == nil && db.QueryRowContext(ctx, `SELECT nanoseconds FROM step WHERE name = ?`, name).Scan(&took) != nil {
			took, err = db.timeStep(ctx, name, work)
		}
		total += took
	}
	run := func(statement string) {
		step(statement, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, statement)
			return err
		})
	}
	step("load", db.load)
	for a, first := range facetKinds {
		for _, rest := range [][2]int{{1, 2}, {2, 1}} {
			second, third := facetKinds[(a+rest[0])%3], facetKinds[(a+rest[1])%3]
			run(fmt.Sprintf(`CREATE INDEX %s_%s ON test (%[1]s, %[2]s, %s, weight)`, first, second, third))
		}
		run(fmt.Sprintf(`UPDATE %s SET n = (SELECT sum(weight) FROM test WHERE %[1]s = id); DELETE FROM %[1]s WHERE n IS NULL;
			CREATE INDEX %[1]s_n ON %[1]s (n DESC, name, label)`, first))
	}
	run(`ANALYZE`)
	return total, err
}

func (db facetSQLite) timeStep(ctx context.Context, name string, work func(*sql.Tx) error) (time.Duration, error) {
	start := time.Now()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	if err := work(tx); err != nil {
		return 0, errors.Join(err, tx.Rollback())
	}
	took := time.Since(start)
	_, err = tx.Exec(`INSERT INTO step VALUES (?, ?)`, name, took)
	return took, errors.Join(err, tx.Commit())
}

func (db facetSQLite) load(tx *sql.Tx) (err error) {
	exec := func(statement string) {
		if err == nil {
			_, err = tx.Exec(statement)
		}
	}
	exec(`CREATE TABLE test (locations INTEGER, clients INTEGER, servers INTEGER, weight INTEGER)`)
	for batch := range slices.Chunk(db.table.rows, 500) {
		statement := []byte(`INSERT INTO test VALUES `)
		for _, row := range batch {
			statement = fmt.Appendf(statement, "(%d,%d,%d,%d),", row.entities[0], row.entities[1], row.entities[2], row.weight)
		}
		exec(string(statement[:len(statement)-1]))
	}
	for kind, name := range facetKinds {
		var values []string
		for e, label := range db.table.labels[kind] {
			values = append(values, fmt.Sprintf("(%d,'%s','%s',0)", e, label, db.table.folded(kind, int32(e))))
		}
		exec(`CREATE TABLE ` + name + ` (id INTEGER PRIMARY KEY, label, name, n); INSERT INTO ` + name + ` VALUES ` + strings.Join(values, ","))
	}
	return err
}

// search returns the total and the ten largest counts. Unlike ours, it does not put better matches first.
func (db facetSQLite) search(ctx context.Context, q facetQuery) (total int, counts []int64, err error) {
	kind, where := facetKinds[q.kind], []string{}
	for other, entities := range q.filter {
		if len(entities) > 0 {
			where = append(where, facetKinds[other]+" IN ("+strings.ReplaceAll(strings.Trim(fmt.Sprint(entities), "[]"), " ", ",")+")")
		}
	}
	matches := `SELECT id, label, n FROM ` + kind
	if len(where) > 0 {
		matches = fmt.Sprintf(`SELECT id, label, sum AS n FROM (SELECT %s AS id, sum(weight) AS sum FROM test WHERE %s GROUP BY 1) CROSS JOIN %[1]s USING (id)`,
			kind, strings.Join(where, " AND "))
	}
	if q.text != "" {
		matches += ` WHERE instr(name, '` + q.text + `')`
	}
	how := "MATERIALIZED"
	if len(where) == 0 && q.text == "" {
		how = "NOT MATERIALIZED"
	}
	rows, err := db.QueryContext(ctx, `WITH m AS `+how+` (`+matches+`) SELECT id, label, n, (SELECT count(*) FROM m) FROM m ORDER BY n DESC LIMIT 10`)
	if err != nil {
		return 0, nil, err
	}
	for err == nil && rows.Next() {
		counts = append(counts, 0)
		err = rows.Scan(new(int), new(string), &counts[len(counts)-1], &total)
	}
	return total, counts, errors.Join(err, rows.Err(), rows.Close())
}

// facetOpenSearch has a document for each row, in one segment. An entity is a keyword that
// holds its folded name, and _doc_count holds the weight, so a terms aggregation is all it takes.
type facetOpenSearch struct {
	index string
	table *facetTable
}

func (o facetOpenSearch) term(kind int, e int32) string {
	return fmt.Sprint(o.table.folded(kind, e), e)
}

// build sends the rows that the index lacks.
func (o facetOpenSearch) build(ctx context.Context) error {
	send := func(method, path string, body []byte) error { return call(ctx, method, o.index+path, body, io.Discard) }
	stored := func() (int, error) {
		err := send(http.MethodPost, "/_refresh", nil)
		answer, failure := callFor[struct{ Count int }](ctx, http.MethodGet, o.index+"/_count", nil)
		return answer.Count, errors.Join(err, failure)
	}
	n, err := stored()
	if err != nil {
		err = send(http.MethodPut, "", fmt.Appendf(nil, `{
			"settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1, "translog.durability": "async"},
			"mappings": {"_source": {"enabled": false}, "properties": {"locations": %s, "clients": %[1]s, "servers": %[1]s}}}`,
			`{"type": "keyword", "eager_global_ordinals": true}`))
	}
	for batch := range slices.Chunk(o.table.rows[min(n, len(o.table.rows)):], 20_000) {
		if err != nil {
			return err
		}
		var body []byte
		for _, row := range batch {
			body = fmt.Appendf(body, "{\"index\":{}}\n{\"locations\":%q,\"clients\":%q,\"servers\":%q,\"_doc_count\":%d}\n",
				o.term(0, row.entities[0]), o.term(1, row.entities[1]), o.term(2, row.entities[2]), row.weight)
		}
		err = send(http.MethodPost, "/_bulk?filter_path=errors", body)
	}
	err = errors.Join(err, send(http.MethodPost, "/_refresh", nil), send(http.MethodPost, "/_forcemerge?max_num_segments=1", nil))
	n, failure := stored()
	if err = errors.Join(err, failure); err == nil && n != len(o.table.rows) {
		return fmt.Errorf("%s has %d of %d rows: delete it", o.index, n, len(o.table.rows))
	}
	return err
}

// search returns the ten largest counts, without a total.
func (o facetOpenSearch) search(ctx context.Context, q facetQuery) (counts []int64, err error) {
	var filters []string
	for kind, entities := range q.filter {
		var terms []string
		for _, e := range entities {
			terms = append(terms, string(quote(o.term(kind, e))))
		}
		if len(terms) > 0 {
			filters = append(filters, fmt.Sprintf(`{"terms":{%q:[%s]}}`, facetKinds[kind], strings.Join(terms, ",")))
		}
	}
	if q.text != "" {
		filters = append(filters, fmt.Sprintf(`{"wildcard":{%q:"*%s*"}}`, facetKinds[q.kind], q.text))
	}
	answer, err := callFor[struct {
		Aggregations map[string]struct {
			Buckets []struct {
				Count int64 `json:"doc_count"`
			}
		}
	}](ctx, http.MethodPost, o.index+"/_search?request_cache=false", fmt.Appendf(nil,
		`{"size":0,"track_total_hits":false,"query":{"bool":{"filter":[%s]}},"aggs":{"top":{"terms":{"field":%q,"size":10}}}}`,
		strings.Join(filters, ","), facetKinds[q.kind]))
	for _, bucket := range answer.Aggregations["top"].Buckets {
		counts = append(counts, bucket.Count)
	}
	return counts, err
}
