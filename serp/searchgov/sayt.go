package searchgov

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/web"
)

const maxSuggestions = 5

// callbackName matches a JavaScript name, or a few joined by dots.
var callbackName = regexp.MustCompile(`^[A-Za-z_$][\w$]{0,99}(\.[A-Za-z_$][\w$]{0,99}){0,7}$`)

// An extra is a suggestion or, with Data, a best bet.
type extra struct {
	Section string `json:"section"`
	Label   string `json:"label"`
	Data    string `json:"data,omitempty"`
}

func (h *handler) sayt(w http.ResponseWriter, r *http.Request, values url.Values) {
	callback := values.Get("callback")
	if callback != "" && !callbackName.MatchString(callback) {
		send(w, r, http.StatusBadRequest, failure{[]string{"callback is invalid"}})
		return
	}
	body, err := h.suggestions(r, values)
	if err != nil {
		if status, message := h.explain(r, err); status != http.StatusBadRequest { // An unknown site has an empty body.
			send(w, r, status, failure{[]string{message}})
			return
		}
	}
	contentType := "application/json; charset=utf-8"
	if callback != "" {
		if contentType = "application/javascript; charset=utf-8"; body != nil {
			body = fmt.Appendf(nil, "%s(%s)", callback, body)
		}
	}
	web.Send(w, r, http.StatusOK, contentType, body)
}

func (h *handler) suggestions(r *http.Request, values url.Values) ([]byte, error) {
	site, typed := values.Get("name"), clean(values.Get("q"))
	if typed == "" {
		return nil, nil
	}
	suggestions, err := h.backend.Suggest(r.Context(), site, typed)
	if err != nil {
		return nil, err
	}
	suggestions = append([]string{}, suggestions[:min(len(suggestions), maxSuggestions)]...)
	if wanted := values.Get("extras"); wanted == "" || wanted == "false" {
		return json.Marshal(suggestions)
	}
	extras := []extra{}
	for _, suggestion := range suggestions {
		extras = append(extras, extra{Section: "default", Label: suggestion})
	}
	// Best bets match whole words, so half a word stands for its likeliest completion.
	for _, text := range append([]string{typed}, suggestions[:min(len(suggestions), 1)]...) {
		answer, err := h.backend.Search(r.Context(), packsearch.Query{Site: site, Text: text, Limit: 1, Verbatim: true})
		if err != nil {
			return nil, err
		}
		for _, bet := range answer.BestBets {
			extras = append(extras, extra{"Recommended Pages", bet.Title, bet.URL})
		}
		if len(answer.BestBets) > 0 {
			break
		}
	}
	return json.Marshal(extras)
}
