package ingest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/packsearch/packsearch"
)

// A block is a paragraph, a heading, a list item or a cell.
type block struct {
	Text string `json:"t"`
	// Level is a heading's, and 0 for other text.
	Level  uint8  `json:"h,omitempty"`
	Anchor string `json:"a,omitempty"`
	// Links is set if all of its words are in links.
	Links bool `json:"l,omitempty"`
	// Floor is the depth of the innermost element that holds both this block and the one before.
	Floor int `json:"f,omitempty"`

	zone zone
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (b block) isProse() bool { return b.Level == 0 && !b.Links }

// content picks a page's own blocks, and reports whether the page marked them itself.
func content(blocks []block, title string) (own []block, marked bool) {
	// A main element with no more than "Loading…" in it is a placeholder.
	const placeholderBytes = 16
	var size, prose [nowhere]int
	inTitleBlock := false
	for i := range blocks {
		b := &blocks[i]
		// A banner that has the page's heading has its lead too.
		inTitleBlock = b.zone == headerZone && (inTitleBlock || b.Level == 1 && !b.Links && (title == "" || strings.Contains(title, b.Text)))
		if inTitleBlock && !b.Links {
			b.zone = bodyZone
		}
		if size[b.zone] += len(b.Text); b.isProse() {
			prose[b.zone] += len(b.Text)
		}
	}
	best := zone(slices.IndexFunc(size[:], func(n int) bool { return n > 0 }))
	if best == mainZone && size[mainZone] < placeholderBytes && prose[bodyZone] > 4*placeholderBytes {
		best = bodyZone
	}
	for _, b := range blocks {
		if b.zone <= best {
			own = append(own, b)
		}
	}
	return own, best == mainZone
}

// outline arranges blocks under their headings. A first heading that the title repeats is left out.
func outline(blocks []block, title string) (lead string, sections []packsearch.Section) {
	const maxHeadingBytes = 500
	if len(blocks) > 1 && blocks[0].Level > 0 && strings.Contains(title, blocks[0].Text) {
		blocks = blocks[1:]
	}
	// An open heading is one that later text may be under. Its text ends where the depth falls below floor.
	type open struct {
		level  uint8
		anchor string
		floor  int
	}
	above := []open{{}}
	var text strings.Builder
	start := func(heading string) {
		if sections == nil {
			lead = text.String()
		} else {
			sections[len(sections)-1].Content = text.String()
		}
		text.Reset()
		sections = append(sections, packsearch.Section{Heading: heading, Anchor: above[len(above)-1].anchor})
	}
	for i, b := range blocks {
		isHeading, depth := b.Level > 0 && len(b.Text) <= maxHeadingBytes, len(above)
		for top := above[depth-1]; len(above) > 1 && (b.Floor < top.floor || isHeading && top.level >= b.Level && top.level != termLevel); {
			above = above[:len(above)-1]
			top = above[len(above)-1]
		}
		if isHeading {
			if top := above[len(above)-1]; top.level == termLevel && top.floor >= b.Floor {
				above = above[:len(above)-1]
			}
			heading := open{level: b.Level, anchor: b.Anchor}
			// A term, or the title of a note, heads only the element that it is in.
			if i+1 < len(blocks) && (b.Level == termLevel || b.Anchor == "") {
				heading.floor = blocks[i+1].Floor
			}
			if b.Anchor == "" {
				heading.anchor = above[len(above)-1].anchor
			}
			above = append(above, heading)
			start(b.Text)
			continue
		}
		if len(above) < depth {
			start("")
		}
		if text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(b.Text)
	}
	if start(""); len(sections) == 1 {
		return lead, nil
	}
	return lead, sections[:len(sections)-1]
}
