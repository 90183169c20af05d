package query

import (
	"context"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/text"
)

// Suggest completes the last word of a prefix.
func (site *Site) Suggest(ctx context.Context, prefix string, scope Scope) (suggestions []string, err error) {
	suggestions = []string{}
	err = site.run(ctx, packsearch.Query{Text: prefix}, scope, func(s *search) {
		for _, reply := range s.ask(&Request{Expand: text.Fold(prefix)}) {
			for _, word := range reply.Words[:min(len(reply.Words), 8)] {
				if s.match(s.plan(parse(word), asTyped)).total > 0 {
					suggestions = append(suggestions, word)
				}
			}
		}
	})
	return suggestions, err
}
