// Package query parses, matches and ranks searches, and chooses their snippets.
//
// A [Site] coordinates a search over the [Part]s of one generation. It makes
// every decision, and the parts only count, match and describe their own pages,
// so the answer does not depend on how a site is split.
package query

import (
	"context"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// A Part holds some of a site's pages: a [Pack] here, or one on another server.
type Part interface {
	// Ask must not change the request. Requests and replies can be sent with encoding/gob.
	Ask(ctx context.Context, request *Request) (*Reply, error)
}

// A Request asks for whatever its fields are set to.
type Request struct {
	// Site is the totals of all the parts, on which scores depend.
	Site index.Totals
	// Count asks how many pages match each term.
	Count []Term
	// Estimate asks how many pages have each folded word itself, which is cheaper.
	Estimate []string
	// Expand asks for the shortest words that have a folded prefix.
	Expand string
	// Plan asks for the best matches or, with Describe or Sample, for more about some of them.
	Plan     *Plan
	Describe []uint32
	Sample   []uint32
}

// A Reply answers a [Request].
type Reply struct {
	// Totals are the part's own.
	Totals  index.Totals
	Pages   []int // for Count or Estimate
	Words   []string
	Matches int
	Best    []Candidate
	Counts  map[string][]packsearch.FacetValue
	Results []packsearch.Result
	Samples []string
}

// A Term is something that a page can match.
type Term struct {
	Kind TermKind
	Text string
	// Also has a line for each other text that counts as a match: a synonym, or a prefix's expansion.
	Also string
	// Loose values every form of a word alike, as suits a question.
	Loose bool
}

// TermKind says how a term's text is matched.
type TermKind uint8

const (
	wordTerm   TermKind = iota // in any form; a compound as its parts in a row, or as one word
	phraseTerm                 // these very words in a row
	prefixTerm                 // any word of Also
	titleTerm                  // the whole title
)

// A Plan is a query, decided.
type Plan struct {
	// Clauses are in the order typed.
	Clauses []Clause
	// Need is, by a page's language, how many of the clauses that count in it the page must match.
	// With no clauses, every page matches.
	Need [text.LanguageCount]uint8
	// Boosts add to the score of pages that match anyway, and Feedback to that of the reranked ones.
	Boosts, Feedback []Clause
	Without          []Term
	Conditions       []Condition
	Count            []string
	ByDate           bool
	// Keep is the number of candidates wanted, of which the first Rerank get a bonus.
	Keep, Rerank int
	// URLs asks for each candidate's URL, to break ties between parts.
	URLs    bool
	Explain bool
}

// A Clause is a term with its role in a plan.
type Clause struct {
	Term
	Weight float32
	// Pages is the number of the site's pages that match the term.
	Pages int
	// Counts holds the languages in which the clause counts toward [Plan.Need].
	Counts text.Languages
	// Minor marks a stop word, which plays no part in proximity and snippets.
	Minor bool
	// Offset is the position of its first word in the query.
	Offset int
}

// A Condition keeps the pages that have one of a kind's values, or with Not drops them.
type Condition struct {
	Kind   string
	Values []string
	Not    bool
	// Chosen marks a visitor's choice, which does not narrow the counts of its own kind.
	Chosen bool
}

// A Candidate is a matching page of one part.
type Candidate struct {
	Page         uint32
	Rank         uint32 // among the part's URLs
	Score, Bonus float32
	Date         int64
	URL          string

	part int
}
