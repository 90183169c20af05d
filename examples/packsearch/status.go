package main

import (
	"context"
	"encoding/json"
	"os"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/internal/admin"
	"github.com/packsearch/packsearch/route"
)

type statusCommand struct {
	bucketFlag
	JSON bool `help:"Print JSON."`
}

func (c *statusCommand) Run(ctx context.Context) error {
	return c.use(ctx, false, func(bucket *blob.Bucket) error {
		router := route.New(bucket, &route.Options{Watch: true})
		if err := router.Sync(ctx); err != nil {
			return err
		}
		status, err := router.Status(ctx)
		if err != nil {
			return err
		}
		if c.JSON {
			return json.NewEncoder(os.Stdout).Encode(status)
		}
		return admin.Print(os.Stdout, status)
	})
}
