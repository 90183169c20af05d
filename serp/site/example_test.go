package site_test

import (
	"context"
	"fmt"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch/serp/site"
)

func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	fmt.Println(site.Save(ctx, bucket, "example.gov", []byte("name: Harbor Office\nhidden: [/drafts/*]"), nil))
	fmt.Println(site.Save(ctx, bucket, "example.gov", []byte("name: Harbor Office\nhiden: [/drafts/*]"), nil))
	// Output:
	// <nil>
	// invalid input: line 2: unknown key "hiden"
}
