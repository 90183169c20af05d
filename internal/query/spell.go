package query

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/packsearch/packsearch/internal/text"
)

const (
	oneEditLetters = 4 // the shortest word that is corrected
	twoEditLetters = 6
	maxCorrections = 8 // in one query
	maxChoices     = 6 // weighed against the other words, for each

	// A word that the site has is doubted if it is this rare, and a neighbour this many times commoner.
	rarePages   = 5
	farCommoner = 20
)

// A slip is a word that may be misspelt, by its place in the query's text.
type slip struct {
	start, end int
	folded     string
	pages      int
}

// A choice is a possible correction.
type choice struct {
	Entry
	odds float64 // as a logarithm
}

// A speller corrects one query from the site's own words.
type speller struct {
	*search
	text    string
	context *Plan // the words that are taken to be right
	changes []change
}

type change struct {
	start, end int
	text       string
}

// slips lists the words of a plan that can be misspelt, with their pages: never numbers or identifiers.
func (s *search) slips(p *parsed, plan *Plan) (slips []slip) {
	var terms []Term
	var counted []int
	for _, w := range p.words[:min(len(p.words), 2*maxWords)] {
		typed := p.text[w.start:w.end]
		if w.Kind != wordTerm || strings.ContainsAny(typed, "0123456789_.+#&") {
			continue
		}
		var buffer [8]text.Token
		tokens, _ := text.Scan(buffer[:0], typed, 0)
		if len(tokens) == 0 || tokens[0].Flags&text.Unspaced != 0 {
			continue
		}
		parts, _ := nextCompound(tokens)
		for _, part := range parts {
			found := slip{start: w.start + int(part.Start), end: w.start + int(part.End), folded: text.Fold(part.Text(typed))}
			term := Term{Text: strings.ToLower(part.Text(typed))}
			if i := slices.IndexFunc(plan.Clauses, func(c Clause) bool {
				return c.Kind == wordTerm && (c.Text == term.Text || c.Text == w.Text && c.Pages > 0)
			}); i >= 0 {
				found.pages = plan.Clauses[i].Pages
			} else if text.StopIn(text.Lower(term.Text)).Has(p.language()) {
				found.pages = s.totals.Pages
			} else {
				terms, counted = append(terms, term), append(counted, len(slips))
			}
			slips = append(slips, found)
		}
	}
	if len(terms) > 0 {
		for i, pages := range s.count(&Request{Count: terms}) {
			slips[counted[i]].pages = pages
		}
	}
	return slips
}

// speller takes as context the clauses that match some page, but for the doubted word.
func (s *search) speller(p *parsed, plan *Plan, doubted string) *speller {
	context := &Plan{Conditions: slices.DeleteFunc(slices.Clone(plan.Conditions), func(c Condition) bool { return c.Chosen })}
	for _, c := range plan.Clauses {
		if c.Pages > 0 && !c.Minor && (doubted == "" || text.Fold(c.Text) != doubted) {
			c.Counts = ^text.Languages(0)
			context.Clauses = append(context.Clauses, c)
		}
	}
	return &speller{search: s, text: p.text, context: context}
}

// correctUnknown returns the query with the words that the site lacks corrected, or "".
func (s *search) correctUnknown(p *parsed, plan *Plan) string {
	if !slices.ContainsFunc(plan.Clauses, func(c Clause) bool { return c.Pages == 0 }) {
		return ""
	}
	sp, slips, tried := s.speller(p, plan, ""), s.slips(p, plan), 0
	for i := 0; i < len(slips) && tried < maxCorrections; i++ {
		if i+1 < len(slips) && slips[i].pages*slips[i+1].pages == 0 && sp.join(slips[i], slips[i+1]) {
			i, tried = i+1, tried+1
		} else if w := slips[i]; w.pages == 0 && !text.IsVague(w.folded) {
			// A question has results anyway, and a short word that the site lacks is often no slip.
			sp.choose(w, sp.choices(w.folded), plan.Question && len(w.folded) < twoEditLetters)
			tried++
		}
	}
	return sp.corrected()
}

// correctKnown doubts words that the site has, for a query that has no results. It returns a query or "".
func (s *search) correctKnown(p *parsed, plan *Plan) string {
	slips := s.slips(p, plan)
	slips = slips[:min(len(slips), maxCorrections)]
	for i := 1; i < len(slips); i++ {
		if sp := s.speller(p, &Plan{Conditions: plan.Conditions}, ""); sp.join(slips[i-1], slips[i]) {
			return sp.corrected()
		}
	}
	return s.commoner(p, plan, slips, 3)
}

// didYouMean offers a far commoner neighbour of a rare word, or "".
func (s *search) didYouMean(p *parsed, plan *Plan) string {
	isRare := func(pages int) bool { return pages <= rarePages && pages*farCommoner <= s.totals.Pages }
	if !slices.ContainsFunc(plan.Clauses, func(c Clause) bool { return isRare(c.Pages) }) {
		return ""
	}
	return s.commoner(p, plan, slices.DeleteFunc(s.slips(p, plan), func(w slip) bool { return !isRare(w.pages) }), farCommoner)
}

