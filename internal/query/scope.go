package query

import (
	"slices"
	"strings"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/text"
)

// A Scope is what a site's settings add to every query of it.
type Scope struct {
	// Within holds filters that a page must all pass. Hidden drops pages.
	Within   []packsearch.Filter
	Hidden   packsearch.Filter
	Synonyms Synonyms
}

func (scope Scope) conditions() []Condition {
	conditions := conditionsOf(scope.Hidden, Condition{Not: true})
	for _, filter := range scope.Within {
		conditions = append(conditions, conditionsOf(filter, Condition{})...)
	}
	return conditions
}

// Synonyms holds, by a text's key, the texts that mean the same.
type Synonyms map[string][]string

// maxSynonymWords bounds the words of a query that are looked up as one synonym.
const maxSynonymWords = 8

// NewSynonyms makes each text of a group find the others.
func NewSynonyms(groups [][]string) Synonyms {
	synonyms := Synonyms{}
	for _, group := range groups {
		for _, typed := range group {
			for _, other := range group {
				if key := text.Key(typed); key != text.Key(other) {
					synonyms[key] = append(synonyms[key], strings.Join(strings.Fields(strings.ToLower(other)), " "))
				}
			}
		}
	}
	return synonyms
}

// withSynonyms lets the synonym of a run of words stand for each of them.
func (s *search) withSynonyms(words []word) []word {
	if len(s.scope.Synonyms) == 0 {
		return words
	}
	words = slices.Clone(words)
	for first := range words {
		typed := ""
		for last := first; last < min(len(words), first+maxSynonymWords) && words[last].Kind == wordTerm; last++ {
			typed += " " + words[last].Text
			for _, synonym := range s.scope.Synonyms[text.Key(typed)] {
				for i := first; i <= last; i++ {
					words[i].Also = strings.TrimPrefix(words[i].Also+"\n"+synonym, "\n")
				}
			}
		}
	}
	return words
}

// widened returns how many of the likeliest words or names to try. On a narrowed site, those may all be elsewhere.
func (s *search) widened(n int) int {
	if slices.ContainsFunc(s.conditions, func(c Condition) bool { return !c.Chosen && !c.Not }) {
		return 16 * n
	}
	return n
}
