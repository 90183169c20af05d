package facet_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
)

func open(t *testing.T, b *facet.Builder) *facet.Set {
	path := filepath.Join(t.TempDir(), "set.sqlite")
	require.NoError(t, b.WriteFile(t.Context(), path))
	set, err := facet.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, set.Close()) })
	return set
}

// A randomTable is one table, as a set and in SQLite.
type randomTable struct {
	*rand.Rand
	t     *testing.T
	kinds []string
	sizes []int
	db    *sql.Tx
}

// pick favours an early entity.
func (r *randomTable) pick(kind int) string {
	return fmt.Sprint("#", r.IntN(1+r.IntN(1+r.IntN(r.sizes[kind]))))
}

func (r *randomTable) letters(n int) (s string) {
	for range n {
		s += string(rune('a' + r.IntN(4)))
	}
	return s
}

func (r *randomTable) exec(statement string, values ...any) {
	_, err := r.db.Exec(statement, values...)
	require.NoError(r.t, err)
}

func (r *randomTable) fill(rows int, maxWeight int64) *facet.Set {
	b, err := facet.NewBuilder(r.kinds...)
	require.NoError(r.t, err)
	r.exec(`CREATE TABLE entity (kind, id, label, parent, PRIMARY KEY (kind, id)); CREATE TABLE row (weight, ` + strings.Join(r.kinds, ", ") + `)`)
	for k, kind := range r.kinds {
		isNested := r.IntN(2) == 0
		for i := range r.sizes[k] {
			e := facet.Entity{ID: fmt.Sprint("#", i), Label: r.letters(1+r.IntN(4)) + " " + r.letters(1+r.IntN(4))}
			if isNested && i > 2 {
				e.Parent = fmt.Sprint("#", r.IntN(i/2))
			}
			require.NoError(r.t, b.Describe(kind, e))
			r.exec(`INSERT INTO entity VALUES (?, ?, ?, ?)`, kind, e.ID, e.Label, e.Parent)
		}
	}
	for range rows {
		weight, ids := r.Int64N(maxWeight), make([]string, len(r.kinds))
		values := []any{weight}
		for k := range ids {
			if r.IntN(10) > 0 {
				ids[k] = r.pick(k)
			}
			values = append(values, ids[k])
		}
		require.NoError(r.t, b.Add(weight, ids...))
		r.exec(`INSERT INTO row VALUES (?`+strings.Repeat(", ?", len(ids))+`)`, values...)
	}
	r.exec(`CREATE TABLE within AS WITH RECURSIVE up (kind, id, ancestor) AS (
			SELECT kind, id, id FROM entity UNION ALL
			SELECT up.kind, up.id, parent FROM up JOIN entity e ON e.kind = up.kind AND e.id = ancestor WHERE parent != ''
		) SELECT * FROM up; CREATE INDEX within_id ON within (kind, id)`)
	return open(r.t, b)
}

func (r *randomTable) query() packsearch.FacetQuery {
	q := packsearch.FacetQuery{
		Kind: r.kinds[r.IntN(len(r.kinds))], Text: r.letters(max(r.IntN(8)-2, 0)),
		Filter: packsearch.Filter{}, Limit: 1 + r.IntN(30), Offset: r.IntN(2) * r.IntN(20),
	}
	for range r.IntN(5) {
		k := r.IntN(len(r.kinds))
		if q.Filter[r.kinds[k]] = append(q.Filter[r.kinds[k]], r.pick(k)); r.IntN(10) == 0 {
			q.Filter[r.kinds[k]][0] = "unknown"
		}
	}
	return q
}

// groupBy returns every value of the answer, in order.
func (r *randomTable) groupBy(q packsearch.FacetQuery) (values []string) {
	where := ""
	for kind, ids := range q.Filter {
		if kind != q.Kind {
			where += fmt.Sprintf(` AND %s IN (SELECT id FROM within WHERE kind = '%[1]s' AND ancestor IN ('%s'))`, kind, strings.Join(ids, "', '"))
		}
	}
	rows, err := r.db.Query(`
		SELECT e.id, sum(weight), replace(label, ' ', '') AS name
		FROM (SELECT `+q.Kind+` AS id, sum(weight) AS weight FROM row WHERE 1 `+where+` GROUP BY 1)
		CROSS JOIN within w USING (id) CROSS JOIN entity e ON e.kind = w.kind AND e.id = ancestor
		WHERE w.kind = ?1 AND instr(name, ?2) GROUP BY e.id
		ORDER BY name = ?2 DESC, instr(name, ?2) = 1 DESC, instr(name, ?2) = 1 OR instr(label, ' ' || ?2) DESC, 2 DESC, name, e.id`, q.Kind, q.Text)
	require.NoError(r.t, err)
	defer rows.Close()
	for rows.Next() {
		var id, sum, name string
		require.NoError(r.t, rows.Scan(&id, &sum, &name))
		values = append(values, id+"="+sum)
	}
	require.NoError(r.t, rows.Err())
	return values
}

func TestEveryAnswerEqualsGroupBy(t *testing.T) {
	for seed, table := range []struct {
		sizes     []int
		rows      int
		maxWeight int64
	}{
		{[]int{5}, 20, 3}, {[]int{3, 2}, 1, 1}, {[]int{70, 9}, 300, 2}, {[]int{400, 90, 4}, 4000, 100}, {[]int{6, 300, 30}, 4000, 9},
		{[]int{40, 40, 40}, 3000, 1 << 50}, {[]int{9, 70, 3, 20, 5, 130, 2}, 2500, 1 << 40}, {[]int{200, 3, 100}, 3000, 5},
	} {
		t.Run(fmt.Sprint(table.sizes), func(t *testing.T) {
			db, err := sql.Open("sqlite", ":memory:")
			require.NoError(t, err)
			defer db.Close()
			r := &randomTable{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), t: t, sizes: table.sizes}
			r.db, err = db.Begin()
			require.NoError(t, err)
			for k := range table.sizes {
				r.kinds = append(r.kinds, fmt.Sprint("kind", k))
			}
			set := r.fill(table.rows, table.maxWeight)
			for range 120 {
				q := r.query()
				want := r.groupBy(q)
				if len(want) == 0 && len(q.Text) > 3 {
					continue // It may be a typo, which SQL does not forgive.
				}
				answer, err := set.Facet(t.Context(), q)
				require.NoError(t, err)
				require.Equal(t, len(want), answer.Total, "%+v", q)
				var got []string
				for _, value := range answer.Values {
					got = append(got, fmt.Sprint(value.ID, "=", value.Count))
				}
				require.Equal(t, fmt.Sprint(want[min(q.Offset, len(want)):min(q.Offset+q.Limit, len(want))]), fmt.Sprint(got), "%+v", q)

				q.First = q.Offset + q.Limit
				first, err := set.Facet(t.Context(), q)
				require.NoError(t, err)
				require.Len(t, first.Values, min(q.First, len(want)))
				require.Equal(t, answer.Values, first.Values[min(q.Offset, len(want)):], "%+v", q)
			}
		})
	}
}
