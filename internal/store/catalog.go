package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Catalog holds every whole pack in the bucket, newest first.
type Catalog map[ID][]*Pack

// Catalog lists the packs.
func (s *Store) Catalog(ctx context.Context) (Catalog, error) { return s.catalog(ctx, packs) }

// Head returns the newest pack with an ID, or nil.
func (s *Store) Head(ctx context.Context, id ID) (*Pack, error) {
	catalog, err := s.catalog(ctx, packs+id.String()+"/")
	return catalog.Head(id), err
}

func (s *Store) catalog(ctx context.Context, prefix string) (Catalog, error) {
	objects, err := s.List(ctx, prefix)
	return catalogOf(objects), err
}

func catalogOf(objects []Object) Catalog {
	catalog := Catalog{}
	for p := range builds(objects) {
		if p.whole() {
			catalog[p.ID] = append(catalog[p.ID], p)
		}
	}
	for _, series := range catalog {
		slices.Reverse(series)
	}
	return catalog
}

func (p *Pack) whole() bool { return p.Alias != "" || len(p.Parts) > 0 }

// builds yields each pack in a listing, whole or not, with its objects.
func builds(objects []Object) iter.Seq2[*Pack, []Object] {
	return func(yield func(*Pack, []Object) bool) {
		for len(objects) > 0 {
			folder, n := objects[0].Key[:strings.LastIndexByte(objects[0].Key, '/')+1], 1
			if p := parseFolder(folder); p != nil {
				for n < len(objects) && strings.HasPrefix(objects[n].Key, folder) {
					n++
				}
				if p.parseObjects(len(folder), objects[:n]); !yield(p, objects[:n]) {
					return
				}
			}
			objects = objects[n:]
		}
	}
}

func parseFolder(folder string) *Pack {
	segments := strings.Split(folder, "/")
	if len(segments) != 5 {
		return nil
	}
	fields := strings.Split(segments[3], "-")
	generation, err := strconv.ParseInt(fields[0], 10, 64)
	if err != nil || len(fields) != 3 {
		return nil
	}
	return &Pack{ID: ID{segments[1], Name(segments[2])}, Generation: generation, Fingerprint: fields[1], build: fields[2]}
}

// The names of a pack's objects.
const (
	partName    = "%d-%d-%d-%d-%64s"
	countPrefix = "parts-"
	aliasPrefix = "is-"
)

// parseObjects gives the pack its alias or its parts, if it is whole.
func (p *Pack) parseObjects(folder int, objects []Object) {
	byNumber, count := map[int]Part{}, 0
	for _, o := range objects {
		name, part, number, parts := o.Key[folder:], Part{Key: o.Key}, 0, 0
		if host, ok := strings.CutPrefix(name, aliasPrefix); ok {
			p.Alias, p.Published = Name(host), o.ModTime
			return
		}
		if digits, ok := strings.CutPrefix(name, countPrefix); ok {
			parts, _ = strconv.Atoi(digits)
		} else if _, err := fmt.Sscanf(name, partName, &number, &parts, &part.Pages, &part.Size, &part.SHA256); err == nil {
			byNumber[number], p.cut = part, p.cut || part.Size != o.Size
		} else {
			continue
		}
		if parts > 0 {
			count, p.Published = parts, o.ModTime
		}
	}
	for part, ok := byNumber[0]; ok; part, ok = byNumber[len(p.Parts)] {
		p.Parts = append(p.Parts, part)
	}
	if len(p.Parts) != count {
		p.Parts = nil
	}
}

// Head returns the newest pack with an ID, or nil.
func (c Catalog) Head(id ID) *Pack {
	if packs := c[id]; len(packs) > 0 {
		return packs[0]
	}
	return nil
}

// Resolve returns the newest pack that answers for a site with a canonical name, or nil.
// A group comes before a domain, and a domain that has pages before the host of the same name.
func (c Catalog) Resolve(site string) *Pack {
	var empty *Pack
	for _, kind := range [...]string{Group, Domain, Host} {
		head := c.Head(ID{kind, site})
		if head != nil && head.Alias != "" {
			head = c.Head(ID{Host, head.Alias})
		}
		if head != nil && (kind == Group || head.Info().Pages > 0) {
			return head
		}
		empty = cmp.Or(empty, head)
	}
	return empty
}
