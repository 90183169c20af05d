// Package store is the layout of a bucket:
//
//	pages/HOST/HASH.json   a page, by a hash of its canonical URL
//	pages/HOST/sentinel    proves that a listing saw the host
//	markers/HOST           rewritten before and after each batch of a host's pages
//	packs/KIND/NAME/...    immutable packs: see [Pack]
//	sites/NAME.yaml        a site's settings
//
// It uses only put, get, list and delete, since nothing else is portable.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// A Store reads and writes a bucket, which it does not close.
type Store struct {
	bucket   *blob.Bucket
	isFolder bool
}

// New returns the store in a bucket.
func New(bucket *blob.Bucket) *Store {
	return &Store{bucket: bucket, isFolder: bucket.As(new(os.FileInfo))}
}

// An Object is an entry of a listing.
type Object struct {
	Key     string
	Size    int64
	ModTime time.Time
	MD5     []byte
}

// Stamp changes when the object is rewritten, unless that is within the resolution of ModTime.
func (o Object) Stamp() string {
	return strconv.FormatInt(o.ModTime.UnixNano(), 36) + "." + strconv.FormatInt(o.Size, 36) + fmt.Sprintf("%.4x", o.MD5)
}

// List returns the objects under a prefix, sorted by key.
func (s *Store) List(ctx context.Context, prefix string) ([]Object, error) {
	pageSize := 1000
	var objects []Object
	for token := blob.FirstPageToken; len(token) > 0; {
		page, next, err := s.bucket.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix})
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", prefix, err)
		}
		if s.isFolder && len(next) > 0 { // A folder's later pages repeat the walk, and can skip keys.
			pageSize *= 64
			continue
		}
		for _, o := range page {
			if !strings.HasSuffix(o.Key, ".tmp") {
				objects = append(objects, Object{o.Key, o.Size, o.ModTime, o.MD5})
			}
		}
		token = next
	}
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, nil
}

// Read returns an object's bytes. [IsNotFound] does not prove that it was deleted: a listing does.
func (s *Store) Read(ctx context.Context, key string) ([]byte, error) {
	return s.bucket.ReadAll(ctx, key)
}

// IsNotFound reports whether a read failed for want of the object.
func IsNotFound(err error) bool { return gcerrors.Code(err) == gcerrors.NotFound }

// Write stores an object whole or not at all.
func (s *Store) Write(ctx context.Context, key string, content io.Reader) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	var file *os.File
	w, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error {
			as(&file)
			return nil
		},
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", key, err)
	}
	if _, err = io.Copy(w, content); err == nil && file != nil {
		err = file.Sync()
	}
	if err != nil {
		abort() // Or else Close would publish what was written so far.
	}
	if err = errors.Join(err, w.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", key, err)
	}
	return nil
}

// Delete removes an object, if it is there.
func (s *Store) Delete(ctx context.Context, key string) error {
	if err := s.bucket.Delete(ctx, key); err != nil && !IsNotFound(err) {
		return fmt.Errorf("deleting %s: %w", key, err)
	}
	return nil
}

// Segment makes a name safe as one segment of a key or a path, and Name reverses it.
func Segment(name string) string { return url.QueryEscape(name) }

// Name reverses [Segment].
func Name(segment string) string {
	name, _ := url.QueryUnescape(segment)
	return name
}
