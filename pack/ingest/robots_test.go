package ingest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRobots(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ text, allowed, refused string }{
		{all + "Disallow:", "/ /a", ""},
		{all + "Disallow: /a # why\nAllow: /a/b", "/ /A /a/b/c", "/a /ab /a/c"},
		{all + "Disallow: /a\nAllow: /a", "/a", ""},
		{all + "Allow: /page\nDisallow: /*.htm", "/page", "/page.htm"},
		{all + "Disallow: /*.pdf$\nDisallow: /*?*sort=\nDisallow: /x$", "/a.pdf?b /a?b /xy", "/a.pdf.pdf /a?b&sort=c /x"},
		{all + "Disallow: /niños\nDisallow: /%62\nDisallow: /c%2A", "/cd", "/ni%C3%B1os /b /c*"},
		{all + "Disallow: /\n\nUser-agent: PackSearch/2\nUser-agent: other\nDisallow: /a\nUser-agent: packsearch\nDisallow: /b", "/c", "/a /b"},
		{all + "Disallow: /\nUser-agent: packsearch\n", "/a", ""},
		{"Disallow: /\nUser-agent: pack\nDisallow: /", "/a", ""},
		{"\ufeffUSER-AGENT : *\rSitemap: /s.xml\r\rdisallow:/a\r", "/b", "/a"},
	} {
		r := parseRobots(c.text, "packsearch")
		for _, path := range strings.Fields(c.allowed) {
			assert.True(t, r.allows(site+path), "%q should allow %s", c.text, path)
		}
		for _, path := range strings.Fields(c.refused) {
			assert.False(t, r.allows(site+path), "%q should refuse %s", c.text, path)
		}
	}
}

// The guard is called as the dialler calls it, and nothing is dialled.
func TestAPublicStartNeverLeadsToAPrivateAddress(t *testing.T) {
	var public, private addressGuard
	assert.NoError(t, public.check("tcp", "203.0.113.7:443", nil))
	assert.NoError(t, private.check("tcp", "127.0.0.1:8080", nil))
	for _, ip := range strings.Fields(`127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
		[::1] [::] [fd00::1] [fe80::1%eth0] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::]`) {
		assert.ErrorIs(t, public.check("tcp", ip+":80", nil), errPrivate, ip)
		assert.NoError(t, private.check("tcp", ip+":80", nil), ip)
	}
	for _, ip := range []string{"198.51.100.1", "[2001:db8::1]", "[64:ff9b::cb00:7107]"} {
		assert.NoError(t, public.check("tcp", ip+":80", nil), ip)
	}
}
