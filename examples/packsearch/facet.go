package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/facet"
	"github.com/packsearch/packsearch/facet/mlab"
	"github.com/packsearch/packsearch/pack/hint"
)

type facetCommand struct {
	bucketFlag
	topicFlag
	Name      string   `required:"" placeholder:"N" help:"The set's name. A set of that name is replaced."`
	Kind      []string `required:"" xor:"kind" sep:"none" placeholder:"KIND=ID_COLUMN[:LABEL_COLUMN]" help:"A kind of entity. A+B is an id of two columns."`
	Parent    []string `sep:"none" placeholder:"KIND=ID_COLUMN[:LABEL_COLUMN]" help:"A kind's parent. Repeat it for each level up."`
	Attribute []string `sep:"none" placeholder:"KIND=COLUMN[:NAME]" help:"A column to return with a kind's entities."`
	Weight    string   `placeholder:"COLUMN" help:"A column of whole numbers to add up. By default, rows are counted."`
	MLab      bool     `name:"mlab" required:"" xor:"kind" help:"Read M-Lab's BigQuery columns, in place of --kind."`
	File      *os.File `arg:"" help:"CSV, TSV or JSON Lines, or - for standard input."`
}

func (c *facetCommand) Run(ctx context.Context, log *slog.Logger) error {
	defer c.File.Close()
	set, err := c.read(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File.Name(), err)
	}
	return c.use(ctx, true, func(bucket *blob.Bucket) error {
		return c.useHints(log, func(hints *hint.Bus) error {
			p, err := set.Publish(ctx, bucket, c.Name)
			if err == nil {
				hints.Send(hint.Hint{Kind: hint.Pack, Name: p.Name})
				fmt.Printf("%s %s: %d rows, %d bytes\n", p.Kind, p.Name, p.Pages, p.Bytes)
			}
			return err
		})
	})
}

func (c *facetCommand) read(ctx context.Context) (*facet.Builder, error) {
	schema, err := facet.ParseSchema(c.Kind, c.Parent, c.Attribute, c.Weight)
	if err != nil {
		return nil, err
	}
	if c.MLab {
		return mlab.Read(ctx, c.File, c.Weight)
	}
	return facet.Read(ctx, c.File, schema)
}
