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

// A Request asks for one thing, by setting its field.
type Request struct {
	// Site is the totals of all the parts, on which scores depend.
	Site index.Totals
	// Count asks how many pages match each term.
	Count []Term
	// Spread asks the same of compounds and phrases, roughly. It may go with Count.
	Spread []Term
	// Estimate asks how many pages have each folded word itself, which is cheaper.
	Estimate []string
	// Expand asks for the shortest words that have a folded prefix.
	Expand   string
	Complete *Complete
	Near     *Near
	// Sample asks for some of the words of pages, and Titles for their titles.
	Sample, Titles []uint32

	// Plan alone asks for its best matches. With it, Describe asks for the results
	// of pages, Rescore for their feedback scores, and Fit for how terms fit its clauses.
	Plan              *Plan
	Describe, Rescore []uint32
	Fit               []Term

	// workspace, unless nil, is kept by the one who asks from one request of a query to the next.
	workspace **workspace
}

// Complete asks for what starts with a folded prefix: words, or the Names of a kind.
type Complete struct {
	Prefix, Names string
	Compounds     bool // among the words
	Keep          int
}

// Near asks for the words that are a few edits from a folded word or, with Prefix, start so.
type Near struct {
	Word            string
	Edits, MinPages int
	Prefix          bool
	// Doubt says that the site has the word, so its first letter is taken to be right.
	// That spares a pack from reading all of its words until one is truly misspelt.
	Doubt bool
}

// A Reply answers a [Request]. The one who asked may change it, but for the items of Entries.
type Reply struct {
	// Totals are the part's own.
	Totals  index.Totals
	Pages   []int // for Count and Estimate
	Spreads []Spread
	Entries []Entry  // for Expand, Complete and Near
	Samples []string // for Sample and Titles
	Results []packsearch.Result
	Scores  []float32
	Fits    []Fit

	// Exists is set when a page matches the plan, even if a Chosen condition drops it.
	Exists  bool
	Matches int
	Best    []Candidate
	Counts  map[string][]packsearch.FacetValue
}

// An Entry is a word, title or heading: folded, as pages mostly write it, and how many do.
type Entry struct {
	Key, Text string
	Pages     int
}

// A Fit counts the pages that match a term, and those of them that match a plan's clauses too.
type Fit struct{ Pages, Together int }

// A Term is something that a page can match.
type Term struct {
	Kind TermKind
	Text string
	// Also has a line for each other text that counts as a match: a synonym, or a prefix's expansion.
	Also string
	// Loose values the forms of a word more alike, as suits a question.
	Loose bool
}

// TermKind says how a term's text is matched.
type TermKind uint8

const (
	wordTerm    TermKind = iota // in any form; a compound as its parts in a row, or as one word
	phraseTerm                  // these very words in a row
	prefixTerm                  // any word of Also
	titleTerm                   // the whole title
	headingTerm                 // a whole heading
	foldedTerm                  // one folded word, where no score is needed
	noTerm                      // what no query asks for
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
	Question, ByDate bool
	// Words is the length of the query, to compare with titles.
	Words int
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
	// Late marks a compound or a phrase in a plan that needs every clause. It is looked for
	// only on the pages that match the rest, and its Pages is an estimate.
	Late bool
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
