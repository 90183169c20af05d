package ingest

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxNesting is as deep as browsers nest elements.
	maxNesting = 512
	// maxBlocks bounds the memory that a page of tiny paragraphs takes.
	maxBlocks = 1_000_000
)

// A scanner cuts HTML into blocks in one pass. It builds no tree, which would take several times as long.
type scanner struct {
	wantsLinks bool

	blocks                 []block
	links                  []string
	meta                   meta
	title, base, canonical string

	open []element
	// block and text are the block being read.
	block block
	text  []byte
	// anchor is an id that no text has followed yet, and floor the least depth since the last block.
	anchor      []byte
	blockAnchor bool
	floor       int
	afterLink   bool
}

// An element is an open one, with what it inherits.
type element struct {
	tag    atom.Atom
	traits traits
	zone   zone
	level  uint8

	silent, inLink, inSection, inParagraph bool
}

func (s *scanner) top() *element { return &s.open[len(s.open)-1] }

func (s *scanner) scan(data []byte) error {
	s.open = []element{{zone: bodyZone, traits: fence}}
	z := html.NewTokenizer(bytes.NewReader(data))
	for len(s.open) <= maxNesting {
		if len(s.blocks) > maxBlocks {
			return fmt.Errorf("it has more paragraphs and cells than the limit of %d", maxBlocks)
		}
		switch kind := z.Next(); kind {
		case html.ErrorToken:
			s.endBlock()
			return nil
		case html.TextToken:
			s.read(z)
		case html.EndTagToken:
			s.end(readTag(z))
		case html.StartTagToken, html.SelfClosingTagToken:
			var a attributes
			tag, t := readTag(z)
			// Highlighted code is mostly spans such as <span class="kw">, too short to say anything.
			if tag != atom.Span || len(z.Raw()) > len(`<span class="pre">`) || !bytes.HasPrefix(z.Raw(), []byte("<span class=")) {
				a.read(z)
			}
			if kind == html.SelfClosingTagToken {
				t |= void
				z.NextIsNotRawText()
			}
			s.note(tag, &a)
			s.start(tag, t, &a)
		}
	}
	return fmt.Errorf("its elements are nested more than %d deep", maxNesting)
}

// note records what a tag says of the page.
func (s *scanner) note(tag atom.Atom, a *attributes) {
	switch tag {
	case atom.A, atom.Area, atom.Frame, atom.Iframe:
		if s.wantsLinks && !a.related("nofollow") {
			if link, _, _ := bytes.Cut(a.href, []byte("#")); len(link) > 0 {
				s.links = append(s.links, string(link))
			}
		}
	case atom.Html:
		s.meta.add("lang", string(a.lang))
	case atom.Meta:
		s.meta.add(string(a.name), string(a.content))
		s.meta.add(string(a.property), string(a.content))
	case atom.Base:
		if s.base == "" {
			s.base = string(a.href)
		}
	case atom.Link:
		if s.canonical == "" && a.related("canonical") {
			s.canonical = string(a.href)
		}
	}
}

func (s *scanner) start(tag atom.Atom, t traits, a *attributes) {
	s.closeImplied(tag, t)
	parent := s.top()
	e := *parent
	e.tag, e.traits, e.zone = tag, t, zoneOf(tag, t, a, parent)
	e.silent = e.silent || t&silent != 0
	e.inLink = e.inLink || tag == atom.A && a.href != nil
	e.inSection = e.inSection || t&sectioning != 0
	e.inParagraph = tag == atom.P || e.inParagraph && t&(fence|silent) == 0
	switch {
	case t&breaks != 0 && headingLevels[tag] > 0:
		e.level = headingLevels[tag]
	case string(a.role) == "heading":
		if e.level, e.traits = 2, t|breaks; len(a.level) == 1 {
			e.level = min(max(a.level[0]-'0', 1), 6)
		}
	case tag == atom.Dt && a.id != nil:
		e.level = termLevel
	case tag == atom.P:
		e.level = 0 // Its heading was never closed.
	}
	// Links side by side are apart on the screen, as is a footnote's mark.
	if s.separate(&e); tag == atom.A && (s.afterLink || parent.tag == atom.Sup) || tag == atom.Sup && parent.tag == atom.A {
		s.space()
	}
	if tag == atom.A && a.id == nil {
		a.id = a.name
	}
	if len(a.id) > 0 && !e.silent {
		s.mark(a.id, &e)
	}
	if t&void == 0 {
		s.open = append(s.open, e)
	}
}

