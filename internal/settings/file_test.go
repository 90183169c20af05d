package settings

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

func TestMistakesAreNamed(t *testing.T) {
	for file, message := range map[string]string{
		"name: A\ntitle: B":                                                 `line 2: unknown key "title"`,
		"best_bets:\n- title: A\n  link: b":                                 `line 3: unknown key "link"`,
		"hidden: [/a]\nhidden: [/b]":                                        "line 2: mapping key",
		"name: A\n---\nhidden: [/a]":                                        "line 2: a second document",
		"hidden: /a":                                                        "line 1: expected a list",
		"hidden:\n- /a\n- drafts/b":                                         `line 3: "drafts/b" is not a page`,
		"hidden:\n- /a*.pdf":                                                "line 2",
		"hidden:\n  /a\n  /b":                                               "expected a list",
		"hidden:\n- /a\n  /b":                                               "line 2",
		"hidden:\n- a.gov/a, a.gov/b":                                       "line 2",
		"hidden:\n- https://a.gov/a https://a.gov/b":                        "line 2",
		"colors:\n  primary: #005ea2":                                       "line 2: the primary colour must be like",
		"colors:\n  primary: '#ffcc00'":                                     "line 2: links in #ffcc00 would be hard to read",
		"home: 'javascript:alert(1)'":                                       "line 1",
		"redirects: [{queries: [a], url: //b.gov}]":                         "line 1",
		"redirects: [{queries: ['?'], url: 'https://b.gov'}]":               "entry 1 of redirects",
		"header_links: [{title: A}]":                                        "entry 1 of header_links needs a title and a url",
		"members: ['https://a.gov']":                                        "line 1",
		"language: klingon please":                                          "line 1",
		"filters: [colour]":                                                 "line 1",
		"synonyms: [[alone]]":                                               "entry 1 of synonyms",
		"logo: data:text/html;base64,PGk+":                                  "the logo",
		"best_bets: [{title: A, url: 'https://a.gov', end: 1/2/25}]":        "is not a date",
		"collections: [{name: A, folders: [/a]}, {name: a, folders: [/b]}]": "entry 2 of collections",
		strings.Repeat("#", MaxFileBytes+1):                                 "the limit",
	} {
		_, err := Parse([]byte(file))
		assert.ErrorIs(t, err, packsearch.ErrInvalid, "%.80s", file)
		assert.ErrorContains(t, err, message, "%.80s", file)
	}
}

func TestMembersAreCanonical(t *testing.T) {
	s, err := Parse([]byte("\ufeff---\r\nmembers: [B.gov., 'a.gov:443', b.gov, bücher.example]\r\n---\r\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a.gov", "b.gov", "xn--bcher-kva.example"}, s.Members)
}

func TestPlaces(t *testing.T) {
	var f file
	require.NoError(t, f.decode([]byte(`hidden: ["HTTP://A.gov/page/#top", /drafts/*, b.gov/*, a.gov/año, /Annual report.pdf]`)))
	for url, want := range map[webURL]bool{
		"https://a.gov/page": true, "https://a.gov/page/": true, "https://a.gov/page/more": false, "https://c.gov/page": false,
		"https://c.gov/drafts": true, "https://c.gov/drafts?a": true, "https://c.gov/drafts/a/b": true, "https://c.gov/drafts-policy": false,
		"https://b.gov": true, "https://b.gov/a": true, "https://a.gov/a%c3%b1o": true, "https://a.gov/Annual%20report.pdf": true,
	} {
		assert.Equal(t, want, newPlaces(f.Hidden).have(url), url)
	}
}

func TestABestBetRunsThroughItsLastDay(t *testing.T) {
	s, err := Parse([]byte("best_bets: [{title: Fireworks, url: 'https://a.gov', start: 2025-07-01, end: 2025-07-04}]"))
	require.NoError(t, err)
	first := time.Date(2025, 7, 1, 0, 0, 0, 0, time.UTC)
	for after, want := range map[time.Duration]int{-1: 0, 0: 1, 96*time.Hour - 1: 1, 96 * time.Hour: 0} {
		assert.Len(t, s.bestBets.match("fireworks", first.Add(after)), want, after)
	}
}

func TestInheritedPlacesLeaveBestBetsAndRedirects(t *testing.T) {
	all := All{}
	for name, file := range map[string]string{
		"www.a.gov": "hidden: [/old]",
		"a.gov":     "{best_bets: [{title: Old, url: 'https://www.a.gov/old'}], redirects: [{queries: [old], url: 'https://www.a.gov/old'}]}",
	} {
		s, err := Parse([]byte(file))
		require.NoError(t, err)
		all[name] = s
	}
	heir := all.Inherit([]Host{{Name: "www.a.gov", Domain: "a.gov"}})["a.gov"]
	assert.Equal(t, packsearch.Filter{"url": {"www.a.gov/old"}}, heir.scope.Hidden)
	assert.Empty(t, heir.redirects)
	assert.Empty(t, heir.bestBets.match("old", time.Now()))

	// What is stored is unchanged, for when the page is shown again.
	assert.Empty(t, all["a.gov"].hidden)
	assert.Len(t, all["a.gov"].redirects, 1)
	assert.Len(t, all["a.gov"].bestBets.match("old", time.Now()), 1)
}
