// Embed puts search into another service, at http://127.0.0.1:8080/help/search?q=refund.
package main

import (
	"context"
	"log"
	"net/http"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp"
)

func main() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil) // or any gocloud bucket
	packer, server := pack.New(bucket, nil), serve.New(bucket, nil)
	check(packer.Put(ctx,
		packsearch.Page{URL: "https://shop.example/returns", Title: "Returns", Content: "Refunds take five days."},
		packsearch.Page{URL: "https://shop.example/shipping", Title: "Shipping", Content: "Orders leave within a day."}))
	_, err := packer.PackAll(ctx)
	check(err)
	check(server.Sync(ctx)) // To follow later changes, call packer.Run and server.Run instead.

	http.Handle("/help/", serp.New(server, &serp.Options{Prefix: "/help", Site: "shop.example"}))
	log.Print("Try http://127.0.0.1:8080/help/search?q=refund")
	log.Print(http.ListenAndServe("127.0.0.1:8080", nil))
	check(server.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
