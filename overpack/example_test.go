package overpack_test

import (
	"context"
	"fmt"
	"log"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
)

func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	defer bucket.Close()

	packer := pack.New(bucket, nil)
	err := packer.Put(ctx,
		packsearch.Page{URL: "https://www.example.gov/", Title: "Harbor Office"},
		packsearch.Page{URL: "https://ferry.example.gov/", Title: "Ferry timetable"})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := packer.PackAll(ctx); err != nil {
		log.Fatal(err)
	}
	info, err := overpack.New(bucket, nil).OverPack(ctx, "example.gov")
	fmt.Println(info.Kind, info.Name, info.Pages, err)
	// Output: domain example.gov 2 <nil>
}
