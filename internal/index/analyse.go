package index

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/packsearch/packsearch/internal/text"
)

// An analyser turns pages into a run. It is used by one goroutine.
type analyser struct {
	run    *run
	chunks chunkWriter

	// The rest is about the current page.
	row      Row
	tokens   []text.Token
	keys     []shortKey // of the tokens
	sections []section
	stored   []byte
}

// Short headings are worth suggesting.
const maxHeadingBytes = 60

// analyse adds a page's terms to the run, and leaves its row and stored text in a.
func (a *analyser) analyse(p *Page) {
	address, err := url.Parse(p.URL)
	if err != nil {
		address = &url.URL{}
	}
	fileType := cmp.Or(LabelID(p.Type), "html")
	folders := strings.Trim(address.EscapedPath(), "/")
	a.row = Row{
		Created: Seconds(p.Created), Changed: Seconds(p.Changed), Language: text.LanguageOf(p.Language),
		Depth: uint8(min(strings.Count(folders, "/")+min(len(folders), 1), 255)), Download: fileType != "html",
	}
	labels := slices.Clone(p.Tags)
	for _, tag := range p.Tags {
		a.label("tags", tag)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Fields)) {
		labels = append(labels, p.Fields[name]...)
		for _, value := range p.Fields[name] {
			a.label("fields."+name, value)
		}
	}
	a.label("host", address.Host)
	a.label("type", fileType)
	a.label("language", text.Primary(p.Language))
	if folder, _, ok := strings.Cut(strings.TrimPrefix(address.EscapedPath(), "/"), "/"); ok && folder != "" {
		a.label("path", address.Host+"/"+folder)
	}
	a.name(Titles, p.Title)
	if short := WithoutSiteName(p.Title); short != p.Title {
		a.name(Titles, short)
	}

	a.field(Title, p.Title, 0)
	a.field(Description, p.Description, 0)
	a.field(URL, pathWords(address.Path), 0)
	a.field(Labels, strings.Join(labels, text.Break), 0)
	a.body(p)
	a.stored = a.chunks.finish(a.stored[:0])
	a.run.endPage()
}

// WithoutSiteName returns "Renew a passport" for "Renew a passport | Example".
func WithoutSiteName(title string) string {
	for _, separator := range [...]string{" | ", " — ", " – ", " - ", " · "} {
		if i := strings.LastIndex(title, separator); i > 0 {
			return title[:i]
		}
	}
	return title
}

// pathWords leaves out the parts of a path that say nothing of the page.
func pathWords(p string) string {
	switch extension := path.Ext(p); strings.ToLower(extension) {
	case ".html", ".htm", ".shtml", ".xhtml", ".php", ".asp", ".aspx", ".jsp", ".cfm":
		return strings.TrimSuffix(strings.TrimSuffix(p, extension), "/index")
	}
	return p
}

func (a *analyser) label(kind, value string) {
	if id := LabelID(value); id != "" {
		a.run.key = appendAsWritten(append(append(a.run.key[:0], labelKind(kind)...), id...), id, clip(value, maxLabelBytes))
		a.run.local(a.run.term(a.run.key))
	}
}

func (a *analyser) name(kind, name string) {
	if key := clip(text.Key(name), maxNameBytes); key != "" {
		written := strings.ToLower(strings.Join(strings.Fields(clip(name, maxNameBytes)), " "))
		a.run.key = appendAsWritten(append(append(a.run.key[:0], kind...), key...), key, written)
		a.run.local(a.run.term(a.run.key))
	}
}

// field adds the words of s, leaves its tokens in a, and returns the next position.
func (a *analyser) field(f Field, s string, position uint32) uint32 {
	a.tokens, position = text.Scan(a.tokens[:0], s, position)
	words, first := len(a.tokens), len(a.run.occurrences)
	language := a.row.Language
	a.keys = a.keys[:0]
	for _, token := range a.tokens {
		a.keys = append(a.keys, shortKeyOf(s, token, language))
	}
	a.run.warm(a.keys)
	occur := func(token text.Token, key shortKey) {
		a.run.occurrences = append(a.run.occurrences, occurrence{a.run.word(s, token, language, key), PlaceOf(f, token.Position)})
	}
	for i, token := range a.tokens {
		occur(token, a.keys[i])
		if token.Flags&text.Decimal != 0 {
			token.End, token.Flags = token.Start+uint32(strings.IndexByte(token.Text(s), '.')), 0
			occur(token, shortKeyOf(s, token, language))
		}
		if token.Flags&text.Joined != 0 {
			words--
		}
	}
	a.run.settle(first)
	a.row.Words[f] += uint32(words)
	return position
}

// body adds the content and the sections as one text, a chunk at a time.
func (a *analyser) body(p *Page) {
	body, starts := joinSections(p)
	a.sections = a.sections[:0]
	var position uint32
	next := 0 // the first section that has not started
	for at := 0; at < len(body); {
		chunk := body[at : at+chunkEnd(body[at:])]
		first, nth := position, len(a.run.occurrences)
		position = a.field(Body, chunk, position)
		for _, token := range a.tokens {
			offset := at + int(token.Start)
			if next < len(starts) && starts[next] <= offset {
				for next < len(starts) && starts[next] <= offset {
					next++
				}
				s := p.Sections[next-1]
				a.sections = append(a.sections, section{token.Position, clip(s.Heading, maxLabelBytes), linkable(s.Anchor)})
			}
			if next > 0 && offset < starts[next-1]+len(p.Sections[next-1].Heading) {
				a.run.inHeading(nth)
				a.row.Words[Heading]++
			}
			if nth++; token.Flags&text.Decimal != 0 {
				nth++
			}
		}
		a.chunks.add(chunk, first, a.tokens, a.sections)
		a.sections = append(a.sections[:0], a.sections[max(0, len(a.sections)-1):]...)
		if n := len(a.tokens); n > 0 && a.tokens[n-1].Flags&text.Unspaced != 0 {
			position += text.GapBefore(body[at+int(a.tokens[n-1].End):])
		}
		at += len(chunk)
	}
	for _, s := range p.Sections {
		if len(s.Heading) <= maxHeadingBytes {
			a.name(Headings, s.Heading)
		}
	}
}

// linkable drops an anchor that is too long to repeat in each chunk.
func linkable(anchor string) string {
	if len(anchor) > 2*maxLabelBytes {
		return ""
	}
	return anchor
}

// joinSections returns a page's body and where each section starts in it.
func joinSections(p *Page) (string, []int) {
	if len(p.Sections) == 0 {
		return p.Content, nil
	}
	parts := append(make([]string, 0, 1+4*len(p.Sections)), p.Content)
	starts := make([]int, len(p.Sections))
	size := len(p.Content)
	for i, s := range p.Sections {
		parts = append(parts, text.Break, s.Heading, "\n", s.Content)
		starts[i] = size + len(text.Break)
		size = starts[i] + len(s.Heading) + 1 + len(s.Content)
	}
	return strings.Join(parts, ""), starts
}
