package text

import (
	"math/bits"
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/ar"
	"github.com/blevesearch/bleve/v2/analysis/lang/bg"
	"github.com/blevesearch/bleve/v2/analysis/lang/ca"
	"github.com/blevesearch/bleve/v2/analysis/lang/ckb"
	"github.com/blevesearch/bleve/v2/analysis/lang/cs"
	"github.com/blevesearch/bleve/v2/analysis/lang/da"
	"github.com/blevesearch/bleve/v2/analysis/lang/de"
	"github.com/blevesearch/bleve/v2/analysis/lang/el"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/analysis/lang/es"
	"github.com/blevesearch/bleve/v2/analysis/lang/fa"
	"github.com/blevesearch/bleve/v2/analysis/lang/fi"
	"github.com/blevesearch/bleve/v2/analysis/lang/fr"
	"github.com/blevesearch/bleve/v2/analysis/lang/hi"
	"github.com/blevesearch/bleve/v2/analysis/lang/hr"
	"github.com/blevesearch/bleve/v2/analysis/lang/hu"
	"github.com/blevesearch/bleve/v2/analysis/lang/id"
	"github.com/blevesearch/bleve/v2/analysis/lang/it"
	"github.com/blevesearch/bleve/v2/analysis/lang/nl"
	"github.com/blevesearch/bleve/v2/analysis/lang/no"
	"github.com/blevesearch/bleve/v2/analysis/lang/pl"
	"github.com/blevesearch/bleve/v2/analysis/lang/pt"
	"github.com/blevesearch/bleve/v2/analysis/lang/ro"
	"github.com/blevesearch/bleve/v2/analysis/lang/ru"
	"github.com/blevesearch/bleve/v2/analysis/lang/sv"
	"github.com/blevesearch/bleve/v2/analysis/lang/tr"
)

// A Language decides a page's stems and stop words. Its number is stored in packs.
type Language uint8

// Languages is a set of languages, a bit for each.
type Languages uint32

const (
	// English is also the language of a page that names none.
	English Language = iota
	// unknown has no stems and no stop words.
	unknown
	turkish
	// LanguageCount is one more than the greatest Language.
	LanguageCount = 32
)

type filters = []analysis.TokenFilter

// languages is indexed by Language: add to its end only.
var languages = [LanguageCount]struct {
	code    string
	stop    []byte
	stemmer filters
}{
	English: {"en", en.EnglishStopWords, filters{en.NewEnglishStemmerFilter()}},
	unknown: {},
	turkish: {"tr", tr.TurkishStopWords, filters{tr.NewTurkishStemmerFilter()}},
	{"ar", ar.ArabicStopWords, filters{ar.NewArabicNormalizeFilter(), ar.NewArabicStemmerFilter()}},
	{"bg", bg.BulgarianStopWords, nil},
	{"ca", ca.CatalanStopWords, nil},
	{"ckb", ckb.SoraniStopWords, filters{ckb.NewSoraniNormalizeFilter(), ckb.NewSoraniStemmerFilter()}},
	{"cs", cs.CzechStopWords, nil},
	{"da", da.DanishStopWords, filters{da.NewDanishStemmerFilter()}},
	{"de", de.GermanStopWords, filters{de.NewGermanNormalizeFilter(), de.NewGermanStemmerFilter()}},
	{"el", el.GreekStopWords, nil},
	{"es", es.SpanishStopWords, filters{es.NewSpanishStemmerFilter()}},
	{"fa", fa.PersianStopWords, filters{ar.NewArabicNormalizeFilter(), fa.NewPersianNormalizeFilter()}},
	{"fi", fi.FinnishStopWords, filters{fi.NewFinnishStemmerFilter()}},
	{"fr", fr.FrenchStopWords, filters{fr.NewFrenchStemmerFilter()}},
	{"hi", hi.HindiStopWords, filters{hi.NewHindiNormalizeFilter(), hi.NewHindiStemmerFilter()}},
	{"hr", hr.CroatianStopWords, filters{hr.NewSuffixTransformationFilter(), hr.NewCroatianStemmerFilter()}},
	{"hu", hu.HungarianStopWords, filters{hu.NewHungarianStemmerFilter()}},
	{"id", id.IndonesianStopWords, nil},
	{"it", it.ItalianStopWords, filters{it.NewItalianStemmerFilter()}},
	{"nl", nl.DutchStopWords, filters{nl.NewDutchStemmerFilter()}},
	{"no", no.NorwegianStopWords, filters{no.NewNorwegianStemmerFilter()}},
	{"pl", pl.PolishStopWords, filters{polish(sync.OnceValues(pl.NewPolishStemmerFilter))}},
	{"pt", pt.PortugueseStopWords, filters{pt.NewPortugueseLightStemmerFilter()}},
	{"ro", ro.RomanianStopWords, filters{ro.NewRomanianStemmerFilter()}},
	{"ru", ru.RussianStopWords, filters{ru.NewRussianStemmerFilter()}},
	{"sv", sv.SwedishStopWords, filters{sv.NewSwedishStemmerFilter()}},
}

