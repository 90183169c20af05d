package query

import (
	"slices"
)

// forgive matches a query as typed or, if no page does, the nearest thing that has results.
// The visitor's filters play no part in choosing it, so that counts agree with what a click returns.
func (s *search) forgive(p *parsed) found {
	typed := s.plan(p, asTyped)
	question, spelling := p.isQuestion(), !s.query.Verbatim
	var f found
	if !question || !spelling {
		if f = s.match(typed); f.exists {
			if spelling {
				s.answer.DidYouMean = s.didYouMean(p, typed)
			}
			return f
		}
	}
	plan, corrected := typed, ""
	if spelling {
		if corrected = s.correctUnknown(p, typed); corrected != "" {
			p = parse(corrected)
			plan = s.plan(p, asTyped)
		}
		if question || corrected != "" {
			if f = s.match(plan); f.exists {
				s.answer.Corrected = corrected
				return f
			}
		}
		if doubted := s.correctKnown(p, plan); doubted != "" {
			if other := s.match(s.plan(parse(doubted), asTyped)); other.exists {
				s.answer.Corrected = doubted
				return other
			}
		}
	}
	for _, level := range [...]strictness{phrasesAsWords, someWords} {
		relaxed := s.plan(p, level)
		if relaxed.Need == plan.Need && slices.Equal(relaxed.Clauses, plan.Clauses) {
			continue
		}
		if other := s.match(relaxed); other.exists {
			s.answer.Corrected, s.answer.Relaxed = corrected, [...]string{phrasesAsWords: "phrase", someWords: "words"}[level]
			return other
		}
		plan = relaxed
	}
	return f
}
