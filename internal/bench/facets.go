package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/internal/web"
)

// The peers take minutes to load, so SQLite's file and OpenSearch's index are kept from run to run.
type facetsCommand struct {
	Rows    int  `default:"5000000" help:"The size of the generated table."`
	Timed   int  `default:"1200" help:"The number of queries that are timed in process."`
	Prepare bool `help:"Only load the peers. A load that was interrupted goes on where it stopped."`
}

func (c facetsCommand) Run(ctx context.Context, b *bench) (err error) {
	table, name := newFacetTable(c.Rows), fmt.Sprint(peerIndex, "-facets-", c.Rows)
	if err := os.MkdirAll(b.Dir, 0o755); err != nil {
		return err
	}
	sqlitePath := filepath.Join(b.Dir, name+".sqlite")
	db, err := sql.Open("sqlite", sqlitePath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	sqlite, openSearch := facetSQLite{db, table}, facetOpenSearch{b.OpenSearch + "/" + name, table}
	sqliteBuild, err := sqlite.build(ctx)
	if err == nil && b.OpenSearch != "" {
		err = openSearch.build(ctx)
	}
	if err != nil || c.Prepare {
		return err
	}
	csv, bucket := filepath.Join(b.scratch, "table.csv"), filepath.Join(b.scratch, "bucket")
	if err := table.writeCSV(csv); err != nil {
		return err
	}
	built, err := b.run(ctx, "facet", "--bucket", bucket, "--name", facetSet, "--weight", "tests", csv,
		"--kind", "locations=location:location_name", "--kind", "clients=client:client_name", "--kind", "servers=transit:transit_name")
	if err != nil {
		return err
	}
	paths, _ := filepath.Glob(filepath.Join(bucket, "packs/facet/*/*/*.sqlite"))
	size, _ := diskSize(bucket)
	sqliteSize, _ := diskSize(sqlitePath)
	fmt.Printf("%d rows. Build: %.1f s from CSV, in %s; %s on disk. SQLite, from memory, when it was loaded: %.1f s; %s on disk.\n\n",
		c.Rows, built.Time.Seconds(), megabytes(built.Memory), megabytes(size), sqliteBuild.Seconds(), megabytes(sqliteSize))
	set, err := facet.Open(paths[0])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	queries := table.queries(300_000)
	if err := facetsInProcess(ctx, set, sqlite, queries[:min(max(c.Timed, 1), len(queries))]); err != nil {
		return err
	}
	return b.facetsOverHTTP(ctx, bucket, set, openSearch, queries)
}

// facetsInProcess times each query in both engines, one at a time, and checks that they agree.
func facetsInProcess(ctx context.Context, set *facet.Set, sqlite facetSQLite, queries []facetQuery) error {
	var ours, theirs []time.Duration
	runtime.GC()
	for _, q := range queries {
		query := q.ours()
		start := time.Now()
		answer, err := set.Facet(ctx, query)
		middle := time.Now()
		total, counts, failure := sqlite.search(ctx, q)
		ours, theirs = append(ours, middle.Sub(start)), append(theirs, time.Since(middle))
		if err := errors.Join(err, failure, agree(q, answer, counts)); err != nil {
			return err
		}
		if answer.Total != total {
			return fmt.Errorf("%+v: the total is %d, and SQLite's is %d", query, answer.Total, total)
		}
	}
	fmt.Printf("| In process, %d queries | Packsearch | SQLite | Ours is |\n|---|--:|--:|--:|\n", len(queries))
	a, b := meanAndPercentiles(ours), meanAndPercentiles(theirs)
	for i, name := range [...]string{"Mean", "p50", "p99"} {
		fmt.Printf("| %s | %s | %s | %.0fx |\n", name, a[i].Round(time.Microsecond), b[i].Round(time.Microsecond), float64(b[i])/float64(a[i]))
	}
	return nil
}

// agree compares our counts with a peer's, where there is no text and so the orders are the same.
func agree(q facetQuery, answer packsearch.FacetResults, counts []int64) error {
	if q.text == "" && !slices.EqualFunc(answer.Values, counts, func(v packsearch.FacetValue, n int64) bool { return v.Count == n }) {
		return fmt.Errorf("%+v: the values are %v, and the peer's counts are %v", q.ours(), answer.Values, counts)
	}
	return nil
}

func meanAndPercentiles(times []time.Duration) [3]time.Duration {
	var sum time.Duration
	for _, t := range times {
		sum += t
	}
	slices.Sort(times)
	return [...]time.Duration{sum / time.Duration(len(times)), times[len(times)/2], times[len(times)*99/100]}
}

func (b *bench) facetsOverHTTP(ctx context.Context, bucket string, set *facet.Set, openSearch facetOpenSearch, queries []facetQuery) error {
	numbers := make([]string, len(queries))
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	byNumber := func(send func(context.Context, facetQuery) error) ask {
		return func(ctx context.Context, number string) error {
			i, _ := strconv.Atoi(number)
			return send(ctx, queries[i])
		}
	}
	ours, processes := b.serveBothWays(ctx, bucket)
	defer processes.dismiss()
	if processes.err != nil {
		return processes.err
	}
	get := func(base string, path func(facetQuery) string) ask {
		return byNumber(func(ctx context.Context, q facetQuery) error {
			return call(ctx, http.MethodGet, base+path(q), nil, io.Discard)
		})
	}
	names := []string{"JSON API", "JSON API, routed", "M-Lab's API", "M-Lab's API, routed", "OpenSearch"}
	paths := []ask{get(ours.direct, facetQuery.apiPath), get(ours.routed, facetQuery.apiPath), get(ours.direct, facetQuery.mlabPath), get(ours.routed, facetQuery.mlabPath)}
	if b.OpenSearch != "" {
		agreeing := byNumber(func(ctx context.Context, q facetQuery) error {
			counts, err := openSearch.search(ctx, q)
			answer, failure := set.Facet(ctx, q.ours())
			return errors.Join(err, failure, agree(q, answer, counts))
		})
		if err := b.warmUp(ctx, share(numbers, 0, len(paths)+2), 3*b.Duration, agreeing); err != nil {
			return err
		}
		paths = append(paths, byNumber(func(ctx context.Context, q facetQuery) error {
			_, err := openSearch.search(ctx, q)
			return err
		}))
	}
	rates, err := b.raceApart(ctx, numbers, b.Duration/4, paths...)
	fmt.Println("\n| Over HTTP | Requests/s | p50 and p99 |\n|---|--:|--:|")
	for i, r := range rates {
		fmt.Printf("| %s | %.0f | %s |\n", names[i], r.PerSecond, r.latencies())
	}
	return err
}

func (q facetQuery) apiPath() string {
	return "/api/v1/facets/" + facetSet + "/" + facetKinds[q.kind] + "?" + url.Values{"q": {q.text}, "filter": web.Pairs(q.ours().Filter)}.Encode()
}

// mlabPath keeps one kind of the filter, which is all that the API takes. Its answers are long: see docs/facets.md.
func (q facetQuery) mlabPath() string {
	params, filter := url.Values{"q": {q.text}}, q.ours().Filter
	for _, kind := range facetKinds {
		if filter[kind] != nil {
			params.Set("filtertype", kind)
			params.Set("filtervalue", strings.Join(filter[kind], ","))
		}
	}
	return "/" + facetKinds[q.kind] + "/search?" + params.Encode()
}
