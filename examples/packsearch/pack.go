package main

import (
	"context"
	"fmt"
	"log/slog"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/pack"
)

type packCommand struct{ bucketFlag }

func (c *packCommand) Run(ctx context.Context, log *slog.Logger) error {
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		packs, err := pack.New(bucket, &pack.Options{Logger: log}).PackAll(ctx)
		for _, p := range packs {
			fmt.Printf("%s %s: %d pages, %d bytes\n", p.Kind, p.Name, p.Pages, p.Bytes)
		}
		return err
	})
}

type removeCommand struct {
	bucketFlag
	URLs []string `arg:"" name:"url" help:"The pages' URLs."`
}

func (c *removeCommand) Run(ctx context.Context, log *slog.Logger) error {
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return pack.New(bucket, &pack.Options{Logger: log}).Delete(ctx, c.URLs...)
	})
}
