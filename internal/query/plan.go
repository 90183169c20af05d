package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/text"
)

// Caps on the work of one query. An answer says when one applied.
const (
	maxWords      = 64
	maxExpansions = 256
	maxExclusions = 16
	// Further quotes in a question are words, and no less found for that.
	maxBoostedPhrases = 4
)

// strictness is how much of a query a page must match.
type strictness int

const (
	asTyped strictness = iota
	phrasesAsWords
	someWords
)

// plan decides what matches a query and how it scores.
func (s *search) plan(p *parsed, level strictness) *Plan {
	question, language := p.isQuestion(), p.language()
	plan := &Plan{
		Conditions: slices.Concat(s.conditions, p.conditions), Count: s.query.Count, ByDate: s.query.ByDate,
		URLs: len(s.parts) > 1, Explain: s.query.Explain, Rerank: rerankedPages, Question: question, Words: int(p.positions),
	}
	if question {
		plan.Rerank = rerankedForQuestions
	}
	if plan.ByDate {
		plan.Rerank = 0
	}
	plan.Keep = max(plan.Rerank, s.query.Offset+s.query.Limit)

	words, capped := s.rarest(s.withSynonyms(p.words))
	var quoted []string
	if question || capped || level > asTyped {
		words, _ = s.rarest(splitCompounds(words, level == someWords))
		quoted = p.phrases[:min(len(p.phrases), maxBoostedPhrases)]
	} else {
		words, _ = s.rarest(joinPhrases(words, p.phrases))
	}
	for _, term := range p.without[:min(len(p.without), maxExclusions)] {
		plan.Without = append(plan.Without, s.expand(term))
	}
	if len(p.without) > maxExclusions {
		s.noteCap("words")
	}
	loose := question || level == someWords
	plan.Clauses = s.clauses(words, language, question, loose)
	s.weigh(plan, question)
	plan.boost(Term{Kind: titleTerm, Text: text.Key(p.sought)}, titleBoost, words)
	for i, phrase := range quoted {
		plan.boost(Term{Kind: phraseTerm, Text: phrase}, phraseBoost, slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.phrase != i+1 }))
	}

	for l := range text.Language(text.LanguageCount) {
		counting := plan.counting(l)
		switch {
		case level != someWords && (!question || p.typed[l] < questionWords):
			plan.Need[l] = uint8(counting)
		case plan.ByDate && level != someWords:
			plan.Need[l] = uint8(counting/2 + 1)
		}
		plan.Need[l] = max(plan.Need[l], 1)
	}
	return plan
}

// counting returns how many clauses count in a language.
func (plan *Plan) counting(l text.Language) (n int) {
	for i := range plan.Clauses {
		n += int(plan.Clauses[i].Counts >> l & 1)
	}
	return n
}

// clauses makes a clause of each distinct word. For now, its weight counts its repeats.
func (s *search) clauses(words []word, language text.Language, question, loose bool) []Clause {
	onlyStops := ^text.Languages(0)
	for _, w := range words {
		onlyStops &= w.stop
	}
	clauses := make([]Clause, 0, len(words))
	for _, w := range words {
		c := Clause{Term: s.expand(w.Term), Weight: 1, Counts: ^w.stop | onlyStops, Offset: w.offset}
		c.Loose, c.Late = question && c.Kind == wordTerm, !loose && w.several && c.Also == ""
		if c.Minor = !c.Counts.Has(language); c.Minor && loose {
			c.Counts = 0
		}
		if i := slices.IndexFunc(clauses, func(other Clause) bool { return other.Term == c.Term }); i >= 0 {
			clauses[i].Weight++
		} else if !c.Minor || !question {
			clauses = append(clauses, c)
		}
	}
	return clauses
}

// weigh gives each clause its weight by rarity.
func (s *search) weigh(plan *Plan, question bool) {
	request := &Request{}
	for _, c := range plan.Clauses {
		if c.Late {
			request.Spread = append(request.Spread, c.Term)
		} else {
			request.Count = append(request.Count, c.Term)
		}
	}
	replies := s.ask(request)
	for i := range plan.Clauses {
		c := &plan.Clauses[i]
		var spread Spread
		for _, reply := range replies {
			if c.Late {
				spread = Spread{spread.Whole + reply.Spreads[0].Whole, spread.Parts + reply.Spreads[0].Parts}
				reply.Spreads = reply.Spreads[1:]
			} else {
				spread.Whole, reply.Pages = spread.Whole+reply.Pages[0], reply.Pages[1:]
			}
		}
		if c.Pages = min(cmp.Or(spread.Whole, spread.Parts), s.totals.Pages); !question {
			c.Weight = 1
		}
		if c.Weight *= rarity(c.Pages, s.totals.Pages); c.Minor || question && text.IsVague(c.Text) {
			c.Weight *= stopWordWeight
		}
	}
}

