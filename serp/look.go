package serp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

// A look is a site, made safe and ready to display.
type look struct {
	packsearch.Site
	// These are on every page, and a template is slow to find an embedded struct's fields.
	Title, Home, Alert string
	// Style sets the site's colours.
	Style          template.CSS
	Image          *asset
	Header, Footer []siteLink

	policy  string
	fetched time.Time
}

type siteLink struct {
	Title string
	URL   template.URL
}

// policy has no form-action of 'self' alone, since browsers apply that to the redirect that follows a search.
const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; " +
	"form-action 'self' https: http:; frame-ancestors 'self'; style-src 'self'"

// plain is the look of a page about no site.
var plain = &look{policy: policy}

func newLook(site packsearch.Site, prefix string) *look {
	l := &look{Site: site, Header: safeLinks(site.HeaderLinks), Footer: safeLinks(site.FooterLinks), policy: policy, fetched: time.Now()}
	if l.Title, l.Alert = cmp.Or(site.Title, site.Name), site.Alert; web.IsURL(site.Home) {
		l.Home = site.Home
	}
	if contentType, image, ok := web.ParseImage(site.Logo); ok {
		l.Image = newAsset(prefix+"/search/logo?site="+url.QueryEscape(site.Name)+"&", contentType, image)
	}
	var rules string
	for _, part := range [...]string{"primary", "header", "footer"} {
		if color, ok := web.ParseColor(site.Colors[part]); ok {
			ink := web.Black
			if color.Contrasts(web.White) {
				ink = web.White
			}
			rules += fmt.Sprintf("--%s:%s;--on-%s:%s;", part, color, part, ink)
		}
	}
	if rules != "" {
		l.Style = template.CSS(":root{" + rules + "}")
		l.policy += " " + web.SourceHash(string(l.Style))
	}
	return l
}

func safeLinks(links []packsearch.Link) (safe []siteLink) {
	for _, link := range links {
		if web.IsLink(link.URL) {
			safe = append(safe, siteLink{link.Title, template.URL(link.URL)})
		}
	}
	return safe
}

// kinds returns those that visitors can filter by.
func (l *look) kinds() []string {
	if l.Filters != nil {
		return slices.Clip(l.Filters)
	}
	return []string{"host", "path", "type", "language", "tags", "changed"}
}

// looks spares a page its second request to the backend.
type looks struct {
	mu     sync.Mutex
	byName map[string]*look
}

const (
	lookLifetime = time.Second
	maxLooks     = 256
)

// look returns a look even with an error: the last one known, so that a site that is down is still itself.
func (h *handler) look(ctx context.Context, name string) (*look, error) {
	if h.directory == nil {
		return newLook(packsearch.Site{Name: name}, h.options.Prefix), nil
	}
	h.looks.mu.Lock()
	known := h.looks.byName[name]
	h.looks.mu.Unlock()
	if known != nil && time.Since(known.fetched) < lookLifetime {
		return known, nil
	}
	site, err := h.directory.Site(ctx, name)
	if errors.Is(err, packsearch.ErrInvalid) || errors.Is(err, packsearch.ErrNotFound) {
		return plain, packsearch.ErrNotFound
	} else if err != nil {
		return cmp.Or(known, plain), err
	}
	fresh := newLook(site, h.options.Prefix)
	h.looks.mu.Lock()
	defer h.looks.mu.Unlock()
	if h.looks.byName == nil || known == nil && len(h.looks.byName) >= maxLooks {
		h.looks.byName = map[string]*look{}
	}
	h.looks.byName[name] = fresh
	return fresh, nil
}

func (h *handler) logo(w http.ResponseWriter, r *http.Request) {
	if site, _ := h.look(r.Context(), r.FormValue("site")); site.Image != nil {
		site.Image.ServeHTTP(w, r)
	} else {
		http.NotFound(w, r)
	}
}
