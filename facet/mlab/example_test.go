package mlab_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch/facet/mlab"
	"github.com/packsearch/packsearch/route/serve"
)

func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	set, err := mlab.Read(ctx, strings.NewReader(
		"client_Geo_ContinentCode,client_Geo_CountryCode,client_Network_ASNumber,server_Network_ASNumber,server_Network_ASName,test_count\n"+
			"NA,US,7922,3356,Level 3,20\n"), "")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := set.Publish(ctx, bucket, "mlab"); err != nil {
		log.Fatal(err)
	}
	server := serve.New(bucket, nil)
	defer server.Close()
	if err := server.Sync(ctx); err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	mlab.Mount(mux, server, nil)

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/servers/search?q=lev&filtertype=locations&filtervalue=naus", nil))
	fmt.Print(response.Body)
	// Output: {"results":[{"meta":{"test_count":20,"id":"AS3356","server_asn_number":"AS3356","server_asn_name":"Level 3"},"data":{"test_count":20}}]}
}
