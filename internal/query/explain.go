package query

import "github.com/packsearch/packsearch"

// Names in an explanation, beside those of the terms.
const (
	proximityPart = "proximity"
	coveragePart  = "title coverage"
	feedbackPart  = "feedback"
)

var termNames = [...]string{wordTerm: "word ", phraseTerm: "phrase ", prefixTerm: "prefix ", titleTerm: "title "}

// explain names the parts of the scores of the pages' results.
func (j *job) explain(plan *Plan, clauses []bound, pages []uint32, results []packsearch.Result) {
	add := func(i int, name string, score float32) {
		if score > 0 {
			results[i].Explanation[name] += float64(score)
		}
	}
	feedback := j.sumsFor(pages, j.bind(plan.Feedback), nil)
	for i, b := range j.bonuses(plan, clauses, pages) {
		results[i].Explanation = map[string]float64{}
		add(i, proximityPart, b.proximity)
		add(i, coveragePart, b.coverage)
		add(i, feedbackPart, feedback[i])
		if len(clauses) == 0 {
			add(i, "prior", j.factors[pages[i]].prior)
		}
	}
	for _, c := range clauses {
		for i, score := range j.sumsFor(pages, []bound{c}, nil) {
			add(i, termNames[c.Kind]+c.Text, score)
		}
	}
	for _, c := range j.bind(plan.Boosts) {
		for i, score := range j.sumsFor(pages, nil, []bound{c}) {
			add(i, termNames[c.Kind]+c.Text, score)
		}
	}
}