// boost rewards a term by a multiple of what some of the query's words weigh.
func (plan *Plan) boost(term Term, times float32, words []word) {
	boost := Clause{Term: term}
	for _, c := range plan.Clauses {
		if c.Pages > 0 && slices.ContainsFunc(words, func(w word) bool { return w.Text == c.Text }) {
			boost.Weight += times * c.Weight
		}
	}
	plan.Boosts = append(plan.Boosts, boost)
}

// rarity is BM25's inverse document frequency.
func rarity(pages, all int) float32 {
	return float32(math.Log(1 + (float64(all-pages)+0.5)/(float64(pages)+0.5)))
}

// joinPhrases replaces the words that were in quotes with their phrases.
func joinPhrases(words []word, phrases []string) []word {
	if len(phrases) == 0 {
		return words
	}
	var joined []word
	for i, w := range words {
		if w.phrase == 0 {
			joined = append(joined, w)
		} else if i == 0 || words[i-1].phrase != w.phrase {
			joined = append(joined, word{Term: Term{Kind: phraseTerm, Text: phrases[w.phrase-1]}, offset: w.offset, several: w.several})
		} else {
			joined[len(joined)-1].several = true
		}
	}
	return joined
}

// splitCompounds replaces each compound of letters with its parts, which the whole
// as one word also matches. Identifiers are split only as the last resort.
func splitCompounds(words []word, identifiers bool) []word {
	split := make([]word, 0, len(words))
	var buffer [8]text.Token
	for _, w := range words {
		tokens, _ := text.Scan(buffer[:0], w.Text, 0)
		if len(tokens) < 2 || tokens[1].Flags&text.Linked == 0 || !isSplittable(w.Text, tokens, identifiers) {
			split = append(split, w)
			continue
		}
		parts, _ := nextCompound(tokens)
		for _, part := range parts {
			term := Term{Text: part.Text(w.Text), Also: strings.TrimSuffix(text.Fold(w.Text)+"\n"+w.Also, "\n")}
			split = append(split, word{Term: term, offset: w.offset + int(part.Position), stop: text.StopIn(text.Lower(term.Text)), phrase: w.phrase})
		}
	}
	return split
}

// isSplittable keeps "I-9" and "3.5" whole, since their parts match nearly any page.
func isSplittable(s string, tokens []text.Token, identifiers bool) bool {
	if !strings.ContainsAny(s, "0123456789") {
		return true
	}
	return identifiers && slices.ContainsFunc(tokens, func(t text.Token) bool {
		return t.Flags&text.Joined == 0 && t.End-t.Start >= 4 && s[t.Start] > '9'
	})
}

// rarest keeps the rarest of too many words, leaving out first those that no page has.
func (s *search) rarest(words []word) (kept []word, capped bool) {
	if len(words) <= maxWords {
		return words, false
	}
	places := map[Term]int{}
	var folded []string
	var terms []Term
	for _, w := range words {
		if _, seen := places[w.Term]; !seen {
			places[w.Term] = len(terms)
			terms, folded = append(terms, w.Term), append(folded, text.Fold(w.Text))
		}
	}
	if len(terms) <= maxWords {
		return words, false
	}
	pages := s.count(&Request{Estimate: folded})
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(uint(pages[places[a]]-1), uint(pages[places[b]]-1)) })
	for _, term := range terms[maxWords:] {
		delete(places, term)
	}
	s.noteCap("words")
	return slices.DeleteFunc(slices.Clone(words), func(w word) bool {
		_, keep := places[w.Term]
		return !keep
	}), true
}

// expand lists the words that a prefix stands for. All the prefixes of a query share one cap.
func (s *search) expand(term Term) Term {
	if term.Kind != prefixTerm {
		return term
	}
	words := mergeEntries(s.ask(&Request{Expand: term.Text}), byShortness)
	if limit := max(maxExpansions/max(strings.Count(s.query.Text, "*"), 1), 1); len(words) > limit {
		words = words[:limit]
		s.noteCap("prefix")
	}
	term.Also = keysOf(words)
	return term
}

func (s *search) noteCap(name string) {
	if !slices.Contains(s.answer.Capped, name) {
		s.answer.Capped = append(s.answer.Capped, name)
	}
}

// conditionsOf lists a filter's kinds in a fixed order.
func conditionsOf(filter packsearch.Filter, like Condition) (conditions []Condition) {
	for like.Kind, like.Values = range filter {
		if len(like.Values) > 0 {
			conditions = append(conditions, like)
		}
	}
	slices.SortFunc(conditions, func(a, b Condition) int { return cmp.Compare(a.Kind, b.Kind) })
	return conditions
}
