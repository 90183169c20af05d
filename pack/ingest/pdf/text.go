package pdf

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/packsearch/packsearch"
)

var (
	// madeUpTitle matches what programs write when the author gave no title.
	madeUpTitle = regexp.MustCompile(`(?i)^(untitled.{0,12}|microsoft \w+ - .*|.*\.(docx?|indd|dvi|qxd|rtf|tmp))$`)
	pdfDate     = regexp.MustCompile(`^(?:D:)?(\d{4}(?:\d\d){0,5})(?:([-+]\d\d)'?(\d\d))?`)
	// PDFium puts one of these in place of a hyphen that ends a line.
	lineEndHyphens = strings.NewReplacer("\x02\r\n", "\x02", "\ufffe\r\n", "\x02", "\ufffe", "\x02", "\u00ad", "")
	// leaders lead the eye to a page number, in a table of contents.
	leaders = regexp.MustCompile(`( ?\.){5,}`)
	numbers = regexp.MustCompile(`\d+`)
)

func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' || r == '\u00a0' }), " ")
}

func describe(meta func(tag string) string) packsearch.Page {
	page := packsearch.Page{Type: "pdf", Description: oneLine(meta("Subject")), Created: parseDate(meta("CreationDate"))}
	if page.Changed = parseDate(meta("ModDate")); page.Changed.IsZero() {
		page.Changed = page.Created
	}
	if title := oneLine(meta("Title")); !madeUpTitle.MatchString(title) {
		page.Title = title
	}
	for tag := range strings.SplitSeq(strings.ReplaceAll(meta("Keywords"), ";", ","), ",") {
		if tag = oneLine(tag); tag != "" {
			page.Tags = append(page.Tags, tag)
		}
	}
	return page
}

// parseDate reads D:20240309120000-05'00', of which all after the year is optional.
func parseDate(s string) (date time.Time) {
	if parts := pdfDate.FindStringSubmatch(s); parts != nil {
		zone := parts[2] + parts[3]
		date, _ = time.Parse("20060102150405"[:len(parts[1])]+"-0700"[:len(zone)], parts[1]+zone)
	}
	return date.UTC()
}

// sections makes one of each page with text, without the running headers and footers.
func sections(texts []string) (all []packsearch.Section) {
	const edgeLines, minPages = 2, 3
	atEdge := func(i int, lines []string) bool { return i < edgeLines || i >= len(lines)-edgeLines }
	pages, counts, compounds := make([][]string, len(texts)), map[form]int{}, compoundsOf(texts)
	for n, text := range texts {
		pages[n] = linesOf(text, compounds)
		for i, line := range pages[n] {
			if atEdge(i, pages[n]) {
				for _, f := range formsOf(line, n) {
					counts[f]++
				}
			}
		}
	}
	running := func(f form) bool { return counts[f] >= minPages && (f.numbered || counts[f] >= len(pages)/3) }
	for n, lines := range pages {
		var own []string
		for i, line := range lines {
			// The first page keeps its header, which may be the title, and a slide keeps the little that it has.
			if n == 0 || len(lines) <= 2*edgeLines || !atEdge(i, lines) || !slices.ContainsFunc(formsOf(line, n), running) {
				own = append(own, line)
			}
		}
		if own != nil {
			all = append(all, packsearch.Section{Anchor: "page=" + strconv.Itoa(n+1), Content: strings.Join(own, " ")})
		}
	}
	return all
}

// A form is what a running line keeps from page to page: all its text, or all but a number that counts the pages.
type form struct {
	before, after string
	numbered      bool
	offset        int
}

func formsOf(line string, page int) []form {
	const maxNumbers = 8
	forms := []form{{before: line}}
	for _, at := range numbers.FindAllStringIndex(line, maxNumbers) {
		number, _ := strconv.Atoi(line[at[0]:at[1]])
		forms = append(forms, form{line[:at[0]], line[at[1]:], true, number - page})
	}
	return forms
}

func notInWord(r rune) bool { return r != '-' && !unicode.IsLetter(r) }

// compoundsOf returns the words that have a hyphen within a line.
func compoundsOf(texts []string) map[string]bool {
	compounds := map[string]bool{}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, notInWord) {
			if strings.Contains(word, "-") {
				compounds[strings.ToLower(word)] = true
			}
		}
	}
	return compounds
}

// linesOf mends the words that lines have cut. A hyphen stays before a capital or a digit, or if the document spells the word so.
func linesOf(text string, compounds map[string]bool) (lines []string) {
	var whole strings.Builder
	parts := strings.Split(lineEndHyphens.Replace(text), "\x02")
	for i, part := range parts {
		if first, _ := utf8.DecodeRuneInString(part); i > 0 {
			inWord := func(r rune) bool { return !notInWord(r) }
			start := parts[i-1][len(strings.TrimRightFunc(parts[i-1], inWord)):]
			end := part[:len(part)-len(strings.TrimLeftFunc(part, inWord))]
			if !unicode.IsLower(first) || compounds[strings.ToLower(start+"-"+end)] {
				whole.WriteByte('-')
			}
		}
		whole.WriteString(part)
	}
	for line := range strings.Lines(whole.String()) {
		if strings.Contains(line, "..") || strings.Contains(line, ". .") {
			line = leaders.ReplaceAllString(line, " ")
		}
		if line = oneLine(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
