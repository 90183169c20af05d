package store

import (
	"context"
	"fmt"
	"os"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

// OpenBucket opens a folder, which it creates if asked, or a gocloud URL.
func OpenBucket(ctx context.Context, location string, create bool) (*blob.Bucket, error) {
	if strings.Contains(location, "://") {
		return blob.OpenBucket(ctx, location)
	}
	if _, err := os.Stat(location); err != nil && !create {
		return nil, fmt.Errorf("opening the bucket: %w", err)
	}
	// A temporary file elsewhere cannot be renamed across mounts, and sidecars are not written atomically.
	return fileblob.OpenBucket(location, &fileblob.Options{CreateDir: create, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
}
