package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

// OpenBucket opens a gocloud URL or a folder. If asked, it creates a missing folder.
func OpenBucket(ctx context.Context, location string, create bool) (*blob.Bucket, error) {
	bucket, err := openBucket(ctx, location, create)
	if err != nil {
		return nil, fmt.Errorf("opening the bucket: %w", err)
	}
	return bucket, nil
}

func openBucket(ctx context.Context, location string, create bool) (*blob.Bucket, error) {
	if location == "" {
		return nil, errors.New("it needs a folder or a URL")
	}
	if strings.HasPrefix(location, fileblob.Scheme+"://") {
		u, err := url.Parse(location)
		if err != nil {
			return nil, err
		}
		if u.Host != "" && u.Host != "." && u.Host != "localhost" { // fileblob would drop it, and open another folder.
			return nil, fmt.Errorf("%s names a host: write file:///absolute/path or file://./relative/path", location)
		}
		if query := u.Query(); create {
			query.Set("create_dir", "1")
			u.RawQuery = query.Encode()
		}
		location = u.String()
	}
	if strings.Contains(location, "://") {
		return blob.OpenBucket(ctx, location)
	}
	_, err := os.Stat(location)
	isNew := errors.Is(err, fs.ErrNotExist)
	bucket, err := fileblob.OpenBucket(location, &fileblob.Options{CreateDir: create, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	if err == nil && isNew {
		_ = syncPath(filepath.Join(location, ".."), os.O_RDONLY) // Not every system can.
	}
	return bucket, err
}
