package query

// The odds of kinds of slip, as logarithms.
const (
	splitOdds = 0
	titleOdds = 8
)

// slipOdds favours the slips that people make. There is one way to drop a given
// letter or to swap two, and many ways to add or change one; and the first letter is seldom wrong.
func slipOdds(typed, meant string, edits int) float64 {
	const unlikely = -2.5
	letters, wanted := lettersOf(typed), lettersOf(meant)
	odds := unlikely * float64(edits-1)
	const vowels = 1<<('a'%32) | 1<<('e'%32) | 1<<('i'%32) | 1<<('o'%32) | 1<<('u'%32) | 1<<('y'%32)
	for extra := letters &^ wanted; extra != 0; extra &= extra - 1 {
		if bit := extra & -extra; bit&vowels != 0 || bit>>32 != 0 {
			odds += unlikely / 2 // a vowel for another, or a letter doubled
		} else {
			odds += unlikely
		}
	}
	if typed[0] != meant[0] {
		odds += unlikely
	}
	return odds
}
