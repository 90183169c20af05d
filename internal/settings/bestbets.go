package settings

import (
	"slices"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/text"
)

const maxBestBets = 2

// A bestBet is a page that is recommended above the results.
type bestBet struct {
	Title, Description string
	URL                webURL
	Keywords           []string
	KeywordsOnly       bool `yaml:"keywords_only"`
	Start, End         day
	Inactive           bool
}

func (b *bestBet) isShown(now time.Time) bool {
	return !b.Inactive && !now.Before(b.Start.Time) && (b.End.IsZero() || now.Before(b.End.AddDate(0, 0, 1)))
}

// bestBets finds those for a query. Its lists hold indexes of all, in order.
type bestBets struct {
	language          text.Language
	all               []bestBet
	byKeyword, byStem map[string][]int
}

func newBestBets(language text.Language) bestBets {
	return bestBets{language: language, byKeyword: map[string][]int{}, byStem: map[string][]int{}}
}

func (b *bestBets) add(bet bestBet) {
	for _, keyword := range bet.Keywords {
		if key := text.Key(keyword); key != "" {
			b.byKeyword[key] = append(b.byKeyword[key], len(b.all))
		}
	}
	if !bet.KeywordsOnly {
		for _, stem := range b.stems(text.Key(bet.Title + " " + bet.Description)) {
			b.byStem[stem] = append(b.byStem[stem], len(b.all))
		}
	}
	b.all = append(b.all, bet)
}

// stems returns the distinct stems of a key, without its stop words.
func (b *bestBets) stems(key string) (stems []string) {
	for word := range strings.FieldsSeq(key) {
		if !text.StopIn(word).Has(b.language) {
			stems = append(stems, b.language.Stem(word))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// match returns those with a query's key as a keyword, and then those with all of its words.
func (b *bestBets) match(key string, now time.Time) (links []packsearch.Link) {
	var withWords []int
	for i, stem := range b.stems(key) {
		if i == 0 {
			withWords = slices.Clone(b.byStem[stem])
		}
		withWords = slices.DeleteFunc(withWords, func(bet int) bool {
			_, has := slices.BinarySearch(b.byStem[stem], bet)
			return !has
		})
	}
	for _, i := range slices.Concat(b.byKeyword[key], withWords) {
		bet := &b.all[i]
		link := packsearch.Link{Title: bet.Title, URL: string(bet.URL), Description: bet.Description}
		if len(links) < maxBestBets && bet.isShown(now) && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}
