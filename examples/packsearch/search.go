package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/route/serve"
)

type searchCommand struct {
	bucketFlag
	Site  string   `required:"" help:"A host, a domain or a group."`
	Query []string `arg:"" help:"What to search for."`
}

func (c *searchCommand) Run(ctx context.Context, log *slog.Logger) error {
	return c.use(ctx, false, func(bucket *blob.Bucket) (err error) {
		server := serve.New(bucket, &serve.Options{Logger: log})
		defer func() { err = errors.Join(err, server.Close()) }()
		if err := server.Sync(ctx); err != nil {
			return err
		}
		answer, err := server.Search(ctx, packsearch.Query{Site: c.Site, Text: strings.Join(c.Query, " ")})
		fmt.Println(answer.Total, "results")
		for _, r := range answer.Results {
			fmt.Printf("\n%s\n%s\n%s\n", r.Title, r.URL, r.Snippet)
		}
		return err
	})
}
