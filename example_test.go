package packsearch_test

import (
	"context"
	"fmt"
	"log"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/serve"
)

func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	var packer packsearch.Packer = pack.New(bucket, nil)
	check(packer.Put(ctx, packsearch.Page{URL: "https://example.gov/ferry", Title: "Ferry schedule", Content: "Boats leave hourly."}))
	_, err := packer.Pack(ctx, "example.gov")
	check(err)

	server := serve.New(bucket, nil)
	check(server.Sync(ctx))
	answer, err := server.Search(ctx, packsearch.Query{Site: "example.gov", Text: "boat"})
	check(err)
	fmt.Println(answer.Total, answer.Results[0].Title)
	check(server.Close())
	// Output: 1 Ferry schedule
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
