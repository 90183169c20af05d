package overpack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/publish"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/store"
)

// A survey is one reading of the bucket, and the overpacks that it calls for. It does not change.
type survey struct {
	started  time.Time
	catalog  store.Catalog
	settings settings.All
	// groups holds the names of the groups that list each member.
	groups  map[string][]string
	targets map[store.ID]*target
}

// A target is what the pack of a domain or a group should be.
type target struct {
	// hosts holds the newest pack of each host that has pages, by name.
	hosts       []*store.Pack
	alias       string
	fingerprint string
	// changed is when the newest input was published, if that is all that can have changed.
	changed time.Time
}

func (t *target) retired() bool { return t.alias == store.Nobody }

func (t *target) info(pack *store.Pack) packsearch.PackInfo {
	info := pack.Info()
	if t.alias != "" && len(t.hosts) > 0 {
		info.Pages = t.hosts[0].Info().Pages
	}
	return info
}

// surveySince returns a survey that began after a time. Thousands of sites that are due at once share one.
func (o *OverPacker) surveySince(ctx context.Context, changed time.Time) (*survey, error) {
	select {
	case o.surveying <- struct{}{}:
		defer func() { <-o.surveying }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s := o.latest.Load(); s != nil && s.started.After(changed) {
		return s, nil
	}
	return o.survey(ctx)
}

func (o *OverPacker) survey(ctx context.Context) (_ *survey, err error) {
	if o.invalid != nil {
		return nil, o.invalid
	}
	s := &survey{started: time.Now(), groups: map[string][]string{}, targets: map[store.ID]*target{}}
	if s.settings, err = settings.Load(ctx, o.store, cmp.Or(o.latest.Load(), s).settings, o.options.Logger); err != nil {
		return nil, err
	}
	if s.catalog, err = o.store.Catalog(ctx); err != nil {
		return nil, err
	}
	members := map[store.ID][]*store.Pack{}
	for name, site := range s.settings {
		for _, member := range site.Members {
			s.groups[member] = append(s.groups[member], name)
			members[store.ID{Kind: store.Group, Name: name}] = nil
		}
	}
	for id := range s.catalog {
		if id.Kind == store.Host {
			for _, site := range o.sitesOf(id.Name, s) {
				members[site] = append(members[site], s.catalog.Head(id))
			}
		}
	}
	for id, hosts := range members {
		s.targets[id] = newTarget(id, hosts)
	}
	for id := range s.catalog {
		site := s.settings[id.Name]
		if s.targets[id] == nil && (id.Kind == store.Domain || id.Kind == store.Group && (site == nil || !site.Broken)) {
			s.targets[id] = aliasOf(store.Nobody)
		}
	}
	o.latest.Store(s)
	return s, nil
}

// sitesOf returns a host's domain and, unless the survey is nil, its groups.
func (o *OverPacker) sitesOf(host string, s *survey) (ids []store.ID) {
	if domain := o.domains.of(host); domain != "" {
		ids = append(ids, store.ID{Kind: store.Domain, Name: domain})
	}
	if s == nil {
		return ids
	}
	for name := range address.Lineage(host) {
		for _, group := range s.groups[name] {
			if id := (store.ID{Kind: store.Group, Name: group}); !slices.Contains(ids, id) { // Members may overlap.
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func aliasOf(host string) *target {
	fingerprint := store.NewFingerprint("")
	fingerprint.Add("alias", host)
	return &target{alias: host, fingerprint: fingerprint.String()}
}

func newTarget(id store.ID, members []*store.Pack) *target {
	slices.SortFunc(members, func(a, b *store.Pack) int { return cmp.Compare(a.Name, b.Name) })
	hosts := slices.DeleteFunc(slices.Clone(members), func(p *store.Pack) bool { return p.Info().Pages == 0 })
	t := &target{}
	if len(hosts) == 1 {
		t = aliasOf(hosts[0].Name)
	} else {
		fingerprint := publish.NewFingerprint()
		for _, host := range hosts {
			fingerprint.Add(host.Name, host.Prefix())
		}
		t.fingerprint = fingerprint.String()
	}
	t.hosts = hosts
	for _, host := range members {
		if id.Kind == store.Domain && host.Published.After(t.changed) {
			t.changed = host.Published
		}
	}
	return t
}

// confirm refuses a target that is smaller only because a listing left something out.
// Otherwise it notes the target's hosts for next time.
func (o *OverPacker) confirm(ctx context.Context, s *survey, id store.ID) error {
	t := s.targets[id]
	if id.Kind == store.Group && t.retired() {
		if err := o.confirmDeleted(ctx, id); err != nil {
			return err
		}
	}
	before, err := o.store.Members(ctx, id)
	if err != nil {
		return err
	}
	for _, host := range before {
		if s.catalog[store.ID{Kind: store.Host, Name: host}] != nil || !slices.Contains(o.sitesOf(host, s), id) {
			continue
		}
		// An emptied host has an empty pack. Only one that was removed from the bucket by hand has none.
		if there, err := o.store.HasHost(ctx, host); err != nil {
			return err
		} else if there {
			return fmt.Errorf("%w: no pack of its host %s is listed", packsearch.ErrUnavailable, host)
		}
	}
	var hosts []string
	for _, host := range t.hosts {
		hosts = append(hosts, host.Name)
	}
	if err := o.confirmListing(ctx, s, id); err != nil || slices.Equal(hosts, before) {
		return err
	}
	return o.store.SaveMembers(ctx, id, hosts)
}

// confirmListing checks that the bucket still shows a pack that the survey saw, since
// one that has begun to list nothing would have passed for empty in the other checks.
func (o *OverPacker) confirmListing(ctx context.Context, s *survey, id store.ID) error {
	if s.catalog.Head(id) == nil {
		return nil
	}
	head, err := o.store.Head(ctx, id)
	if err == nil && head == nil {
		return fmt.Errorf("%w: two listings of its packs disagree", packsearch.ErrUnavailable)
	}
	return err
}

func (o *OverPacker) confirmDeleted(ctx context.Context, group store.ID) error {
	file, err := settings.Read(ctx, o.store, group.Name)
	if err != nil {
		return err
	}
	if site, err := settings.Parse(file); err != nil || len(site.Members) > 0 {
		return fmt.Errorf("%w: its settings are there, but were not listed", packsearch.ErrUnavailable)
	}
	return nil
}
