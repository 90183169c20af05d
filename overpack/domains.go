package overpack

import (
	"fmt"
	"iter"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/packsearch/packsearch/internal/address"
)

// domains holds the overrides of the public suffix list, in canonical form.
type domains map[string]bool

func newDomains(overrides []string) (domains, error) {
	d := domains{}
	for _, override := range overrides {
		name, wild := strings.CutPrefix(override, "*.")
		name, err := address.Host(name)
		if err != nil {
			return nil, fmt.Errorf("the domain %q: %w", override, err)
		}
		if wild {
			name = "*." + name
		}
		d[name] = true
	}
	return d, nil
}

// of returns a host's domain. An IP address, a single label and a public suffix have none.
func (d domains) of(host string) string {
	for name := range lineage(withoutPort(host)) {
		if _, parent, _ := strings.Cut(name, "."); d[name] || d["*."+parent] {
			return name
		}
	}
	if name := withoutPort(host); !isAddress(name) {
		domain, _ := publicsuffix.EffectiveTLDPlusOne(name)
		return domain
	}
	return ""
}

// lineage yields a host and the names that it is under: www.va.gov:8443, www.va.gov, va.gov, gov.
func lineage(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		name := withoutPort(host)
		if name != host && !yield(host) {
			return
		}
		for name != "" && yield(name) && !isAddress(name) {
			_, name, _ = strings.Cut(name, ".")
		}
	}
}

func withoutPort(host string) string {
	if _, port, err := net.SplitHostPort(host); err == nil {
		return strings.TrimSuffix(host, ":"+port)
	}
	return host
}

func isAddress(name string) bool {
	_, err := netip.ParseAddr(strings.Trim(name, "[]"))
	return err == nil
}
