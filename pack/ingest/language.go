package ingest

import (
	"regexp"
	"strings"

	"golang.org/x/text/language"

	"github.com/packsearch/packsearch/internal/text"
)

var localeFolder = regexp.MustCompile(`/([a-z]{2}[-_][A-Z]{2})/`)

// guessable lists the languages that their stop words can tell apart, the likelier first.
var guessable = strings.Fields("es fr de pt it nl ru sv da no fi pl cs ro hu tr ca hr id el bg ar fa hi")

// languageTag returns a BCP 47 tag in its usual spelling, or "".
func languageTag(value string) string {
	value, _, _ = strings.Cut(value, ",")
	if tag, err := language.Raw.Parse(strings.TrimSpace(value)); err == nil && tag != language.Und {
		return tag.String()
	}
	return ""
}

// guessLanguage names the language of a document that does not: by a folder such as /pt-BR/,
// or by stop words that far outnumber those of English. In doubt it returns "".
func guessLanguage(doc *document) string {
	if folder := localeFolder.FindStringSubmatch(doc.URL); folder != nil {
		return languageTag(folder[1])
	}
	const maxWords, minStopWords = 300, 8
	var votes [text.LanguageCount]int
	words := 0
	count := func(s string) {
		for word := range strings.FieldsSeq(s) {
			if words == maxWords {
				return
			}
			// Single letters are variables as often as words.
			if words++; len(word) > 1 {
				for l, set := 0, text.StopIn(word); set != 0; l, set = l+1, set>>1 {
					votes[l] += int(set & 1)
				}
			}
		}
	}
	count(doc.Content)
	for _, section := range doc.Sections {
		count(section.Content)
	}
	for _, b := range doc.Blocks {
		count(b.Text)
	}
	best, most := "", max(minStopWords, words/6, 3*votes[text.English])
	for _, code := range guessable {
		if n := votes[text.LanguageOf(code)]; n > most {
			best, most = code, n
		}
	}
	return best
}
