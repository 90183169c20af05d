package pack_test

import (
	"context"
	"fmt"
	"log"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
)

func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	defer bucket.Close()

	packer := pack.New(bucket, nil)
	err := packer.Put(ctx,
		packsearch.Page{URL: "https://www.example.gov/permits", Title: "Harbor permits"},
		packsearch.Page{URL: "https://www.example.gov/ferry", Title: "Ferry timetable"})
	if err != nil {
		log.Fatal(err)
	}
	// A service would call packer.Run, which packs each host once its pages stop changing.
	info, err := packer.Pack(ctx, "www.example.gov")
	fmt.Println(info.Name, info.Pages, err)
	// Output: www.example.gov 2 <nil>
}
