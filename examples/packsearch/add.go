package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
)

type addCommand struct {
	bucketFlag
	sourceFlags
}

type sourceFlags struct {
	Sources []string `arg:"" optional:"" name:"source" help:"A file of JSON Lines."`
}

func (c *addCommand) Run(ctx context.Context, log *slog.Logger) error {
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.add(ctx, pack.New(bucket, &pack.Options{Logger: log}))
	})
}

func (f sourceFlags) add(ctx context.Context, packer *pack.Packer) error {
	for _, source := range f.Sources {
		file, err := os.Open(source)
		if err != nil {
			return err
		}
		var pages []packsearch.Page
		for decoder := json.NewDecoder(file); err == nil && decoder.More(); {
			pages = append(pages, packsearch.Page{})
			err = decoder.Decode(&pages[len(pages)-1])
		}
		if err := errors.Join(err, file.Close(), packer.Put(ctx, pages...)); err != nil {
			return err
		}
	}
	return nil
}
