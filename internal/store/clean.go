package store

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Abandoned is the age past which unfinished work is taken to have no owner.
const Abandoned = 24 * time.Hour

// Clean deletes the packs that are outside the newest two of their series, were replaced more than
// grace ago, and have no prefix in held, which is asked only if there are any. It also deletes what
// builds and writes that died left behind.
func (s *Store) Clean(ctx context.Context, grace time.Duration, held func() (map[string]bool, error)) error {
	objects, err := s.List(ctx, packs)
	if err != nil {
		return err
	}
	catalog, doomed := catalogOf(objects), map[string][]Object{}
	for p, objects := range builds(objects) {
		if p.expired(catalog[p.ID], objects, grace) {
			doomed[p.Prefix()] = objects
		}
	}
	if s.folder != nil {
		staged, err := s.List(ctx, staging)
		if err != nil {
			return err
		}
		if staged = slices.DeleteFunc(staged, func(o Object) bool { return time.Since(o.ModTime) < Abandoned }); len(staged) > 0 {
			doomed[staging] = staged
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	inUse, err := held()
	if err != nil {
		return err
	}
	c := s.backend.begin()
	for prefix, objects := range doomed {
		if !inUse[prefix] {
			for _, o := range objects { // With any one gone, the pack is no longer whole.
				err = errors.Join(err, c.delete(ctx, o.Key))
			}
		}
	}
	return errors.Join(err, c.commit())
}

// expired reports whether a pack may go, given the whole ones of its series, newest first.
func (p *Pack) expired(series []*Pack, objects []Object, grace time.Duration) bool {
	prefix := p.Prefix()
	newer := slices.IndexFunc(series, func(other *Pack) bool { return other.Prefix() <= prefix })
	if newer < 0 {
		newer = len(series)
	}
	if p.whole() {
		return newer >= 2 && time.Since(series[newer-1].Published) >= grace
	}
	idle := time.Since(slices.MaxFunc(objects, func(a, b Object) int { return a.ModTime.Compare(b.ModTime) }).ModTime)
	return idle > Abandoned || newer > 0 && idle >= grace // With a newer one whole, it could never be the head.
}
