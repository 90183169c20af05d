package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/packsearch/packsearch/internal/text"
)

// parsed is a query as it was typed.
type parsed struct {
	text       string
	sought     string // the text without its operators
	words      []word
	phrases    []string // what was in quotes
	without    []Term
	conditions []Condition
	positions  uint32 // that the words take
	// typed counts the words between spaces that are not stop words, by language.
	typed [text.LanguageCount]int
}

// A word is a compound, a prefix, or two characters of an unspaced script.
type word struct {
	Term
	start, end int // in the query's text
	offset     int // as a position
	stop       text.Languages
	several    bool // it has more than one part
	phrase     int  // one more than its index in phrases, or zero
}

func isQuote(r rune) bool {
	return r == '"' || r > unicode.MaxASCII && strings.ContainsRune("“”„‟«»＂「」", r)
}

func parse(typed string) *parsed {
	p, sought := &parsed{text: typed}, make([]string, 0, 8)
	for at := 0; at < len(typed); {
		r, size := utf8.DecodeRuneInString(typed[at:])
		if unicode.IsSpace(r) {
			at += size
			continue
		}
		minus := 0
		if r == '-' {
			minus = 1
		}
		if start, end, next, ok := quoted(typed, at+minus); ok {
			if p.addPhrase(start, end, minus == 1); minus == 0 {
				sought = append(sought, typed[at:next])
			}
			at = next
			continue
		}
		end := chunkEnd(typed, at)
		if !p.addOperator(typed[at+minus:end], minus == 1) {
			p.addChunk(at, end, 0)
			sought = append(sought, typed[at:end])
		}
		at = end
	}
	p.sought = strings.Join(sought, " ")
	return p
}

func chunkEnd(s string, start int) int {
	if i := strings.IndexFunc(s[start:], unicode.IsSpace); i >= 0 {
		return start + i
	}
	return len(s)
}

// quoted finds the text in quotes that open at s[at], and the end of the closing quote.
func quoted(s string, at int) (start, end, next int, ok bool) {
	r, size := utf8.DecodeRuneInString(s[at:])
	if !isQuote(r) {
		return 0, 0, 0, false
	}
	start = at + size
	length := strings.IndexFunc(s[start:], isQuote)
	if length < 0 {
		return 0, 0, 0, false
	}
	_, size = utf8.DecodeRuneInString(s[start+length:])
	return start, start + length, start + length + size, true
}

func (p *parsed) addPhrase(start, end int, excluded bool) {
	phrase := p.text[start:end]
	if text.Key(phrase) == "" {
		return
	}
	if excluded {
		p.without = append(p.without, Term{Kind: phraseTerm, Text: phrase})
		return
	}
	p.phrases = append(p.phrases, strings.ToLower(phrase))
	for at := start; at < end; at++ {
		next := chunkEnd(p.text[:end], at)
		p.addChunk(at, next, len(p.phrases))
		at = next
	}
}

// addOperator reports whether chunk, which may have followed a minus, was an operator.
func (p *parsed) addOperator(chunk string, not bool) bool {
	if name, value, _ := strings.Cut(chunk, ":"); value != "" {
		if kind := operatorKind(name); kind != "" {
			for i, c := range p.conditions {
				if c.Kind == kind && c.Not == not {
					p.conditions[i].Values = append(c.Values, value)
					return true
				}
			}
			p.conditions = append(p.conditions, Condition{Kind: kind, Values: []string{value}, Not: not})
			return true
		}
	}
	if first, _ := utf8.DecodeRuneInString(chunk); !not || !unicode.IsLetter(first) {
		return false
	}
	term := Term{Text: strings.ToLower(chunk)}
	if tokens, _ := text.Scan(nil, chunk, 0); len(tokens) == 1 && strings.HasSuffix(chunk, "*") {
		term = Term{Kind: prefixTerm, Text: text.Fold(chunk)}
	}
	p.without = append(p.without, term)
	return true
}

func operatorKind(name string) string {
	switch strings.ToLower(name) {
	case "site":
		return "site"
	case "filetype":
		return "type"
	}
	return ""
}

// addChunk adds the words of text[start:end], which has no spaces.
func (p *parsed) addChunk(start, end, phrase int) {
	chunk := p.text[start:end]
	var buffer [8]text.Token
	tokens, next := text.Scan(buffer[:0], chunk, p.positions)
	p.positions = next
	stop := ^text.Languages(0)
	add := func(kind TermKind, first, last text.Token) *word {
		w := word{start: start + int(first.Start), end: start + int(last.End), offset: int(first.Position), phrase: phrase, several: first != last}
		if w.Term = (Term{Kind: kind, Text: strings.ToLower(p.text[w.start:w.end])}); kind == prefixTerm {
			w.Text = text.Fold(w.Text)
		} else if first == last && !strings.Contains(w.Text, ".") {
			w.stop = text.StopIn(text.Lower(w.Text))
		}
		stop &= w.stop
		p.words = append(p.words, w)
		return &p.words[len(p.words)-1]
	}
	for len(tokens) > 0 {
		var parts []text.Token
		parts, tokens = nextCompound(tokens)
		first, last := parts[0], parts[len(parts)-1]
		switch {
		case first.Flags&text.Unspaced != 0:
			for i := range max(len(parts)-1, 1) {
				add(wordTerm, parts[i], parts[min(i+1, len(parts)-1)])
			}
		case phrase == 0 && strings.HasPrefix(chunk[last.End:], "*"):
			if len(parts) > 1 {
				add(wordTerm, first, parts[len(parts)-2])
			}
			add(prefixTerm, last, last)
		case len(parts) > 1 && isElided(chunk[first.Start:parts[1].Start]):
			add(wordTerm, parts[1], last).Also = text.Fold(chunk[first.Start:last.End])
		default:
			add(wordTerm, first, last)
		}
	}
	for l := range p.typed {
		if !stop.Has(text.Language(l)) {
			p.typed[l]++
		}
	}
}

// nextCompound splits off the parts of a compound, or a run of unspaced characters.
func nextCompound(tokens []text.Token) (parts, rest []text.Token) {
	n := 1
	for n < len(tokens) && (tokens[n].Flags&text.Linked != 0 ||
		tokens[n].Flags&tokens[n-1].Flags&text.Unspaced != 0 && tokens[n].Position == tokens[n-1].Position+1) {
		n++
	}
	if parts, rest = tokens[:n], tokens[n:]; len(rest) > 0 && rest[0].Flags&text.Joined != 0 {
		rest = rest[1:]
	}
	return parts, rest
}

// isElided reports whether s is a French, Italian or Catalan article with its apostrophe.
func isElided(s string) bool {
	switch text.Lower(s) {
	case "l'", "d'", "j'", "m'", "n'", "s'", "t'", "c'", "qu'", "un'", "dell'", "all'", "nell'", "sull'", "dall'":
		return true
	}
	return false
}

// language guesses the query's language from its stop words: English, unless another has clearly more.
func (p *parsed) language() text.Language {
	best, least := text.English, p.typed[text.English]-1
	for l, n := range p.typed {
		if n < least {
			best, least = text.Language(l), n
		}
	}
	return best
}

// questionWords is how many words, stop words aside, make a query a question.
const questionWords = 5

func (p *parsed) isQuestion() bool { return p.typed[p.language()] >= questionWords }
