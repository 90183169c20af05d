package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/serve"
)

// A site is pages of one host, packed and served in this process.
type site struct {
	*serve.Server
	host string
}

func (b *bench) serve(ctx context.Context, pages []packsearch.Page) (*site, error) {
	_, host, err := address.URL(pages[0].URL)
	if err != nil {
		return nil, err
	}
	bucket := memblob.OpenBucket(nil)
	packer, server := pack.New(bucket, nil), serve.New(bucket, &serve.Options{Dir: b.scratch})
	if err := packer.Put(ctx, pages...); err != nil {
		return nil, err
	}
	_, err = packer.Pack(ctx, host)
	return &site{server, host}, errors.Join(err, server.Sync(ctx))
}

func (s *site) search(ctx context.Context, typed string) (packsearch.Results, error) {
	return s.Search(ctx, packsearch.Query{Site: s.host, Text: typed})
}

type relevanceCommand struct {
	Collections []string `arg:"" type:"existingdir" help:"Folders with docs.jsonl (id, title, content), queries.jsonl (id, text) and qrels.tsv (query, document, grade)."`
}

func (c relevanceCommand) Run(ctx context.Context, b *bench) error {
	fmt.Println("| Collection | nDCG@10 |\n|---|--:|")
	mean := 0.0
	for _, dir := range c.Collections {
		score, err := b.judge(ctx, dir)
		if err != nil {
			return err
		}
		mean += score / float64(len(c.Collections))
		fmt.Printf("| %s | %.4f |\n", filepath.Base(dir), score)
	}
	fmt.Printf("| Mean | %.4f |\n", mean)
	return nil
}

// judge returns a collection's mean nDCG@10, with linear gain. A query without results scores zero.
func (b *bench) judge(ctx context.Context, dir string) (mean float64, err error) {
	type record struct{ ID, Title, Content, Text string }
	documents, err1 := readLines[record](filepath.Join(dir, "docs.jsonl"))
	queries, err2 := readLines[record](filepath.Join(dir, "queries.jsonl"))
	judgements, err3 := readTabs(filepath.Join(dir, "qrels.tsv"), 3)
	if err := errors.Join(err1, err2, err3); err != nil {
		return 0, err
	}
	const base = "https://collection.example/?id="
	grades := map[string]map[string]float64{}
	for _, row := range judgements {
		if grades[row[0]] == nil {
			grades[row[0]] = map[string]float64{}
		}
		if grades[row[0]][base+row[1]], err = strconv.ParseFloat(row[2], 64); err != nil {
			return 0, err
		}
	}
	var pages []packsearch.Page
	for _, d := range documents {
		pages = append(pages, packsearch.Page{URL: base + d.ID, Title: d.Title, Content: d.Content})
	}
	s, err := b.serve(ctx, pages)
	if err != nil {
		return 0, err
	}
	for _, q := range queries {
		answer, err := s.search(ctx, q.Text)
		if err != nil {
			return 0, err
		}
		var got []float64
		for _, result := range answer.Results {
			got = append(got, grades[q.ID][result.URL])
		}
		ideal := slices.Sorted(maps.Values(grades[q.ID]))
		if slices.Reverse(ideal); gain(ideal) > 0 {
			mean += gain(got) / gain(ideal) / float64(len(queries))
		}
	}
	return mean, s.Close()
}

// gain discounts the first ten grades by their ranks.
func gain(grades []float64) (sum float64) {
	for rank, grade := range grades[:min(len(grades), 10)] {
		sum += max(grade, 0) / math.Log2(float64(rank+2))
	}
	return sum
}

func readTabs(path string, columns int) (rows [][]string, err error) {
	file, err := os.ReadFile(path)
	for line := range strings.Lines(string(file)) {
		if row := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(row) >= columns {
			rows = append(rows, row)
		} else if strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("%s: %q has fewer than %d columns", path, line, columns)
		}
	}
	return rows, err
}
