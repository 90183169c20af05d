package pdf

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
)

var (
	// madeUpTitle matches what programs write when the author gave no title.
	madeUpTitle = regexp.MustCompile(`(?i)^(untitled.{0,12}|microsoft \w+ - .*|.*\.(docx?|indd|dvi|qxd|rtf|tmp))$`)
	pdfDate     = regexp.MustCompile(`^(?:D:)?(\d{4}(?:\d\d){0,5})(?:([-+]\d\d)'?(\d\d))?`)
	// PDFium puts one of these in place of a hyphen that ends a line.
	lineEndHyphens = strings.NewReplacer("\x02\r\n", "", "\x02", "", "\ufffe\r\n", "", "\ufffe", "", "\u00ad", "")
	// leaders lead the eye to a page number, in a table of contents.
	leaders = regexp.MustCompile(`( ?\.){5,}`)
	numbers = regexp.MustCompile(`\d+|^[ivxlc]+$`)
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
	const edgeLines, minPages = 2, 4
	atEdge := func(i int, lines []string) bool { return i < edgeLines || i >= len(lines)-edgeLines }
	pages, counts := make([][]string, len(texts)), map[string]int{}
	for n, text := range texts {
		for line := range strings.Lines(lineEndHyphens.Replace(text)) {
			if strings.Contains(line, "..") || strings.Contains(line, ". .") {
				line = leaders.ReplaceAllString(line, " ")
			}
			if line = oneLine(line); line != "" {
				pages[n] = append(pages[n], line)
			}
		}
		for i, line := range pages[n] {
			if atEdge(i, pages[n]) {
				counts[numbers.ReplaceAllString(line, "0")]++
			}
		}
	}
	for n, lines := range pages {
		var own []string
		for i, line := range lines {
			// The first page keeps its header, which may be the title, and a slide keeps the little that it has.
			if n == 0 || len(lines) <= 2*edgeLines || !atEdge(i, lines) || counts[numbers.ReplaceAllString(line, "0")] < max(minPages, len(pages)/3) {
				own = append(own, line)
			}
		}
		if own != nil {
			all = append(all, packsearch.Section{Anchor: "page=" + strconv.Itoa(n+1), Content: strings.Join(own, " ")})
		}
	}
	return all
}
