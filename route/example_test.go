package route_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route"
	"github.com/packsearch/packsearch/route/serve"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	packer := pack.New(bucket, nil)
	check(packer.Put(ctx, packsearch.Page{URL: "https://example.gov/passports", Title: "Renew a passport"}))
	_, err := packer.PackAll(ctx)
	check(err)

	listener := httptest.NewUnstartedServer(nil)
	server := serve.New(bucket, &serve.Options{ID: "a", URL: "http://" + listener.Listener.Addr().String(), Space: 5 << 30})
	defer server.Close()
	listener.Config.Handler = server.Handler()
	listener.Start()
	defer listener.Close()
	router := route.New(bucket, nil)

	// A service calls Run on each, which takes these steps whenever they are due.
	check(server.Sync(ctx)) // The server announces its space,
	check(router.Sync(ctx)) // the router plans,
	check(server.Sync(ctx)) // the server follows the plan,
	check(router.Sync(ctx)) // and the router learns what it holds.

	answer, err := router.Search(ctx, packsearch.Query{Site: "example.gov", Text: "renewing"})
	fmt.Println(answer.Results[0].Title, err)
	// Output: Renew a passport <nil>
}
