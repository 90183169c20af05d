package ingest_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/ingest"
)

func Example() {
	bucket := memblob.OpenBucket(nil)
	defer bucket.Close()
	site := fstest.MapFS{
		"index.html": {Data: []byte(`<title>Harbor</title><main>Moorings and ferries.</main>`)},
		"draft.html": {Data: []byte(`<meta name="robots" content="noindex">`)},
	}
	summary, err := ingest.Add(context.Background(), pack.New(bucket, nil),
		&ingest.Options{BaseURL: "https://www.example.gov"}, ingest.Folder("site", site))
	fmt.Println(summary, err)
	// Output: 1 added, 0 changed, 0 unchanged, 0 removed, 1 skipped (1 noindex) <nil>
}