// commoner replaces the rarest word that it can with a neighbour that is some times commoner, and fits the others.
func (s *search) commoner(p *parsed, plan *Plan, slips []slip, times int) string {
	slices.SortStableFunc(slips, func(a, b slip) int { return cmp.Compare(a.pages, b.pages) })
	for _, w := range slips[:min(len(slips), 2)] {
		if w.pages == 0 || utf8.RuneCountInString(w.folded) < oneEditLetters {
			continue
		}
		choices := s.neighbours(Near{Word: w.folded, Edits: 1, MinPages: times * w.pages, Doubt: true})
		if len(choices) == 0 {
			continue
		}
		if sp := s.speller(p, plan, w.folded); sp.choose(w, choices, true) {
			return sp.corrected()
		}
	}
	return ""
}

// choices lists what a word may have been meant as: one edit away or, failing that, two words or two edits.
func (sp *speller) choices(word string) []choice {
	letters := utf8.RuneCountInString(word)
	if letters < oneEditLetters || letters > maxSpeltLetters {
		return nil
	}
	choices := sp.neighbours(Near{Word: word, Edits: 1})
	if len(choices) > 0 {
		return choices
	}
	if letters >= twoEditLetters {
		choices = sp.neighbours(Near{Word: word, Edits: 2})
	}
	return append(choices, sp.splits(word)...)
}

func (s *search) neighbours(want Near) (choices []choice) {
	least := want.MinPages
	if len(s.parts) > 1 {
		want.MinPages = 0 // A word may be common on the site and in no part.
	}
	for _, entry := range mergeEntries(s.ask(&Request{Near: &want}), byCommonness) {
		if entry.Pages >= least {
			choices = append(choices, choice{entry, math.Log(float64(entry.Pages)) + slipOdds(want.Word, entry.Key, want.Edits)})
		}
	}
	return choices
}

// splits lists the ways to read a word as two that stand together on some page.
func (sp *speller) splits(word string) (choices []choice) {
	var halves []string
	for i := range word {
		if i >= 2 && len(word)-i >= 2 {
			halves = append(halves, word[:i], word[i:])
		}
	}
	pages := sp.count(&Request{Estimate: halves})
	for i := 0; i < len(halves); i += 2 {
		if both := halves[i] + " " + halves[i+1]; pages[i] > 0 && pages[i+1] > 0 {
			choices = append(choices, choice{Entry{Key: both, Text: both}, math.Log(float64(min(pages[i], pages[i+1]))) + splitOdds})
		}
	}
	return choices
}

// choose replaces a word with its likeliest choice, given the other words, and reports whether it did.
func (sp *speller) choose(w slip, choices []choice, mustFit bool) bool {
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.odds, a.odds) })
	choices = choices[:min(len(choices), sp.widened(maxChoices))]
	if len(choices) == 0 {
		return false
	}
	best, bestOdds := "", math.Inf(-1)
	var terms []Term
	for _, c := range choices {
		term := Term{Text: c.Text}
		if strings.Contains(c.Key, " ") {
			term.Kind = phraseTerm
		}
		terms = append(terms, term, Term{Kind: titleTerm, Text: text.Key(sp.text[:w.start] + c.Text + sp.text[w.end:])})
	}
	fits := sp.fit(sp.context, terms)
	for i, c := range choices {
		fit, asTitle := fits[2*i], fits[2*i+1]
		if fit.Pages == 0 || mustFit && fit.Together == 0 {
			continue
		}
		// How much likelier the other words are beside this one than beside another.
		odds := c.odds + math.Log((float64(fit.Together)+0.01)/float64(fit.Pages))
		if asTitle.Pages > 0 {
			odds += titleOdds
		}
		if odds > bestOdds {
			best, bestOdds = c.Text, odds
		}
	}
	if best != "" {
		sp.changes = append(sp.changes, change{w.start, w.end, best})
	}
	return best != ""
}

// join makes one word of two, if the site has it.
func (sp *speller) join(a, b slip) bool {
	if strings.TrimSpace(sp.text[a.end:b.start]) != "" || sp.fit(sp.context, []Term{{Kind: foldedTerm, Text: a.folded + b.folded}})[0].Pages == 0 {
		return false
	}
	sp.changes = append(sp.changes, change{a.start, b.end, strings.ToLower(sp.text[a.start:a.end] + sp.text[b.start:b.end])})
	return true
}

func (sp *speller) corrected() string {
	if len(sp.changes) == 0 {
		return ""
	}
	corrected := sp.text
	for _, c := range slices.Backward(sp.changes) {
		corrected = corrected[:c.start] + c.text + corrected[c.end:]
	}
	return corrected
}

func (s *search) fit(context *Plan, terms []Term) []Fit {
	fits := make([]Fit, len(terms))
	for _, reply := range s.ask(&Request{Plan: context, Fit: terms}) {
		for i, fit := range reply.Fits {
			fits[i] = Fit{fits[i].Pages + fit.Pages, fits[i].Together + fit.Together}
		}
	}
	return fits
}
