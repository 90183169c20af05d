package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/packsearch/packsearch"
)

const facetSet = "mlab"

var (
	facetKinds = [3]string{"locations", "clients", "servers"} // as M-Lab's API names them
	facetSizes = [3]int{150_000, 60_000, 100}
)

// A facetTable is generated rows. Its entities are numbered from the most popular.
type facetTable struct {
	labels [3][]string
	rows   []facetRow
}

type facetRow struct {
	entities [3]int32
	weight   int32
}

func facetID(kind int, entity int32) string { return fmt.Sprint(facetKinds[kind][:1], entity) }

// folded is a label as the peers search it.
func (t *facetTable) folded(kind int, entity int32) string {
	return strings.ToLower(strings.ReplaceAll(t.labels[kind][entity], " ", ""))
}

// newFacetTable draws each kind from a Zipf distribution, after one row for each entity.
func newFacetTable(rows int) *facetTable {
	random, t := rand.New(rand.NewPCG(1, 1)), &facetTable{rows: make([]facetRow, rows)}
	for kind, size := range facetSizes {
		for range size {
			t.labels[kind] = append(t.labels[kind], madeUpName(random))
		}
		skew := rand.NewZipf(random, 1.1, 2, uint64(size-1))
		for i := range t.rows {
			if t.rows[i].entities[kind] = int32(i); i >= size {
				t.rows[i].entities[kind] = int32(skew.Uint64())
			}
		}
		random.Shuffle(rows, func(i, j int) {
			t.rows[i].entities[kind], t.rows[j].entities[kind] = t.rows[j].entities[kind], t.rows[i].entities[kind]
		})
	}
	weights := rand.NewZipf(random, 1.5, 1, 100_000)
	for i := range t.rows {
		t.rows[i].weight = 1 + int32(weights.Uint64())
	}
	return t
}

func madeUpName(random *rand.Rand) string {
	const consonants, vowels = "nnrrllssttmmbcdghkpvwfjz", "aaaeeeiioouy"
	words := make([]string, 1+random.IntN(3))
	for i := range words {
		var word []byte
		for range 2 + random.IntN(2) {
			word = append(word, consonants[random.IntN(len(consonants))], vowels[random.IntN(len(vowels))])
			if random.IntN(3) == 0 {
				word = append(word, consonants[random.IntN(len(consonants))])
			}
		}
		words[i] = strings.ToUpper(string(word[:1])) + string(word[1:])
	}
	return strings.Join(words, " ")
}

func (t *facetTable) writeCSV(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "location,location_name,client,client_name,transit,transit_name,tests")
	for _, row := range t.rows {
		for kind, e := range row.entities {
			fmt.Fprintf(out, "%s,%s,", facetID(kind, e), t.labels[kind][e])
		}
		fmt.Fprintln(out, row.weight)
	}
	return errors.Join(out.Flush(), file.Close())
}

// A facetQuery searches a kind, narrowed by entities of the others.
type facetQuery struct {
	kind   int
	text   string
	filter [3][]int32
}

// queries go round the twelve combinations of a kind with none, one or both of the others.
// Each starts from a row, so that it has an answer, and types 0 to 5 letters of that row's name.
// Half take any row, which favours popular entities, and half a row of an entity that is drawn evenly.
func (t *facetTable) queries(n int) []facetQuery {
	random, queries := rand.New(rand.NewPCG(2, 2)), make([]facetQuery, n)
	var rowOf [3]map[int32]facetRow
	for kind := range rowOf {
		rowOf[kind] = map[int32]facetRow{}
		for _, row := range t.rows {
			rowOf[kind][row.entities[kind]] = row
		}
	}
	for i := range queries {
		q := &queries[i]
		q.kind = i % 3
		filtered := [][]int{{}, {1}, {2}, {1, 2}}[i/3%4]
		for j := range 1 + random.IntN(4)/3*2 { // One in four is a union of three.
			row := t.rows[random.IntN(len(t.rows))]
			if len(filtered) > 0 && random.IntN(2) == 0 {
				kind := (q.kind + filtered[random.IntN(len(filtered))]) % 3
				if rare, ok := rowOf[kind][random.Int32N(int32(facetSizes[kind]))]; ok {
					row = rare
				}
			}
			for _, step := range filtered {
				kind := (q.kind + step) % 3
				q.filter[kind] = append(q.filter[kind], row.entities[kind])
			}
			if name := t.folded(q.kind, row.entities[q.kind]); j == 0 {
				q.text = name[:min(random.IntN(6), len(name))]
			}
		}
	}
	return queries
}

func (q facetQuery) ours() packsearch.FacetQuery {
	filter := packsearch.Filter{}
	for kind, entities := range q.filter {
		for _, e := range entities {
			filter[facetKinds[kind]] = append(filter[facetKinds[kind]], facetID(kind, e))
		}
	}
	return packsearch.FacetQuery{Name: facetSet, Kind: facetKinds[q.kind], Text: q.text, Filter: filter}
}
