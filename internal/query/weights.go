package query

import (
	"strings"

	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/text"
)

// The first stage is BM25F. A word's count in each field is weighted and
// normalised by the field's length, and the sum saturates once.
const (
	saturation = 1.5  // BM25's k1
	lengthBias = 0.75 // BM25's b
)

var fieldWeights = [index.FieldCount]float32{
	index.Title: 3, index.Description: 1.5, index.URL: 1, index.Labels: 1, index.Body: 1, index.Heading: 1,
}

const (
	stopWordWeight = 0.25
	// A boost is a multiple of the most that the words can score.
	titleBoost  = 1.5
	phraseBoost = 1

	rerankedPages        = 20
	rerankedForQuestions = 100
	proximityWeight      = 0.3
	coverageWeight       = 0.5

	// Feedback takes some terms from the opening words of some pages.
	feedbackPages  = 5
	feedbackWords  = 200
	feedbackTerms  = 20
	feedbackWeight = 2
)

// A tier says how near a page's word is to the one typed.
type tier uint8

const (
	exact     tier = iota
	inflected      // permit and permits
	derived        // hospital and hospitality
	tierCount
)

// tierWeights value what each tier adds to those before it, in a short query and in a question.
func tierWeights(question bool) [tierCount]float32 {
	if question {
		return [...]float32{1, 1, 0.6}
	}
	return [...]float32{1, 0.85, 0.35}
}

func tierOf(typed, word string, language text.Language) tier {
	shared := text.CommonPrefix(typed, word)
	isEnding := func(ending string) bool {
		if language != text.English {
			return len(ending) <= 4
		}
		return len(ending) <= 2 || len(ending) <= 4 && (strings.HasSuffix(ending, "ing") ||
			strings.HasSuffix(ending, "ed") || strings.HasSuffix(ending, "es"))
	}
	if isEnding(typed[shared:]) && isEnding(word[shared:]) {
		return inflected
	}
	return derived
}

// fieldWeight is what one word counts in a field of the given length.
func fieldWeight(f index.Field, row *index.Row, site *index.Totals) float32 {
	average := float32(max(site.Words[f], 1)) / float32(max(site.Filled[f], 1))
	return fieldWeights[f] / (1 - lengthBias + lengthBias*float32(row.Words[f])/average)
}

func saturate(count float32) float32 { return count / (count + saturation) }

// prior mildly favours shallow URLs, HTML and recent pages. Age is measured
// from the site's newest page, so that a pack always gives the same answer.
func prior(row *index.Row, site *index.Totals) float32 {
	const (
		perFolder, folders = 0.02, 5
		download           = 0.9
		perYear, years     = 0.02, 5
		year               = 365 * 24 * 60 * 60
	)
	p := 1 - perFolder*float32(min(row.Depth, folders))
	if row.Download {
		p *= download
	}
	if date := row.Date(); date != 0 {
		p *= 1 - perYear*min(float32(site.Newest-date)/year, years)
	}
	return p
}
