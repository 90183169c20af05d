package main

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/serp/site"
)

type siteCommand struct {
	bucketFlag
	topicFlag
	Name     string `arg:"" help:"A host, a domain or a group."`
	File     string `arg:"" optional:"" help:"Its settings, as YAML. With no file and no flag, print the stored ones."`
	BestBets string `placeholder:"CSV" xor:"change" help:"Add best bets from Search.gov's CSV to the file, or else to the stored settings."`
	Remove   bool   `xor:"change" help:"Remove the site's settings."`
}

func (c *siteCommand) Run(ctx context.Context, log *slog.Logger) error {
	writes := c.File != "" || c.BestBets != "" || c.Remove
	return c.use(ctx, writes, func(bucket *blob.Bucket) (err error) {
		var file []byte
		switch {
		case c.File != "" && c.Remove:
			return fmt.Errorf("--remove takes no file")
		case c.File != "":
			if file, err = os.ReadFile(c.File); err == nil && len(bytes.TrimSpace(file)) == 0 {
				return fmt.Errorf("%s is empty: to remove the settings, and show all that they hide, use --remove", c.File)
			}
		case !c.Remove:
			file, err = site.Load(ctx, bucket, c.Name)
		}
		if err != nil || !writes {
			fmt.Printf("%s", file)
			return err
		}
		return c.useHints(log, func(hints *hint.Bus) error {
			defer hints.Send(hint.Hint{Kind: hint.Settings, Name: c.Name})
			return c.save(ctx, bucket, file)
		})
	})
}

func (c *siteCommand) save(ctx context.Context, bucket *blob.Bucket, file []byte) error {
	options := &site.Options{ReadFile: func(name string) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(c.File), name)
		}
		return os.ReadFile(name)
	}}
	if c.BestBets != "" {
		csv, err := os.ReadFile(c.BestBets)
		if err != nil {
			return err
		}
		options.BestBets = bytes.NewReader(csv)
	}
	if err := site.Save(ctx, bucket, c.Name, file, options); err != nil {
		return fmt.Errorf("the settings of %s are unchanged: %w", c.Name, err)
	}
	fmt.Println("Updated the settings of", c.Name)
	return nil
}
