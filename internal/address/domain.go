package address

import (
	"iter"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Domain returns a host's domain: the nearest name above it for which isDomain is true, or else
// the one that the public suffix list gives. An IP address, a single label and a public suffix have none.
func Domain(host string, isDomain func(name string) bool) string {
	host = withoutPort(host)
	for name := range Lineage(host) {
		if isDomain(name) {
			return name
		}
	}
	if isIP(host) {
		return ""
	}
	domain, _ := publicsuffix.EffectiveTLDPlusOne(host)
	return domain
}

// Lineage yields a host and the names that it is under: www.va.gov:8443, www.va.gov, va.gov, gov.
func Lineage(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		name := withoutPort(host)
		if name != host && !yield(host) {
			return
		}
		for name != "" && yield(name) && !isIP(name) {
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

func isIP(name string) bool {
	_, err := netip.ParseAddr(strings.Trim(name, "[]"))
	return err == nil
}
