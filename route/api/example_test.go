package api_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/api"
	"github.com/packsearch/packsearch/route/serve"
)

func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	packer, server := pack.New(bucket, nil), serve.New(bucket, nil)
	defer server.Close()
	_ = packer.Put(ctx, packsearch.Page{URL: "https://example.gov/ferry", Title: "Ferry times"})
	_, _ = packer.PackAll(ctx)
	_ = server.Sync(ctx)

	service := httptest.NewServer(api.NewHandler(server, nil))
	defer service.Close()
	answer, err := api.NewClient(service.URL, nil).Search(ctx, packsearch.Query{Site: "example.gov", Text: "ferries"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(answer.Total, answer.Results[0].Title)
	// Output: 1 Ferry times
}
