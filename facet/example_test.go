package facet_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/facet"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "facet-")
	check(err)
	defer os.RemoveAll(dir)

	b, err := facet.NewBuilder("location", "transit")
	check(err)
	check(b.Describe("location", facet.Entity{ID: "sea", Label: "Seattle", Parent: "us"}))
	check(b.Describe("location", facet.Entity{ID: "cle", Label: "Cleveland", Parent: "us"}))
	check(b.Describe("transit", facet.Entity{ID: "AS3356", Label: "Level 3"}))
	check(b.Add(20, "sea", "AS3356"))
	check(b.Add(9, "cle", "AS3356"))
	check(b.Add(5, "lon", "AS3356"))
	// To serve the set, call b.Publish with the servers' bucket instead.
	check(b.WriteFile(ctx, filepath.Join(dir, "networks.sqlite")))

	set, err := facet.Open(filepath.Join(dir, "networks.sqlite"))
	check(err)
	defer set.Close()
	answer, err := set.Facet(ctx, packsearch.FacetQuery{Kind: "transit", Text: "lev", Filter: packsearch.Filter{"location": {"us", "sea"}}})
	check(err)
	fmt.Println(answer.Values[0].Label, answer.Values[0].Count)
	// Output: Level 3 29
}
