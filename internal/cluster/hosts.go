package cluster

import (
	"context"
	"slices"

	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/store"
)

// inherit works out the settings that answer queries. A group's pack keeps a member's pages for a while
// after its settings drop it, so a host is taken to be in every group that it was ever seen in.
func (c *Contents) inherit(ctx context.Context, bucket *store.Store, old *Contents) error {
	packed := map[string][]string{}
	for id := range c.Catalog {
		if id.Kind == store.Group && old.Catalog[id] == nil {
			members, err := bucket.Members(ctx, id)
			if err != nil {
				return err
			}
			for _, host := range members {
				packed[host] = append(packed[host], id.Name)
			}
		}
	}
	isDomain := func(name string) bool {
		head := c.Catalog.Head(store.ID{Kind: store.Domain, Name: name})
		return head != nil && head.Alias != store.Nobody
	}
	var hosts []settings.Host
	listed := c.stored.Groups()
	for id := range c.Catalog {
		if host := id.Name; id.Kind == store.Host {
			groups := slices.Concat(old.groups[host], packed[host], listed(host))
			slices.Sort(groups)
			c.groups[host] = slices.Compact(groups)
			hosts = append(hosts, settings.Host{Name: host, Domain: address.Domain(host, isDomain), Groups: c.groups[host]})
		}
	}
	c.Settings = c.stored.Inherit(hosts)
	return nil
}
