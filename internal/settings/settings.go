// Package settings reads each site's settings and applies them to its queries.
package settings

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/text"
)

// Settings are one site's. Their methods work on nil, a site with none.
type Settings struct {
	// Members makes the site a group of these hosts and domains. They are canonical and sorted.
	Members []string
	// Broken is set when the site's file cannot be parsed, and no earlier one is known.
	// Nothing is then known of the site, not even its members, and it answers no query.
	Broken bool
	// brokenSite is this one, or one whose pages it includes.
	brokenSite string

	display     packsearch.Site
	accessKey   string
	hidden      places             // with those inherited
	written     map[string][]place // those of its own file, by host
	scope       query.Scope
	collections map[string]packsearch.Filter // by ID and by name, in lower case
	bestBets    bestBets
	redirects   []redirect // sorted by key
	stamp       string
}

// A redirect is one query that leads to a URL.
type redirect struct{ key, query, url string }

func (s *Settings) errBroken() error {
	return fmt.Errorf("%w: the site's settings cannot be read: store those of %s again", packsearch.ErrUnavailable, s.brokenSite)
}

// Search answers a query of the site. Every query passes through here.
func (s *Settings) Search(ctx context.Context, site *query.Site, q packsearch.Query) (packsearch.Results, error) {
	s = cmp.Or(s, &Settings{})
	typed := strings.TrimSpace(q.Text)
	scope, err := s.scopeOf(q)
	if err == nil && (len(q.Within) > 0 || q.AnyOf != "") {
		err = refine(&q, &scope)
	}
	if err != nil {
		return packsearch.Results{}, err
	}
	answer, err := site.Search(ctx, q, scope)
	if q.AnyOf != "" { // The word that stands for them was not typed.
		added := strings.TrimPrefix(strings.TrimSpace(q.Text), typed)
		answer.Corrected, answer.DidYouMean = strings.TrimSuffix(answer.Corrected, added), strings.TrimSuffix(answer.DidYouMean, added)
	}
	if err != nil || q.Offset > 0 || len(s.redirects)+len(s.bestBets.all) == 0 {
		return answer, err
	}
	key := text.Key(typed)
	if from := s.redirectsFrom(key); len(from) > 0 && from[0].key == key {
		answer.Redirect = from[0].url
	}
	if answer.BestBets = s.bestBets.match(key, time.Now()); answer.BestBets == nil {
		answer.BestBets = s.bestBets.match(text.Key(answer.Corrected), time.Now())
	}
	return answer, nil
}

func (s *Settings) scopeOf(q packsearch.Query) (query.Scope, error) {
	scope := s.scope
	switch {
	case s.Broken:
		return scope, s.errBroken()
	case s.accessKey != "" && q.AccessKey != "" && subtle.ConstantTimeCompare([]byte(s.accessKey), []byte(q.AccessKey)) == 0:
		return scope, invalid.Errorf("access_key is invalid")
	case q.Collection == "":
		return scope, nil
	}
	folders := s.collections[strings.ToLower(q.Collection)]
	if folders == nil {
		return scope, invalid.Errorf("the site has no collection %.40q", q.Collection)
	}
	scope.Within = append(slices.Clip(scope.Within), folders)
	return scope, nil
}

// refine puts a query's Within and AnyOf in the engine's terms: a scope, and a word with synonyms.
func refine(q *packsearch.Query, scope *query.Scope) error {
	if err := cmp.Or(query.CheckLimits(q.Text+q.AnyOf, 0, 0, q.Filter, q.Exclude, q.Within), query.Check(packsearch.Query{Filter: q.Within})); err != nil {
		return err
	}
	scope.Within = append(slices.Clip(scope.Within), q.Within)
	words, typed := strings.Fields(text.Key(q.AnyOf)), strings.Fields(text.Key(q.Text))
	if len(words) > maxSynonyms {
		return invalid.Errorf("there are %d words to choose from, and the limit is %d", len(words), maxSynonyms)
	}
	if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(typed, word) }) {
		synonyms := query.Synonyms{}
		maps.Copy(synonyms, scope.Synonyms)
		synonyms[words[0]] = slices.Concat(synonyms[words[0]], words[1:])
		q.Text, scope.Synonyms = strings.TrimSpace(strings.TrimSpace(q.Text)+" "+words[0]), synonyms
	}
	return nil
}

// redirectsFrom returns the redirects whose keys are not less than key.
func (s *Settings) redirectsFrom(key string) []redirect {
	i, _ := slices.BinarySearchFunc(s.redirects, key, func(r redirect, key string) int { return strings.Compare(r.key, key) })
	return s.redirects[i:]
}

const maxSuggestedRedirects = 2

// Suggest completes a prefix on the site. Queries that redirect come first.
func (s *Settings) Suggest(ctx context.Context, site *query.Site, prefix string) ([]string, error) {
	if s = cmp.Or(s, &Settings{}); s.Broken {
		return nil, s.errBroken()
	}
	suggestions, err := site.Suggest(ctx, prefix, s.scope)
	if err != nil || len(s.redirects) == 0 {
		return suggestions, err
	}
	key := text.Key(prefix)
	from := s.redirectsFrom(key)
	for _, r := range slices.Backward(from[:min(len(from), maxSuggestedRedirects)]) {
		if key != "" && strings.HasPrefix(r.key, key) {
			suggestions = slices.DeleteFunc(suggestions, func(other string) bool { return text.Key(other) == r.key })
			suggestions = slices.Insert(suggestions, 0, r.query)
		}
	}
	return suggestions, nil
}

// Display returns what the results page shows of the site: no key, and nothing that is hidden.
func (s *Settings) Display(name string, pages int) packsearch.Site {
	site := cmp.Or(s, &Settings{}).display
	site.Name, site.Pages = name, pages
	return site
}
