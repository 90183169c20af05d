package searchgov_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp"
	"github.com/packsearch/packsearch/serp/searchgov"
)

func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	packer, server := pack.New(bucket, nil), serve.New(bucket, nil)
	defer server.Close()
	_ = packer.Put(ctx, packsearch.Page{URL: "https://example.gov/a", Content: "Timetables"})
	_, _ = packer.PackAll(ctx)
	_ = server.Sync(ctx)

	handler := searchgov.New(server, serp.New(server, nil), nil)
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/sayt?name=example.gov&q=time&callback=show", nil))
	fmt.Println(answer.Body)
	// Output: show(["timetables"])
}
