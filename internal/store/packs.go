package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/sqlfile"
)

// The kinds of pack.
const (
	Host   = "host"
	Domain = "domain"
	Group  = "group"
	Facet  = "facet"
)

// An ID names a series of packs.
type ID struct{ Kind, Name string }

func (id ID) String() string { return id.Kind + "/" + Segment(id.Name) }

// A Pack is one generation of a site or a facet set. Its parts' keys say all of this:
//
//	packs/KIND/NAME/GENERATION-FINGERPRINT-BUILD/PART-PARTS-PAGES-SIZE-SHA256.sqlite
//	packs/KIND/NAME/GENERATION-FINGERPRINT-BUILD/is-HOST
//
// PARTS is zero in all but the last part, whose arrival publishes the pack.
type Pack struct {
	ID
	Generation int64
	// Fingerprint is a hash of the inputs.
	Fingerprint string
	// Alias is set, in place of Parts, when the site is just this one host.
	Alias     string
	Parts     []Part
	Published time.Time

	build string // tells racing builders apart
}

// A Part is one file of a pack.
type Part struct {
	Key    string
	Pages  int
	Size   int64
	SHA256 string
}

// NewPack starts the generation after head, which may be nil. Call it before listing the inputs.
func NewPack(id ID, head *Pack) *Pack {
	p := &Pack{ID: id, Generation: time.Now().UnixMicro(), build: strings.ToLower(rand.Text()[:6])}
	if head != nil {
		p.Generation = max(p.Generation, head.Generation+1)
	}
	return p
}

// Prefix is common to the keys of the pack's parts, and no others. Later generations sort later.
func (p *Pack) Prefix() string {
	return fmt.Sprintf("packs/%s/%019d-%s-%s/", p.ID, p.Generation, p.Fingerprint, p.build)
}

// Info describes the pack.
func (p *Pack) Info() packsearch.PackInfo {
	info := packsearch.PackInfo{Kind: p.Kind, Name: p.Name, Generation: p.Generation, Parts: len(p.Parts)}
	for _, part := range p.Parts {
		info.Pages, info.Bytes = info.Pages+part.Pages, info.Bytes+part.Size
	}
	return info
}

const partName = "%d-%d-%d-%d-%64s"

// Upload adds the file at path as the pack's next part. The last part publishes the pack.
func (s *Store) Upload(ctx context.Context, p *Pack, path string, pages int, last bool) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	if err != nil {
		return err
	}
	part, parts := Part{Pages: pages, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, 0
	if last {
		parts = len(p.Parts) + 1
	}
	part.Key = p.Prefix() + fmt.Sprintf(partName, len(p.Parts), parts, pages, size, part.SHA256) + ".sqlite"
	p.Parts = append(p.Parts, part)
	return s.Write(ctx, part.Key, io.NewSectionReader(file, 0, size))
}

// PublishAlias publishes a pack that stands for its Alias.
func (s *Store) PublishAlias(ctx context.Context, p *Pack) error {
	return s.Write(ctx, p.Prefix()+"is-"+Segment(p.Alias), strings.NewReader(p.Alias))
}

// Download copies a part to path and verifies it. After an error, nothing is at path.
func (s *Store) Download(ctx context.Context, part Part, path string) (err error) {
	defer func() {
		if err != nil {
			_ = os.Remove(path)
			err = fmt.Errorf("downloading %s: %w", part.Key, err)
		}
	}()
	r, err := s.bucket.NewReader(ctx, part.Key, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	size, err := io.CopyBuffer(io.MultiWriter(file, hash), io.LimitReader(r, part.Size+1), make([]byte, min(part.Size+1, 1<<20)))
	switch err = errors.Join(err, file.Close()); {
	case err != nil:
		return err
	case size != part.Size:
		return fmt.Errorf("%w: it should have %d bytes and has %d", sqlfile.ErrDamaged, part.Size, r.Size())
	case hex.EncodeToString(hash.Sum(nil)) != part.SHA256:
		return fmt.Errorf("%w: its checksum is wrong", sqlfile.ErrDamaged)
	}
	return nil
}

// A Catalog holds every whole pack in the bucket, newest first.
type Catalog map[ID][]*Pack

// Catalog lists the packs.
func (s *Store) Catalog(ctx context.Context) (Catalog, error) { return s.catalog(ctx, "packs/") }

// Head returns the newest pack with an ID, or nil.
func (s *Store) Head(ctx context.Context, id ID) (*Pack, error) {
	catalog, err := s.catalog(ctx, "packs/"+id.String()+"/")
	return catalog.Head(id), err
}

func (s *Store) catalog(ctx context.Context, prefix string) (Catalog, error) {
	objects, err := s.List(ctx, prefix)
	catalog := Catalog{}
	for len(objects) > 0 {
		folder, n := objects[0].Key[:strings.LastIndexByte(objects[0].Key, '/')+1], 1
		for n < len(objects) && strings.Count(folder, "/") == 4 && strings.HasPrefix(objects[n].Key, folder) {
			n++
		}
		if p := parsePack(folder, objects[:n]); p != nil {
			catalog[p.ID] = slices.Insert(catalog[p.ID], 0, p)
		}
		objects = objects[n:]
	}
	return catalog, err
}

// parsePack returns nil unless the objects are a whole pack.
func parsePack(folder string, objects []Object) *Pack {
	segments := strings.Split(folder, "/")
	if len(segments) != 5 {
		return nil
	}
	p := &Pack{ID: ID{segments[1], Name(segments[2])}}
	if _, err := fmt.Sscanf(strings.ReplaceAll(segments[3], "-", " "), "%d %s %s", &p.Generation, &p.Fingerprint, &p.build); err != nil {
		return nil
	}
	byNumber, count := map[int]Part{}, 0
	for _, o := range objects {
		if name, ok := strings.CutPrefix(o.Key, folder+"is-"); ok {
			p.Alias, p.Published = Name(name), o.ModTime
			return p
		}
		part, number, parts := Part{Key: o.Key}, 0, 0
		if _, err := fmt.Sscanf(o.Key[len(folder):], partName, &number, &parts, &part.Pages, &part.Size, &part.SHA256); err == nil {
			if byNumber[number] = part; parts > 0 {
				count, p.Published = parts, o.ModTime
			}
		}
	}
	for part, ok := byNumber[0]; ok; part, ok = byNumber[len(p.Parts)] {
		p.Parts = append(p.Parts, part)
	}
	if count == 0 || len(p.Parts) != count {
		return nil
	}
	return p
}

// Head returns the newest pack with an ID, or nil.
func (c Catalog) Head(id ID) *Pack {
	if packs := c[id]; len(packs) > 0 {
		return packs[0]
	}
	return nil
}

// Resolve returns the newest pack that answers for a site with a canonical name, or nil.
// A group comes before a domain, and a domain before the host of the same name.
func (c Catalog) Resolve(site string) *Pack {
	var empty *Pack
	for _, kind := range [...]string{Group, Domain, Host} {
		head := c.Head(ID{kind, site})
		if head != nil && head.Alias != "" {
			head = c.Head(ID{Host, head.Alias})
		}
		if head != nil && head.Info().Pages > 0 {
			return head
		}
		empty = cmp.Or(empty, head)
	}
	return empty
}
