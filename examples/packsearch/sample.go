package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/serp/site"
)

// The sample is an invented agency.
const (
	sampleSite   = "harbor.example"
	sampleSearch = "/search?site=" + sampleSite + "&q=mooring+permit"
)

var (
	//go:embed sample/pages.jsonl
	samplePages []byte
	//go:embed sample/site.yaml
	sampleSettings []byte
	//go:embed sample/ridership.csv
	sampleTable []byte
	//go:embed sample/logo.svg
	sampleImages embed.FS
)

func storeSample(ctx context.Context, bucket *blob.Bucket) error {
	var pages []packsearch.Page
	for line := range bytes.Lines(samplePages) {
		pages = append(pages, packsearch.Page{})
		if err := json.Unmarshal(line, &pages[len(pages)-1]); err != nil {
			return err
		}
	}
	if err := pack.New(bucket, nil).Put(ctx, pages...); err != nil {
		return err
	}
	readImage := func(name string) ([]byte, error) { return sampleImages.ReadFile("sample/" + name) }
	if err := site.Save(ctx, bucket, sampleSite, sampleSettings, &site.Options{ReadFile: readImage}); err != nil {
		return err
	}
	schema, err := facet.ParseSchema([]string{"port=port", "vessel=vessel", "season=season"}, []string{"port=island"}, nil, "passengers")
	if err != nil {
		return err
	}
	set, err := facet.Read(ctx, bytes.NewReader(sampleTable), schema)
	if err == nil {
		_, err = set.Publish(ctx, bucket, "ridership")
	}
	return err
}
