package store

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"gocloud.dev/blob"
)

// A service is a bucket that is not a folder. Each change is made, and durable, at once.
type service struct{ bucket *blob.Bucket }

// patience bounds a request that moves so many bytes, since the SDKs wait for ever on a silent peer.
func patience(bytes int64) time.Duration {
	const slowest = 256 << 10 // bytes a second
	return time.Minute + time.Duration(bytes/slowest)*time.Second
}

func (s service) list(ctx context.Context, prefix string) (objects []Object, err error) {
	for token := blob.FirstPageToken; len(token) > 0; {
		var page []*blob.ListObject
		request, cancel := context.WithTimeout(ctx, patience(0))
		page, token, err = s.bucket.ListPage(request, token, 1000, &blob.ListOptions{Prefix: prefix})
		cancel()
		if err != nil {
			return nil, err
		}
		for _, o := range page {
			objects = append(objects, Object{o.Key, o.Size, o.ModTime, o.MD5})
		}
	}
	return objects, nil
}

// exists asks a listing, because some drivers also say NotFound for a refusal or a failed lookup.
func (s service) exists(ctx context.Context, key string) (bool, error) {
	if content, _, err := s.open(ctx, key); err == nil {
		return true, content.Close()
	}
	objects, err := s.list(ctx, key)
	return slices.ContainsFunc(objects, func(o Object) bool { return o.Key == key }), err
}

func (s service) open(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	ctx, cancel := context.WithCancel(ctx)
	d := download{cancel: cancel, deadline: time.AfterFunc(patience(0), cancel)}
	var err error
	if d.Reader, err = s.bucket.NewReader(ctx, key, nil); err != nil {
		d.stop()
		return nil, 0, err
	}
	d.deadline.Reset(patience(d.Size()))
	return d, d.Size(), nil
}

type download struct {
	*blob.Reader
	cancel   context.CancelFunc
	deadline *time.Timer
}

func (d download) stop() {
	d.deadline.Stop()
	d.cancel()
}

func (d download) Close() error {
	defer d.stop()
	return d.Reader.Close()
}

func (s service) begin() changes { return s }

func (s service) write(ctx context.Context, key string, content io.Reader) error {
	var size int64
	if sized, ok := content.(interface{ Size() int64 }); ok {
		size = sized.Size()
	}
	ctx, abort := context.WithTimeout(ctx, patience(size))
	defer abort()
	w, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return err
	}
	if _, err = io.Copy(w, content); err != nil {
		abort() // Or else Close would publish what was written so far.
	}
	return errors.Join(err, w.Close())
}

func (s service) delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, patience(0))
	defer cancel()
	err := s.bucket.Delete(ctx, key)
	if IsNotFound(err) {
		if there, failure := s.exists(ctx, key); !there {
			return failure
		}
	}
	return err
}

func (service) keep(string)   {}
func (service) commit() error { return nil }
func (service) discard()      {}
