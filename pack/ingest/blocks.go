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
	all, above := []packsearch.Section{{}}, trail{{}}
	var text strings.Builder
	end := func() {
		all[len(all)-1].Content = text.String()
		text.Reset()
	}
	for i, b := range blocks {
		left := above.leave(b.Floor)
		if b.Level > 0 && len(b.Text) <= maxHeadingBytes {
			end()
			above.enter(b, blocks[min(i+1, len(blocks)-1)].Floor)
			all = append(all, packsearch.Section{Heading: b.Text, Anchor: above.top().anchor})
			continue
		}
		if left {
			end()
			all = append(all, packsearch.Section{Anchor: above.top().anchor})
		}
		if text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(b.Text)
	}
	if end(); len(all) == 1 {
		return all[0].Content, nil
	}
	return all[0].Content, all[1:]
}

// A trail is the headings that the text is under, outermost first. The first is the page.
type trail []heading

type heading struct {
	level  uint8
	anchor string
	// floor is the depth of the element that holds the heading and its text, and closed is set once that has ended.
	floor  int
	closed bool
	// A boxed heading, such as a term or the title of a note, heads only that element.
	boxed bool
}

func (t *trail) top() *heading { return &(*t)[len(*t)-1] }

func (t *trail) pop() { *t = (*t)[:len(*t)-1] }

// leave notes that the elements deeper than floor have ended, and reports whether a box did.
func (t *trail) leave(floor int) (left bool) {
	for t.top().boxed && floor < t.top().floor {
		t.pop()
		left = true
	}
	t.top().closed = t.top().closed || floor < t.top().floor
	return left
}

// enter adds a heading. One that has no anchor takes that of the heading that it is under.
func (t *trail) enter(b block, floor int) {
	h := heading{level: b.Level, anchor: b.Anchor, floor: floor, boxed: b.Level == termLevel || b.Anchor == "" && floor > b.Floor}
	for len(*t) > 1 && t.top().level >= b.Level && (!h.boxed || t.top().closed || floor <= t.top().floor) {
		t.pop()
	}
	if h.anchor == "" {
		h.anchor = t.top().anchor
	}
	*t = append(*t, h)
}