// mark notes an id. A heading's anchor is its own id, else its section's, else one just before or inside it.
func (s *scanner) mark(id []byte, e *element) {
	isBlock := e.traits&breaks != 0
	if len(s.text) > 0 {
		if s.block.Level > 0 && s.block.Anchor == "" {
			s.block.Anchor = string(id)
		}
	} else if isBlock || !s.blockAnchor {
		s.anchor, s.blockAnchor = append(s.anchor[:0], id...), isBlock
	}
}

// closeImplied ends the elements whose end tags may be left out.
func (s *scanner) closeImplied(tag atom.Atom, t traits) {
	if t&breaks != 0 && s.top().inParagraph {
		s.end(atom.P, breaks)
	}
	closed := closes[tag]
	for i := len(s.open) - 1; closed != nil; i-- {
		e := &s.open[i]
		if slices.Contains(closed, e.tag) {
			s.closeFrom(i)
			return
		}
		if isCell := e.tag == atom.Td || e.tag == atom.Th; e.traits&fence != 0 && (tag != atom.Tr || !isCell) {
			return
		}
	}
}

func (s *scanner) end(tag atom.Atom, t traits) {
	for i := len(s.open) - 1; i > 0 && t&void == 0; i-- {
		e := &s.open[i]
		if e.tag == tag || e.level > 0 && headingLevels[tag] > 0 && headingLevels[e.tag] > 0 {
			s.closeFrom(i)
			s.afterLink = s.afterLink || tag == atom.A && e.inLink
			return
		}
		if t&(breaks|silent) == 0 && e.traits&fence != 0 || e.tag == atom.Template {
			break
		}
	}
	s.separate(&element{traits: t, silent: s.top().silent})
}

func (s *scanner) closeFrom(depth int) {
	for i := depth; i < len(s.open); i++ {
		s.separate(&s.open[i])
	}
	s.open, s.floor = s.open[:depth], min(s.floor, depth)
}

// separate keeps apart the text on the two sides of an element's edge.
func (s *scanner) separate(e *element) {
	switch {
	case e.traits&breaks != 0 && !e.silent:
		s.endBlock()
	case e.traits&spaces != 0:
		s.space()
	}
}

func (s *scanner) space() { s.text = appendText(s.text, []byte(" ")) }

func (s *scanner) read(z *html.Tokenizer) {
	e := s.top()
	if e.tag == atom.Title && s.title == "" && !s.open[len(s.open)-2].silent {
		s.title = tidy(string(z.Text()))
	}
	if e.silent {
		return
	}
	if len(bytes.TrimSpace(z.Raw())) == 0 {
		s.space()
		return
	}
	if e.zone != nowhere && (e.zone != navigationZone || !e.inLink) {
		if text := z.Text(); !e.inLink || !isPermalink(text) {
			s.write(text, e)
		}
	}
	s.anchor, s.blockAnchor, s.afterLink = s.anchor[:0], false, false
}

func (s *scanner) write(text []byte, e *element) {
	if e.zone != s.block.zone {
		s.endBlock()
	}
	if len(s.text) == 0 {
		s.block = block{Level: e.level, Links: true, Floor: s.floor, zone: e.zone}
		if e.level > 0 {
			s.block.Anchor = string(s.anchor)
		}
	}
	s.block.Links = s.block.Links && (e.inLink || !bytes.ContainsFunc(text, isWordy))
	s.text, s.floor = appendText(s.text, text), len(s.open)
}

func (s *scanner) endBlock() {
	if text := bytes.TrimRight(s.text, " "); len(text) > 0 {
		s.block.Text = string(text)
		s.blocks = append(s.blocks, s.block)
	}
	s.text = s.text[:0]
}

// isPermalink recognises the sign that links a heading to itself.
func isPermalink(text []byte) bool {
	switch string(bytes.TrimSpace(text)) {
	case "¶", "#", "🔗":
		return true
	}
	return false
}
