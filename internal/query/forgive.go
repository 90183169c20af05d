package query

// forgive matches a query as typed or, if no page does, the nearest thing that has results.
func (s *search) forgive(p *parsed) found {
	f := s.match(s.plan(p, asTyped))
	if f.total > 0 {
		return f
	}
	for _, level := range [...]strictness{phrasesAsWords, someWords} {
		if relaxed := s.match(s.plan(p, level)); relaxed.total > 0 {
			s.answer.Relaxed = [...]string{phrasesAsWords: "phrase", someWords: "words"}[level]
			return relaxed
		}
	}
	return f
}
