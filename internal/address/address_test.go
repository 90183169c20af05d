package address

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

func TestURL(t *testing.T) {
	for raw, want := range map[string]string{
		" HTTPS://Example.GOV.:443 ":             "https://example.gov/",
		"http://user:secret@example.gov:8080/#a": "http://example.gov:8080/",
		"https://bücher.example/año nuevo?q=ñ":   "https://xn--bcher-kva.example/a%C3%B1o%20nuevo?q=%C3%B1",
		"https://example.gov/%7ea/%2e%2e/b%2fc":  "https://example.gov/b%2Fc",
		"https://example.gov/../../50%":          "https://example.gov/50%25",
		"https://example.gov?a=1&b=%26":          "https://example.gov/?a=1&b=%26",
		"http://[0:0::1]:81/A":                   "http://[::1]:81/A",
		"https://my_site.example.gov/a/":         "https://my_site.example.gov/a/",
	} {
		got, _, err := URL(raw)
		require.NoError(t, err, raw)
		assert.Equal(t, want, got)
		again, _, _ := URL(got)
		assert.Equal(t, got, again)
	}
	for _, raw := range []string{"", "example.gov/a", "javascript:alert(1)", "file:///etc", "https://../a", "https:///a", "https://a/" + strings.Repeat("x", maxURLBytes)} {
		_, _, err := URL(raw)
		assert.ErrorIs(t, err, packsearch.ErrInvalid, raw)
	}
}

func TestNoHostLeavesItsFolder(t *testing.T) {
	for _, host := range []string{"", ".", "..", "a..b", ".a", "a/b", `a\b`, "a／b", "a b", "a:x", "a:99999", "[::1%eth0]", "a\x00", strings.Repeat("a.", 200)} {
		_, err := Host(host)
		assert.ErrorIs(t, err, packsearch.ErrInvalid, host)
	}
}
