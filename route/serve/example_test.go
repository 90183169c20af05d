package serve_test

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
	packer := pack.New(bucket, nil)
	if err := packer.Put(ctx, packsearch.Page{URL: "https://example.gov/passports", Title: "Renew a passport"}); err != nil {
		log.Fatal(err)
	}
	if _, err := packer.PackAll(ctx); err != nil {
		log.Fatal(err)
	}

	server := serve.New(bucket, nil)
	defer server.Close()
	if err := server.Sync(ctx); err != nil { // A service calls Run, which goes on following the bucket.
		log.Fatal(err)
	}
	answer, err := server.Search(ctx, packsearch.Query{Site: "example.gov", Text: "renewing"})
	fmt.Println(answer.Results[0].Title, err)
	// Output: Renew a passport <nil>
}
