package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

const (
	leadWords    = 12 // how far back a snippet looks for the start of its sentence
	contextWords = 5  // how far back it starts when there is none
	snippetWords = 32

	shortSnippet = 110 // a snippet stops at the first sentence end past this many bytes
	longSnippet  = 220 // or else at a word's end near this many
	maxSnippet   = 600 // whatever is between the words
)

// cut makes a snippet of the excerpt around a passage, on one line.
func (j *job) cut(e *index.Excerpt, f index.Field, p passage) (string, []packsearch.Range) {
	tokens := e.Tokens
	if len(tokens) == 0 {
		return string(appendSpaced(nil, strings.TrimSpace(text.Clip(e.Text, longSnippet)))), nil
	}
	first, start := snippetStart(e, p)
	last, end := snippetEnd(e, p, first)
	ranges := highlights(tokens[first:last+1], j.hitsIn(f, tokens[first].Position, tokens[last].Position+maxWords))

	out := j.snippet[:0]
	for i, r := range ranges {
		out = appendSpaced(out, e.Text[start:r.Start])
		ranges[i].Start = len(out)
		out = appendSpaced(out, e.Text[r.Start:r.End])
		ranges[i].End, start = len(out), r.End
	}
	j.snippet = appendSpaced(out, e.Text[start:end])
	return string(j.snippet), ranges
}

// snippetStart returns the first token and byte of the snippet: the start of the sentence, if that is near.
func snippetStart(e *index.Excerpt, p passage) (first, start int) {
	tokens := e.Tokens
	focus := 0
	for focus < len(tokens)-1 && tokens[focus].Position < p.first {
		focus++
	}
	first = focus
	for i := focus; i >= 0; i-- {
		if tokens[i].Flags&(text.Linked|text.Joined) != 0 {
			continue
		}
		back := tokens[focus].Position - tokens[i].Position
		if back > leadWords && first < focus || tokens[focus].Start-tokens[i].Start > longSnippet/2 {
			break
		}
		if i == 0 && e.Opens || i > 0 && endsSentence(e.Text, tokens[i-1], tokens[i]) {
			first = i
			break
		}
		if back <= contextWords || tokens[first].Flags&text.Linked != 0 {
			first = i
		}
	}
	// Keep an opening bracket or quote.
	start = int(tokens[first].Start)
	if r, size := utf8.DecodeLastRuneInString(e.Text[:start]); strings.ContainsRune("([{<\"“‘«¿¡$§#@", r) {
		start -= size
	}
	return first, start
}

// snippetEnd returns the last token of the snippet, and the byte after it and its punctuation.
func snippetEnd(e *index.Excerpt, p passage, first int) (last, end int) {
	tokens := e.Tokens
	for last = first; last < len(tokens)-1; last++ {
		token, next := tokens[last], tokens[last+1]
		size := token.End - tokens[first].Start
		if next.End-tokens[first].Start > maxSnippet && token.Position >= p.first {
			break
		}
		if next.Flags&(text.Linked|text.Joined) == 0 && next.Position > p.last &&
			(size >= longSnippet || size >= shortSnippet && endsSentence(e.Text, token, next)) {
			break
		}
	}
	end = int(tokens[last].End)
	rest := e.Text[end:]
	if last < len(tokens)-1 {
		rest = e.Text[end:max(end, int(tokens[last+1].Start))]
	}
	if space := strings.IndexFunc(rest, unicode.IsSpace); space >= 0 && (last < len(tokens)-1 || !e.Closes) {
		rest = rest[:space]
	}
	return last, end + len(strings.TrimRightFunc(text.Clip(rest, 12), unicode.IsSpace))
}

// endsSentence reports whether a sentence or a line ends between two tokens.
func endsSentence(s string, token, next text.Token) bool {
	gap := s[token.End:next.Start]
	if gap == " " {
		return false
	}
	if strings.ContainsAny(gap, "\f。！？") {
		return true
	}
	initial, _ := utf8.DecodeRuneInString(s[next.Start:])
	return !unicode.IsLower(initial) && (strings.Contains(gap, "\n") ||
		strings.ContainsAny(gap, ".!?؟।") && strings.Contains(gap, " ") && !isAbbreviation(token.Text(s)))
}

// isAbbreviation guesses at words such as "U.S" and "Dr", whose full stop ends no sentence.
func isAbbreviation(word string) bool {
	return word[0] >= 'A' && word[0] <= 'Z' && (len(word) == 1 || word[1] == '.' || len(word) == 2 && word[1] >= 'a')
}

// appendSpaced appends s with each run of spaces and control characters as one space.
func appendSpaced(b []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c > ' ' {
			b = append(b, c)
		} else if len(b) > 0 && b[len(b)-1] != ' ' {
			b = append(b, ' ')
		}
	}
	return b
}

// highlights returns the bytes of the tokens that the hits cover. A phrase or a compound is one range.
func highlights(tokens []text.Token, hits []hit) (ranges []packsearch.Range) {
	var until uint32 // the first position that no hit so far covers
	compound := false
	for _, token := range tokens {
		if token.Flags&text.Joined != 0 {
			continue
		}
		continues := token.Position < until || compound && token.Flags&text.Linked != 0
		compound = compound && token.Flags&text.Linked != 0
		for ; len(hits) > 0 && hits[0].position <= token.Position; hits = hits[1:] {
			until = max(until, hits[0].position+uint32(hits[0].words))
			compound = compound || hits[0].words == wholeCompound
		}
		if token.Position >= until && !compound {
			if len(hits) == 0 {
				break
			}
			continue
		}
		if n := len(ranges); n > 0 && (continues || ranges[n-1].End == int(token.Start)) {
			ranges[n-1].End = int(token.End)
		} else {
			ranges = append(ranges, packsearch.Range{Start: int(token.Start), End: int(token.End)})
		}
	}
	return ranges
}
