package serp

import (
	_ "embed"
	"fmt"
	"hash/crc32"
	"net/http"
	"strings"

	"github.com/packsearch/packsearch/internal/web"
)

var (
	//go:embed assets/page.css
	stylesheet string
	//go:embed assets/typeahead.js
	script string
)

type assets struct{ Stylesheet, Script *asset }

func newAssets(prefix, moreCSS string) assets {
	return assets{
		newAsset(prefix+"/search/page.css?", "text/css; charset=utf-8", []byte(stylesheet+moreCSS)),
		newAsset(prefix+"/search/typeahead.js?", "text/javascript; charset=utf-8", []byte(script)),
	}
}

// An asset's URL changes with its content, so that a browser can keep it.
type asset struct {
	URL         string
	contentType string
	content     []byte
}

func newAsset(url, contentType string, content []byte) *asset {
	return &asset{fmt.Sprintf("%sv=%08x", url, crc32.ChecksumIEEE(content)), contentType, content}
}

func (a *asset) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(a.URL, "?"+r.URL.RawQuery) {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	// An SVG logo, opened by itself, must run no script.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; sandbox")
	web.Send(w, r, http.StatusOK, a.contentType, a.content)
}
