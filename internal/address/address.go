// Package address gives hosts and URLs one spelling each.
package address

import (
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/packsearch/packsearch/internal/invalid"
)

// maxURLBytes bounds a URL.
const maxURLBytes = 8192

// hostNames allows underscores, which real hosts have.
var hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.VerifyDNSLength(true), idna.CheckHyphens(false))

// Host returns a host in lower-case ASCII, without a trailing dot or port 80 or 443.
// The result has only letters, digits, "-", "_", dots between labels, and the
// colons and brackets of a port or an IPv6 address.
func Host(host string) (string, error) {
	name, port := host, ""
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		name, port = host[:i], host[i+1:]
	}
	name, ok := hostName(name)
	if number, err := strconv.ParseUint(port, 10, 16); port != "" && err != nil || !ok {
		return "", invalid.Errorf("%.100q is not a host name", host)
	} else if port != "" && number != 80 && number != 443 {
		name += ":" + strconv.FormatUint(number, 10)
	}
	return name, nil
}

func hostName(name string) (string, bool) {
	if inner, ok := strings.CutPrefix(name, "["); ok {
		ip, err := netip.ParseAddr(strings.TrimSuffix(inner, "]"))
		return "[" + ip.String() + "]", err == nil && ip.Is6() && ip.Zone() == "" && strings.HasSuffix(inner, "]")
	}
	name, err := hostNames.ToASCII(strings.TrimSuffix(name, "."))
	name = strings.TrimSuffix(name, ".")
	return name, err == nil && name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
}

// URL returns the canonical form of an http or https URL, and its host. It has no
// user, fragment or dot segments, and escapes only what must be escaped.
func URL(raw string) (canonical, host string, err error) {
	if len(raw) > maxURLBytes {
		return "", "", invalid.Errorf("the URL has %d bytes, and the limit is %d", len(raw), maxURLBytes)
	}
	raw, _, _ = strings.Cut(strings.TrimSpace(raw), "#")
	u, err := url.Parse(escape(raw))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", "", invalid.Errorf("%.200q is not an http or https URL", raw)
	}
	if host, err = Host(u.Host); err != nil {
		return "", "", err
	}
	u = u.ResolveReference(&url.URL{RawQuery: u.RawQuery})
	canonical = u.Scheme + "://" + host + "/" + strings.TrimPrefix(u.EscapedPath(), "/")
	if u.RawQuery != "" {
		canonical += "?" + u.RawQuery
	}
	return canonical, host, nil
}

// escape gives each byte after the host one spelling, as section 6.2.2 of RFC 3986 has it.
func escape(raw string) string {
	_, rest, _ := strings.Cut(raw, "://")
	start := strings.IndexAny(rest, "/?")
	if start < 0 {
		return raw
	}
	start += len(raw) - len(rest)
	b := []byte(raw[:start])
	for i := start; i < len(raw); i++ {
		c, literal := raw[i], "-._~!$&'()*+,;=:@/?[]"
		if c == '%' && i+2 < len(raw) {
			if value, err := strconv.ParseUint(raw[i+1:i+3], 16, 8); err == nil {
				c, literal, i = byte(value), "-._~", i+2
			}
		}
		if c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || strings.IndexByte(literal, c) >= 0 {
			b = append(b, c)
		} else {
			b = fmt.Appendf(b, "%%%02X", c)
		}
	}
	return string(b)
}

// Split reads a place as people type it: "example.gov/news", a whole URL, or "/news" with no host.
func Split(place string) (host, path string, ok bool) {
	const anyHost = "any.invalid"
	if strings.HasPrefix(place, "/") {
		place = anyHost + place
	}
	if !strings.Contains(place, "://") {
		place = "https://" + strings.TrimLeft(place, "*.")
	}
	canonical, host, err := URL(place)
	_, path, _ = strings.Cut(canonical, "://"+host)
	if host == anyHost {
		host = ""
	}
	return host, path, err == nil
}
