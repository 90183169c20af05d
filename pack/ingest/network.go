package ingest

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"time"
)

// reserved lists what is not on the public internet and that netip has no test for.
// The IPv6 ranges after the first embed an IPv4 address, which may be private.
var reserved = func() (prefixes []netip.Prefix) {
	for _, s := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"fec0::/10", "::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16",
	} {
		prefixes = append(prefixes, netip.MustParsePrefix(s))
	}
	return prefixes
}()

// nat64 is how a network with only IPv6 reaches IPv4.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(ip netip.Addr) bool {
	if ip = ip.Unmap().WithZone(""); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) })
}

var errPrivate = errors.New("a crawl that starts at a public address never goes to a private one")

// An addressGuard keeps a crawl that starts in public from private addresses.
// It judges each address as it is dialled, so a name that resolves anew cannot get past it.
type addressGuard struct {
	start  sync.Once
	public bool
}

func (g *addressGuard) check(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	public := isPublic(to.Addr())
	if g.start.Do(func() { g.public = public }); g.public && !public {
		return fmt.Errorf("%s is refused: %w", to.Addr(), errPrivate)
	}
	return nil
}

// newTransport returns the transport for one start. It uses no proxy, which would hide addresses from the guard.
func newTransport() http.RoundTripper {
	dialer := &net.Dialer{Control: new(addressGuard).check}
	return &http.Transport{
		DialContext: dialer.DialContext, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: parallelRequests,
		IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 1 << 20,
	}
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, _ := netip.ParseAddr(name)
	return name == "localhost" || ip.IsLoopback()
}
