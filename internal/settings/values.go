package settings

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	languages "golang.org/x/text/language"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/web"
)

// The kinds of value in a settings file.
type (
	href     string
	webURL   string
	language string
	kind     string
	host     string
	folder   string
	day      struct{ time.Time }
)

const maxLogoBytes = 256 << 10

// expect is nil if ok, and else an error after which decoding goes on, so that all are reported at once.
func expect(node *yaml.Node, ok bool, what string) error {
	if ok && node.Kind == yaml.ScalarNode {
		return nil
	}
	return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: %.100q is not %s", node.Line, node.Value, what)}}
}

func (v *href) UnmarshalYAML(node *yaml.Node) error {
	*v = href(node.Value)
	return expect(node, web.IsLink(node.Value), "an http, https, mailto or tel URL")
}

func (v *webURL) UnmarshalYAML(node *yaml.Node) error {
	*v = webURL(node.Value)
	return expect(node, web.IsURL(node.Value), "an http or https URL")
}

// CheckLogo refuses what is not a small image as a data: URL.
func CheckLogo(dataURL string) error {
	if _, image, ok := web.ParseImage(dataURL); !ok || len(image) > maxLogoBytes {
		return fmt.Errorf("it must be an SVG, PNG, JPEG, GIF or WebP image of at most %d KiB", maxLogoBytes>>10)
	}
	return nil
}

func (v *language) UnmarshalYAML(node *yaml.Node) error {
	_, err := languages.Parse(node.Value)
	*v = language(strings.ReplaceAll(node.Value, "_", "-"))
	return expect(node, err == nil, "a language tag, such as en or es")
}

func (v *kind) UnmarshalYAML(node *yaml.Node) error {
	*v = kind(node.Value)
	ok := query.Check(packsearch.Query{Count: []string{node.Value}}) == nil && !strings.Contains(node.Value, ":")
	return expect(node, ok, "one of host, path, language, type, tags, fields.NAME, created and changed")
}

func (v *host) UnmarshalYAML(node *yaml.Node) error {
	name, err := address.Host(node.Value)
	*v = host(name)
	return expect(node, err == nil, "a host or a domain, such as example.gov")
}

func (v *day) UnmarshalYAML(node *yaml.Node) (err error) {
	v.Time, err = time.Parse(time.DateOnly, node.Value)
	return expect(node, err == nil, "a date, such as 2025-07-04")
}

func (v *folder) UnmarshalYAML(node *yaml.Node) error {
	p, ok := parsePlace(node.Value)
	*v = folder(p.String())
	return expect(node, ok, "a folder, such as www.example.gov/news or /news")
}

// A place is a page or, when written with a final "/*", all that is in a folder.
type place struct {
	host, path string // No host is any, and the path has no final slash.
	isFolder   bool
}

func (p *place) UnmarshalYAML(node *yaml.Node) error {
	var ok bool
	*p, ok = parsePlace(node.Value)
	return expect(node, ok, "a page, such as www.example.gov/old.html, or a folder, such as /drafts/*")
}

// parsePlace refuses what would match nothing in silence: other wildcards, a path without its first slash, and two places in one.
func parsePlace(written string) (place, bool) {
	written = strings.TrimSpace(written)
	isFolder := strings.HasSuffix(written, "/*")
	if isFolder {
		written = strings.TrimSuffix(written, "*")
	}
	host, path, ok := address.Split(written)
	hasHost := strings.ContainsAny(host, ".:") || strings.Contains(written, "://")
	return place{host, strings.TrimSuffix(path, "/"), isFolder}, ok && (host == "" || hasHost) && !mistaken.MatchString(written)
}

var mistaken = regexp.MustCompile(`\*|^//|\s\S*://|\s/|\s[\w.-]+\.[a-z]+/`)

func (p place) String() string {
	if p.path == "" {
		return p.host + "/"
	}
	return p.host + p.path
}

type places map[place]bool

func newPlaces(list []place) places {
	set := places{}
	for _, p := range list {
		set[p] = true
	}
	return set
}

// have reports whether a URL is one of the pages, or in one of the folders.
func (set places) have(url webURL) bool {
	host, path, _ := address.Split(string(url))
	has := func(path string, isFolder bool) bool {
		return set[place{host, path, isFolder}] || set[place{"", path, isFolder}]
	}
	for i := range path {
		if (path[i] == '/' || path[i] == '?') && has(path[:i], true) {
			return true
		}
	}
	return has(path, true) || has(strings.TrimSuffix(path, "/"), false)
}
