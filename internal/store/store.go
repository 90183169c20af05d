// Package store is the layout of a bucket:
//
//	pages/HOST/HASH.json   a page, by a hash of its canonical URL
//	pages/HOST/sentinel    proves that a listing saw the host, and sorts after its pages
//	markers/HOST           rewritten before and after each batch of a host's pages
//	crawls/HOST            a crawler's notes
//	packs/KIND/NAME/...    immutable packs: see [Pack]
//	members/KIND/NAME      the hosts that an overpack last had
//	sites/NAME.yaml        a site's settings
//	news                   see [ContentNews]
//	cluster/...            servers' reports and the plan
//	tmp/...                in a folder, files that are being written
//
// It uses only put, get, list and delete, since nothing else is portable.
package store

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// A Store reads and writes a bucket, which it does not close.
type Store struct {
	backend backend
	// folder is the backend if that is a folder, or else nil.
	folder *folder
}

// A backend is a folder or any other bucket.
type backend interface {
	list(ctx context.Context, prefix string) ([]Object, error)
	// exists never takes a fault for absence.
	exists(ctx context.Context, key string) (bool, error)
	open(ctx context.Context, key string) (content io.ReadCloser, size int64, err error)
	begin() changes
}

// changes are writes and deletes, which take effect in order and are durable once committed.
// They may be added concurrently, and end with commit or discard.
type changes interface {
	write(ctx context.Context, key string, content io.Reader) error
	delete(ctx context.Context, key string) error
	// keep includes an object that is there already, and that a writer who died may not have made durable.
	keep(key string)
	commit() error
	discard()
}

// New returns the store in a bucket.
func New(bucket *blob.Bucket) *Store {
	if f := folderOf(bucket); f != nil {
		return &Store{backend: f, folder: f}
	}
	return &Store{backend: service{bucket}}
}

// Readers is the number of objects that are worth reading at once, from a service or a cold disk.
const Readers = 32

// Writers is the number that are worth writing at once. In a folder, more would only contend for a directory.
func (s *Store) Writers() int {
	if s.folder != nil {
		return 4
	}
	return Readers
}

// An Object is an entry of a listing.
type Object struct {
	Key     string
	Size    int64
	ModTime time.Time
	MD5     []byte
}

// Stamp changes when an object that is [Object.Settled] is rewritten.
func (o Object) Stamp() string {
	b := strconv.AppendInt(make([]byte, 0, 40), o.ModTime.UnixNano(), 36)
	b = strconv.AppendInt(append(b, '.'), o.Size, 36)
	return string(hex.AppendEncode(b, o.MD5[:min(len(o.MD5), 8)]))
}

// Settled reports whether every write after a time gives the object another stamp. Two writes
// can share one within a tick of the clock that stamps them, unless the listing has a checksum.
func (o Object) Settled(at time.Time) bool {
	tick := 2 * time.Second
	if o.ModTime.Nanosecond() != 0 {
		tick = 50 * time.Millisecond
	}
	return len(o.MD5) > 0 || at.Sub(o.ModTime) > tick
}

// List returns the objects under a prefix, sorted by key.
func (s *Store) List(ctx context.Context, prefix string) ([]Object, error) {
	objects, err := s.backend.list(ctx, prefix)
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", prefix, err)
	}
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, nil
}

// Read returns an object's bytes. [IsNotFound] does not prove that it was deleted: a listing does.
func (s *Store) Read(ctx context.Context, key string) ([]byte, error) {
	return s.ReadInto(ctx, key, nil)
}

// ReadOptional is Read, with nil for an object that is not found.
func (s *Store) ReadOptional(ctx context.Context, key string) ([]byte, error) {
	content, err := s.Read(ctx, key)
	if IsNotFound(err) {
		return nil, nil
	}
	return content, err
}

// ReadInto is Read, using the buffer if it is large enough.
func (s *Store) ReadInto(ctx context.Context, key string, buffer []byte) ([]byte, error) {
	content, size, err := s.backend.open(ctx, key)
	if err != nil {
		return nil, err
	}
	if size < 0 { // A proxy may leave out the length.
		buffer, err = io.ReadAll(content)
	} else {
		buffer = slices.Grow(buffer[:0], int(size))[:size]
		_, err = io.ReadFull(content, buffer)
	}
	if err = errors.Join(err, content.Close()); err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	return buffer, nil
}

// IsNotFound reports whether a read failed for want of the object.
func IsNotFound(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || gcerrors.Code(err) == gcerrors.NotFound
}

// Write stores an object durably, whole or not at all.
func (s *Store) Write(ctx context.Context, key string, content io.Reader) error {
	c := s.backend.begin()
	if err := finish(c, c.write(ctx, key, content)); err != nil {
		return fmt.Errorf("writing %s: %w", key, err)
	}
	return nil
}

// Delete removes an object, if it is there.
func (s *Store) Delete(ctx context.Context, key string) error {
	c := s.backend.begin()
	if err := finish(c, c.delete(ctx, key)); err != nil {
		return fmt.Errorf("deleting %s: %w", key, err)
	}
	return nil
}

func finish(c changes, err error) error {
	if err != nil {
		c.discard()
		return err
	}
	return c.commit()
}

// Segment makes a name safe as one segment of a key or a path, and Name reverses it.
func Segment(name string) string {
	segment := url.QueryEscape(name)
	if strings.HasPrefix(segment, ".") || isLitter(segment) {
		return strings.ReplaceAll(segment, ".", "%2E")
	}
	return segment
}

// Name reverses [Segment].
func Name(segment string) string {
	name, _ := url.QueryUnescape(segment)
	return name
}
