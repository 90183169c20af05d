package serp

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/unicode/bidi"

	"github.com/packsearch/packsearch/internal/text"
)

// messages holds one language's texts by name.
type messages map[string]string

//go:embed messages
var messageFiles embed.FS

var catalog = map[string]messages{"en": readMessages("en"), "es": readMessages("es")}

func readMessages(lang string) (m messages) {
	file, _ := messageFiles.ReadFile("messages/" + lang + ".json")
	_ = json.Unmarshal(file, &m) // The files are embedded, and tested.
	return m
}

// languageOf returns the first of the tags' languages that has messages, or else English.
func languageOf(tags ...string) string {
	for _, tag := range tags {
		if lang := text.Primary(tag); tag != "" && catalog[lang] != nil {
			return lang
		}
	}
	return "en"
}

func (m messages) format(name string, values ...any) string { return fmt.Sprintf(m[name], values...) }

// count uses the message NAME.0 or NAME.1 where there is one.
func (m messages) count(name string, n int) string {
	if special := m[name+"."+strconv.Itoa(n)]; special != "" {
		return special
	}
	return m.format(name, number(n))
}

func (m messages) date(t time.Time) string {
	year, month, day := t.Date()
	return m.format("date", day, m["month."+strconv.Itoa(int(month))], year)
}

func (m messages) kind(kind string) string {
	return cmp.Or(m["kind."+kind], nameOf(strings.TrimPrefix(kind, "fields.")))
}

// nameOf makes "Content type" of "content_type".
func nameOf(id string) string { return capitalised(strings.ReplaceAll(id, "_", " ")) }

func capitalised(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return ""
	}
	return string(unicode.ToTitle(first)) + s[size:]
}

// number groups thousands with commas, as both languages do in the United States.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return american.Sprint(n)
}

var american = message.NewPrinter(language.AmericanEnglish)

// isolate keeps right-to-left text from reordering the message around it, also where there can be no markup.
func isolate(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool {
		properties, _ := bidi.LookupRune(r)
		return properties.Class() == bidi.R || properties.Class() >= bidi.AL
	}) {
		return s
	}
	return "\u2068" + s + "\u2069"
}
