package main

import (
	"context"
	"errors"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch/internal/store"
)

type bucketFlag struct {
	Bucket string `required:"" placeholder:"B" help:"A folder, or a gocloud URL such as s3://name."`
}

// use opens the bucket for the length of work. A command that writes creates a missing folder.
func (f bucketFlag) use(ctx context.Context, writes bool, work func(*blob.Bucket) error) error {
	bucket, err := store.OpenBucket(ctx, f.Bucket, writes)
	if err != nil {
		return err
	}
	return errors.Join(work(bucket), bucket.Close())
}
