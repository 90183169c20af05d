package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/text"
)

// addFeedback reranks a question's best pages by the words that mark out the very best.
// A question seldom has all the words that its answers use.
func (s *search) addFeedback(plan *Plan, head []Candidate) {
	if len(head) <= feedbackPages {
		return
	}
	best, shares := head[:feedbackPages], map[string]float32{}
	replies := s.askAbout(best, func(pages []uint32) *Request { return &Request{Sample: pages} })
	for rank, c := range best {
		reply := replies[c.part]
		words := strings.Fields(reply.Samples[0])
		// A page far ahead of the others speaks for itself, and a short one says less.
		lead := c.Score / best[0].Score
		share := lead * lead * lead * lead / float32((rank+2)*(len(words)+feedbackWords/4))
		for _, word := range words {
			shares[word] += share
		}
		reply.Samples = reply.Samples[1:]
	}
	byShare := func(a, b string) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b)) }
	words := slices.SortedFunc(maps.Keys(shares), byShare)
	words = words[:min(len(words), 3*feedbackTerms)]
	folded := make([]string, len(words))
	for i, word := range words {
		folded[i] = text.Unaccent(word)
	}
	for i, pages := range s.count(&Request{Estimate: folded}) {
		shares[words[i]] *= rarity(min(pages, s.totals.Pages), s.totals.Pages)
	}
	slices.SortFunc(words, byShare)

	var total float32
	for _, word := range words[:min(len(words), feedbackTerms)] {
		plan.Feedback, total = append(plan.Feedback, Clause{Term: Term{Text: word, Loose: true}, Weight: shares[word]}), total+shares[word]
	}
	for i := range plan.Feedback {
		plan.Feedback[i].Weight *= feedbackWeight * head[feedbackPages-1].Score / total
	}
	replies = s.askAbout(head, func(pages []uint32) *Request { return &Request{Plan: plan, Rescore: pages} })
	for i := range head {
		reply := replies[head[i].part]
		head[i].Score, reply.Scores = head[i].Score+reply.Scores[0], reply.Scores[1:]
	}
}

// sample returns the telling words of a page's title and opening.
func (j *job) sample(page uint32) string {
	title, language := text.Clip(j.index.Page(page).Title, maxSnippet), j.index.Row(page).Language
	j.tokens, _ = text.Scan(j.tokens[:0], title, 0)
	j.index.Excerpt(&j.excerpt, page, 0, 0, feedbackWords)
	words := j.snippet[:0]
	add := func(s string, tokens []text.Token) {
		for _, token := range tokens {
			if token.Position >= feedbackWords || token.End-token.Start < 3 || token.Flags&(text.Joined|text.Unspaced) != 0 {
				continue
			}
			if word := text.Lower(token.Text(s)); !text.StopIn(word).Has(language) && !text.IsVague(word) && isSpelt(word) {
				words = append(append(words, word...), ' ')
			}
		}
	}
	add(title, j.tokens)
	add(j.excerpt.Text, j.excerpt.Tokens)
	j.snippet = words
	return string(words)
}