// polish loads its large table on first use.
type polish func() (*pl.PolishStemmerFilter, error)

func (load polish) Filter(tokens analysis.TokenStream) analysis.TokenStream {
	stemmer, err := load()
	if err != nil {
		return tokens
	}
	return stemmer.Filter(tokens)
}

// Primary returns the language of a BCP 47 tag without its region or script, "en" for no tag.
func Primary(tag string) string {
	if i := strings.IndexAny(tag, "-_"); i >= 0 {
		tag = tag[:i]
	}
	if tag = strings.TrimSpace(tag); tag == "" {
		return "en"
	}
	return strings.ToLower(tag)
}

// LanguageOf returns the language that a BCP 47 tag names.
func LanguageOf(tag string) Language {
	code := Primary(tag)
	if code == "nb" || code == "nn" {
		code = "no"
	}
	for i := range languages {
		if languages[i].code == code {
			return Language(i)
		}
	}
	return unknown
}

// Has reports whether l is in the set.
func (set Languages) Has(l Language) bool { return set>>l&1 != 0 }

// First returns the least language of a set that has some.
func (set Languages) First() Language { return Language(bits.TrailingZeros32(uint32(set))) }

// Lower is [Lower] by the language's own rules of case.
func (l Language) Lower(token string) string {
	if l == turkish {
		token = strings.ToLowerSpecial(unicode.TurkishCase, token)
	}
	return Lower(token)
}

// HasPlainCase reports whether the language lowers ASCII letters as English does.
func (l Language) HasPlainCase() bool { return l != turkish }

// Stem returns the folded stem of a word that [Lower] returned.
// Short words, numbers and identifiers are their own stems.
func (l Language) Stem(word string) (stem string) {
	defer func() {
		// Some stemmers index past the end of words from other languages.
		if recover() != nil || stem == "" {
			stem = Unaccent(word)
		}
	}()
	if len(word) < 3 || strings.ContainsAny(word, "0123456789+#") {
		return ""
	}
	tokens := analysis.TokenStream{{Term: []byte(word)}}
	for _, filter := range languages[l].stemmer {
		tokens = filter.Filter(tokens)
	}
	return Unaccent(string(tokens[0].Term))
}

// StopIn returns the languages in which a word that [Lower] returned is a stop word.
func StopIn(word string) Languages { return stopWords()[word] }

// moreEnglishStopWords are contractions as people type them, and the modal verbs that name nothing.
const moreEnglishStopWords = "can shall also whats dont doesnt didnt isnt arent cant im ive thats theres"

var stopWords = sync.OnceValue(func() map[string]Languages {
	all := map[string]Languages{}
	for l := range languages {
		words := analysis.NewTokenMap()
		_ = words.LoadBytes(languages[l].stop) // Reading from memory cannot fail.
		if Language(l) == English {
			words.LoadLine(moreEnglishStopWords)
		}
		for word := range words {
			all[Lower(word)] |= 1 << l
			if !isASCII(word) {
				all[Fold(word)] |= 1 << l
			}
		}
	}
	return all
})

// IsVague reports whether an English word says little of what a question is about,
// though in a short query it may be the point: "will", "may", "use".
func IsVague(word string) bool { return vagueWords()[word] }

var vagueWords = sync.OnceValue(func() analysis.TokenMap {
	words := analysis.NewTokenMap()
	words.LoadLine(`will may might must need needs get gets got make makes made use uses used using give gives given
		find found know known want like take see seen come go done said say
		many much several various certain another others anyone anything someone something every either neither one ones two
		however therefore thus hence although though whether since yet still even just already often usually rather quite well
		within without among upon via per along toward towards across around
		possible available particular especially specific general way ways kind kinds etc please`)
	return words
})
