package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/internal/sqlfile"
)

// Scratch returns a directory from which Upload moves a file and need not copy it, or "".
func (s *Store) Scratch() string {
	if s.folder == nil {
		return ""
	}
	dir := s.folder.base + filepath.FromSlash(staging)
	if err := s.folder.changes().withDir(filepath.Clean(dir), func() error { return os.Mkdir(dir, s.folder.mode) }); err != nil && !errors.Is(err, fs.ErrExist) {
		return ""
	}
	return dir
}

// Upload adds the file at path as the pack's next part. The last part publishes the pack.
func (s *Store) Upload(ctx context.Context, p *Pack, path string, pages int, last bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	part, parts := Part{Pages: pages, Size: info.Size()}, 0
	if last {
		parts = len(p.Parts) + 1
		defer s.Announce(ctx, ContentNews)
	}
	name := func(file *os.File) (err error) {
		_, part.SHA256, err = digest(ctx, io.Discard, file, part.Size)
		part.Key = p.Prefix() + fmt.Sprintf(partName, len(p.Parts), parts, pages, part.Size, part.SHA256) + ".sqlite"
		return err
	}
	if s.folder != nil {
		err = s.folder.upload(ctx, path, name, &part.Key)
	} else if err = withFile(path, name); err == nil {
		err = withFile(path, func(file *os.File) error { return s.Write(ctx, part.Key, io.NewSectionReader(file, 0, part.Size)) })
	}
	if err != nil {
		return fmt.Errorf("uploading a pack of %s: %w", p.Name, err)
	}
	p.Parts = append(p.Parts, part)
	return nil
}

// upload stages and syncs a file while name works out its key.
func (f *folder) upload(ctx context.Context, path string, name func(*os.File) error, key *string) (err error) {
	var naming errgroup.Group
	naming.Go(func() error { return withFile(path, name) })
	c, staged := f.changes(), path
	if strings.HasPrefix(path, f.base+filepath.FromSlash(staging)) {
		_ = os.Chmod(path, f.mode&0o644) // Not every file system has modes.
	} else {
		err = withFile(path, func(file *os.File) (err error) {
			staged, err = c.stage(ctx, file)
			return err
		})
		if err != nil {
			return cmp.Or(err, naming.Wait())
		}
	}
	err = cmp.Or(syncPath(staged, os.O_WRONLY), naming.Wait())
	return finish(c, cmp.Or(err, c.add(staged, *key)))
}

func withFile(path string, use func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

// Seal publishes a pack whose last part was uploaded before it was known to be the last.
func (s *Store) Seal(ctx context.Context, p *Pack) error {
	defer s.Announce(ctx, ContentNews)
	count := strconv.Itoa(len(p.Parts))
	return s.Write(ctx, p.Prefix()+countPrefix+count, strings.NewReader(count))
}

// PublishAlias publishes a pack that stands for its Alias.
func (s *Store) PublishAlias(ctx context.Context, p *Pack) error {
	defer s.Announce(ctx, ContentNews)
	return s.Write(ctx, p.Prefix()+aliasPrefix+Segment(p.Alias), strings.NewReader(p.Alias))
}

// Download copies a part to path and verifies it. After an error, nothing is at path.
func (s *Store) Download(ctx context.Context, part Part, path string) error {
	file, err := os.Create(path)
	if err == nil {
		err = errors.Join(s.verify(ctx, part, file), file.Close())
	}
	if err != nil {
		_ = os.Remove(path)
		return fmt.Errorf("downloading %s: %w", part.Key, err)
	}
	return nil
}

// Fetch returns the path of a verified part, to be read soon and never changed.
// In a folder that is the object itself. Otherwise it is downloaded to scratch.
func (s *Store) Fetch(ctx context.Context, part Part, scratch string) (string, error) {
	if s.folder == nil {
		return scratch, s.Download(ctx, part, scratch)
	}
	if err := s.verify(ctx, part, io.Discard); err != nil {
		return "", fmt.Errorf("reading %s: %w", part.Key, err)
	}
	return s.folder.path(part.Key)
}

// Damaged reports whether a pack is damaged, as far as that can be told without a download.
func (s *Store) Damaged(ctx context.Context, p *Pack) bool {
	if s.folder != nil {
		for _, part := range p.Parts {
			if errors.Is(s.verify(ctx, part, io.Discard), sqlfile.ErrDamaged) {
				return true
			}
		}
	}
	return p.cut
}

func (s *Store) verify(ctx context.Context, part Part, to io.Writer) error {
	content, length, err := s.backend.open(ctx, part.Key)
	if err != nil {
		return err
	}
	size, sum, err := digest(ctx, to, content, part.Size)
	switch err = errors.Join(err, content.Close()); {
	case err != nil:
		return err
	case size != part.Size:
		return fmt.Errorf("%w: it should have %d bytes and has %d", sqlfile.ErrDamaged, part.Size, length)
	case sum != part.SHA256:
		return fmt.Errorf("%w: its checksum is wrong", sqlfile.ErrDamaged)
	}
	return nil
}

// digest copies and hashes what should be size bytes, and stops soon after that many.
func digest(ctx context.Context, to io.Writer, from io.Reader, size int64) (copied int64, sum string, err error) {
	const stretch = 8 << 20 // between looks at ctx
	hash, buffer := sha256.New(), make([]byte, min(max(size, 0)+1, 256<<10))
	for n := int64(stretch); n == stretch && err == nil; copied += n {
		n, err = io.CopyBuffer(io.MultiWriter(to, hash), io.LimitReader(from, min(stretch, size+1-copied)), buffer)
		err = cmp.Or(err, ctx.Err())
	}
	return copied, hex.EncodeToString(hash.Sum(nil)), err
}
