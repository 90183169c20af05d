package serp

import (
	"net/http"
	"net/url"

	"github.com/packsearch/packsearch"
)

type homeView struct {
	*view
	Sites, FacetSets []choice
}

func (h *handler) home(w http.ResponseWriter, r *http.Request) {
	if h.directory == nil || h.options.Site != "" {
		h.search(w, r)
		return
	}
	view := homeView{view: h.view(r.URL.Query(), plain)}
	view.Title = view.T["sites"]
	sites, err := h.directory.Sites(r.Context())
	if err != nil {
		h.fail(w, r, view.view, err)
		return
	}
	for _, site := range sites {
		view.Sites = append(view.Sites, choice{
			Label: site.Name, Count: view.T.count("pages", site.Pages), URL: state{"site": {site.Name}}.link(view.Prefix + "/search"),
		})
	}
	if faceter, ok := h.searcher.(packsearch.Faceter); ok && h.options.FacetPath != "" {
		sets, _ := faceter.Facet(r.Context(), packsearch.FacetQuery{Limit: packsearch.MaxLimit}) // Not every Faceter lists its sets.
		for _, set := range sets.Values {
			view.FacetSets = append(view.FacetSets, choice{Label: set.ID, Count: view.T.count("rows", int(set.Count)), URL: h.options.FacetPath + url.PathEscape(set.ID)})
		}
	}
	h.render(w, r, http.StatusOK, plain, "home.html", &view)
}
