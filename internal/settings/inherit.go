package settings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
)

// A Host is one that has a pack.
type Host struct {
	Name, Domain string
	// Groups may have its pages in their packs, whatever their settings now say.
	Groups []string
}

// Inherit returns the settings that answer queries. What a host's or its domain's settings
// hide on that host is hidden by every site that includes it, with or without settings of its own.
func (all All) Inherit(hosts []Host) All {
	heirs := All{}
	for _, host := range hosts {
		for _, owner := range slices.Compact([]string{host.Name, host.Domain}) {
			from := cmp.Or(all[owner], &Settings{})
			hidden := from.hiddenOn(host.Name)
			if len(hidden) == 0 && !from.Broken {
				continue
			}
			for _, site := range slices.Concat([]string{host.Name, host.Domain}, host.Groups) {
				if site != owner && site != "" {
					heirs.adopt(site, all[site]).inherit(from, hidden)
				}
			}
		}
	}
	for _, heir := range heirs {
		heir.hide()
	}
	for name, s := range all {
		heirs[name] = cmp.Or(heirs[name], s)
	}
	return heirs
}

// adopt returns a site's settings, which start as a copy of its own that can be changed.
func (all All) adopt(site string, own *Settings) *Settings {
	if all[site] == nil {
		s := *cmp.Or(own, &Settings{})
		all[site], s.hidden = &s, places{}
		if own != nil {
			maps.Copy(s.hidden, own.hidden)
		}
	}
	return all[site]
}

func (s *Settings) inherit(from *Settings, hidden []place) {
	if from.Broken { // What it hides is not known.
		s.Broken, s.brokenSite = true, from.brokenSite
	}
	for _, p := range hidden {
		s.hidden[p] = true
	}
}

// hide takes the hidden places out of the scope, the best bets and the redirects, and changes nothing that a copy shares.
func (s *Settings) hide() {
	s.scope.Hidden = packsearch.Filter{}
	for p := range s.hidden {
		kind := "url"
		if p.isFolder {
			kind = "path"
		}
		s.scope.Hidden[kind] = append(s.scope.Hidden[kind], p.String())
	}
	for _, values := range s.scope.Hidden {
		slices.Sort(values) // Their pages are cached by the list.
	}
	s.redirects = slices.DeleteFunc(slices.Clone(s.redirects), func(r redirect) bool { return s.hidden.have(webURL(r.url)) })
	s.bestBets.all = slices.Clone(s.bestBets.all)
	for i, bet := range s.bestBets.all {
		s.bestBets.all[i].Inactive = bet.Inactive || s.hidden.have(bet.URL)
	}
}

// hiddenOn returns the places that the site's own file hides on a host, each with that host.
func (s *Settings) hiddenOn(host string) []place {
	list := slices.Concat(s.written[""], s.written[host])
	for i := range list {
		list[i].host = host
	}
	return list
}

// Groups returns the function that lists the groups which have a host among their members, some perhaps twice.
func (all All) Groups() func(host string) []string {
	byMember := map[string][]string{}
	for name, s := range all {
		for _, member := range s.Members {
			byMember[member] = append(byMember[member], name)
		}
	}
	return func(host string) (groups []string) {
		for name := range address.Lineage(host) {
			groups = append(groups, byMember[name]...)
		}
		return groups
	}
}
