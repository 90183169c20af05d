// Package faulty wraps a bucket, for tests, so that its requests can be watched, held up or failed.
package faulty

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/driver"
	"gocloud.dev/gcerrors"
)

// An Op is a kind of request.
type Op string

// The requests. A listing asks the hook once with List and its prefix, and then with Entry and each key.
const (
	List   Op = "list"
	Entry  Op = "entry"
	Read   Op = "read"
	Write  Op = "write"
	Delete Op = "delete"
)

// ErrFault is an error for hooks to return. [fs.ErrNotExist] is another, and becomes NotFound.
var ErrFault = errors.New("the bucket failed")

// Wrap returns a view of a bucket that asks the hook before each request, and fails the request
// with its error. An error for an Entry leaves that key out of the listing.
func Wrap(inner *blob.Bucket, hook func(op Op, key string) error) *blob.Bucket {
	return blob.NewBucket(&bucket{inner: inner, hook: hook})
}

// A Fault fails each request of one kind for a key with a prefix.
type Fault struct {
	op     Op
	prefix string
	err    error
}

// Fail returns the fault that fails such requests with err.
func Fail(op Op, prefix string, err error) Fault { return Fault{op, prefix, err} }

// In returns a view of a bucket that has the fault.
func (f Fault) In(inner *blob.Bucket) *blob.Bucket {
	return Wrap(inner, func(op Op, key string) error {
		if op == f.op && strings.HasPrefix(key, f.prefix) {
			return f.err
		}
		return nil
	})
}

type bucket struct {
	driver.Bucket // The store uses none of the other methods.
	inner         *blob.Bucket
	hook          func(Op, string) error
}

func (*bucket) As(any) bool  { return false }
func (*bucket) Close() error { return nil }

func (*bucket) ErrorCode(err error) gcerrors.ErrorCode {
	if errors.Is(err, fs.ErrNotExist) {
		return gcerrors.NotFound
	}
	return gcerrors.Code(err)
}

func (b *bucket) ListPaged(ctx context.Context, options *driver.ListOptions) (*driver.ListPage, error) {
	if err := b.hook(List, options.Prefix); err != nil {
		return nil, err
	}
	token := options.PageToken
	if len(token) == 0 {
		token = blob.FirstPageToken
	}
	objects, next, err := b.inner.ListPage(ctx, token, options.PageSize, &blob.ListOptions{Prefix: options.Prefix})
	page := &driver.ListPage{NextPageToken: next}
	for _, o := range objects {
		if b.hook(Entry, o.Key) == nil {
			page.Objects = append(page.Objects, &driver.ListObject{Key: o.Key, Size: o.Size, ModTime: o.ModTime, MD5: o.MD5})
		}
	}
	return page, err
}

type reader struct{ *blob.Reader }

func (r reader) Attributes() *driver.ReaderAttributes {
	return &driver.ReaderAttributes{Size: r.Size(), ModTime: r.ModTime()}
}

func (b *bucket) NewRangeReader(ctx context.Context, key string, offset, length int64, _ *driver.ReaderOptions) (driver.Reader, error) {
	if err := b.hook(Read, key); err != nil {
		return nil, err
	}
	r, err := b.inner.NewRangeReader(ctx, key, offset, length, nil)
	return reader{r}, err
}

func (b *bucket) NewTypedWriter(ctx context.Context, key, contentType string, _ *driver.WriterOptions) (driver.Writer, error) {
	if err := b.hook(Write, key); err != nil {
		return nil, err
	}
	return b.inner.NewWriter(ctx, key, &blob.WriterOptions{ContentType: contentType})
}

func (b *bucket) Delete(ctx context.Context, key string, _ *driver.DeleteOptions) error {
	if err := b.hook(Delete, key); err != nil {
		return err
	}
	return b.inner.Delete(ctx, key)
}
