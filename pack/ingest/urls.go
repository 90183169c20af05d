package ingest

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/packsearch/packsearch/internal/address"
)

// The functions here take canonical URLs.

func withoutScheme(u string) string {
	_, rest, _ := strings.Cut(u, "://")
	return rest
}

func hostOf(u string) string {
	host, _, _ := strings.Cut(withoutScheme(u), "/")
	return host
}

// targetOf returns a URL's path and query.
func targetOf(u string) string { return withoutScheme(u)[len(hostOf(u)):] }

func pathOf(u string) string {
	p, _, _ := strings.Cut(targetOf(u), "?")
	return p
}

func rootOf(u string) string { return u[:len(u)-len(targetOf(u))] + "/" }

// withoutIndex returns the folder's URL for that of its index page.
func withoutIndex(u string) string {
	if folder, name := path.Split(u); (name == "index.html" || name == "index.htm") && !strings.Contains(folder, "?") {
		return folder
	}
	return u
}

// fileName returns the last part of a URL's path, as people read it.
func fileName(u string) string {
	name, _ := url.PathUnescape(path.Base(pathOf(u))) // A canonical URL has no bad escape.
	if name == "/" {
		return hostOf(u)
	}
	return strings.ToValidUTF8(name, "")
}

func plainestFirst(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// asBrowsersRead ignores line breaks in a link.
var asBrowsersRead = strings.NewReplacer("\n", "", "\r", "", "\t", "")

// resolve returns the canonical URL that a link leads to, or "" unless it is http or https.
// From https, a link to the same host stays on https.
func resolve(base, link string) string {
	link, _, _ = strings.Cut(asBrowsersRead.Replace(strings.TrimSpace(link)), "#")
	from, err := url.Parse(base)
	if err != nil {
		return ""
	}
	to, err := from.Parse(link)
	if err != nil {
		// As in "50%-off.html".
		if to, err = from.Parse(strings.ReplaceAll(link, "%", "%25")); err != nil {
			return ""
		}
	}
	canonical, host, _ := address.URL(to.String())
	if from.Scheme == "https" && host == from.Host {
		return "https://" + withoutScheme(canonical)
	}
	return canonical
}
