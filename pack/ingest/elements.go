package ingest

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// traits say what an element does to the text in and around it.
type traits uint16

const (
	// breaks starts and ends a block, and spaces keeps words apart within one.
	breaks traits = 1 << iota
	spaces
	// void elements have no end. Those that only style text are taken for void, since old pages never close them.
	void
	// silent elements hold nothing that a visitor reads as the page.
	silent
	// sectioning elements own the headers, footers and asides inside them.
	sectioning
	// wrapper elements are the ones whose names can mark them as navigation.
	wrapper
	// fence elements keep the tags inside them from closing those outside.
	fence
)

var traitsOf = func() map[atom.Atom]traits {
	all := map[atom.Atom]traits{}
	for t, names := range map[traits]string{
		breaks: `address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure
			footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol p pre search section summary table td th tr ul xmp`,
		spaces:     `br button img input label option select textarea`,
		void:       `area base br col embed frame hr img input link meta param source track wbr body head html b big em font i strong tt u`,
		silent:     `annotation annotation-xml audio canvas datalist dialog iframe noembed noframes noscript object rp rt script select style svg template textarea title video`,
		sectioning: `article blockquote figure section`,
		wrapper:    `a div ol p span table ul`,
		fence:      `dl object ol table td template th ul`,
	} {
		for _, name := range strings.Fields(names) {
			all[atom.Lookup([]byte(name))] |= t
		}
	}
	return all
}()

// readTag numbers the current tag. A custom element gets a hash with the top bit set.
func readTag(z *html.Tokenizer) (atom.Atom, traits) {
	// TagName allocates, and nearly every name is a known one as it is written.
	raw, start := z.Raw(), 1
	if raw[1] == '/' {
		start++
	}
	end := start
	for end < len(raw) && raw[end] > ' ' && raw[end] != '>' && raw[end] != '/' {
		end++
	}
	tag := atom.Lookup(raw[start:end])
	if tag == 0 {
		name, _ := z.TagName()
		if tag = atom.Lookup(name); tag == 0 {
			if tag = atom.Atom(hashOf(string(name))) | 1<<31; bytes.Contains(name, []byte("-")) {
				return tag, spaces
			}
		}
	}
	return tag, traitsOf[tag]
}

// closes lists the open elements that a start tag ends.
var closes = map[atom.Atom][]atom.Atom{
	atom.A: {atom.A}, atom.Li: {atom.Li}, atom.Dt: {atom.Dt, atom.Dd}, atom.Dd: {atom.Dt, atom.Dd},
	atom.Td: {atom.Td, atom.Th}, atom.Th: {atom.Td, atom.Th}, atom.Tr: {atom.Tr},
	atom.Option: {atom.Option}, atom.Rt: {atom.Rt, atom.Rp}, atom.Rp: {atom.Rt, atom.Rp},
}

var headingLevels = map[atom.Atom]uint8{atom.H1: 1, atom.H2: 2, atom.H3: 3, atom.H4: 4, atom.H5: 5, atom.H6: 6}

// termLevel ranks a definition's term that has an id, such as a function in a manual, below all headings.
const termLevel = 7

// A zone is the kind of region that text is in. Text is taken from the best that has any.
type zone uint8

const (
	mainZone zone = iota
	bodyZone
	// headerZone is the page's banner, which may hold its heading too.
	headerZone
	sideZone
	navigationZone
	// nowhere is never read.
	nowhere
)

var roleZones = map[string]zone{
	"main": mainZone, "banner": headerZone, "complementary": sideZone,
	"navigation": navigationZone, "menu": navigationZone, "menubar": navigationZone, "toolbar": navigationZone, "doc-toc": navigationZone,
	"contentinfo": nowhere, "search": nowhere, "dialog": nowhere, "alertdialog": nowhere,
}

// navigationNames are the classes and ids that site generators give to nothing but navigation.
var navigationNames = func() map[string]bool {
	names := map[string]bool{}
	for _, name := range strings.Fields(`nav navbar navigation navheader navfooter docnav topnav sidenav main-nav site-nav main-menu
		breadcrumb breadcrumbs pagination pager footer site-footer site-header skip-link skipnav skip-nav skip-to-content
		usa-skipnav usa-banner cookie-banner cookie-notice headerlink mw-editsection`) {
		names[name] = true
	}
	return names
}()

// attributes holds those of a tag that matter. They last until the next token.
type attributes struct {
	id, name, class, role, href, rel, content, property, lang, level []byte
	// hidden elements are not displayed, and expands marks the button of an accordion.
	hidden, expands bool
}

func (a *attributes) read(z *html.Tokenizer) {
	for more := true; more; {
		var key, value []byte
		switch key, value, more = z.TagAttr(); string(key) {
		case "id":
			a.id = value
		case "name":
			a.name = value
		case "class":
			a.class = value
		case "role":
			a.role, _, _ = bytes.Cut(bytes.ToLower(bytes.TrimSpace(value)), []byte(" "))
		case "href", "src":
			a.href = value
		case "rel":
			a.rel = value
		case "content":
			a.content = value
		case "property", "http-equiv":
			a.property = value
		case "lang", "xml:lang":
			a.lang = value
		case "aria-level":
			a.level = value
		case "aria-expanded":
			a.expands = true
		case "hidden":
			a.hidden = a.hidden || string(value) != "until-found"
		case "aria-hidden":
			a.hidden = a.hidden || string(value) == "true"
		case "style":
			a.hidden = a.hidden || bytes.Contains(value, []byte("display:none")) || bytes.Contains(value, []byte("display: none"))
		}
	}
}

func (a *attributes) related(relation string) bool {
	for word := range bytes.FieldsSeq(a.rel) {
		if bytes.EqualFold(word, []byte(relation)) {
			return true
		}
	}
	return false
}

// zoneOf returns the zone inside an element.
func zoneOf(tag atom.Atom, t traits, a *attributes, parent *element) zone {
	z, hasRole := roleZones[string(a.role)]
	inContent := parent.zone == mainZone || parent.inSection
	switch {
	case t&silent != 0 || parent.silent:
		return nowhere
	// What has an id can be shown by a script: it is a tab or a panel of an accordion.
	case a.hidden && (a.id == nil || t&breaks == 0) && string(a.role) != "tabpanel":
		return nowhere
	case tag == atom.Main || hasRole && z == mainZone:
		return mainZone // Even inside a nav that was never closed.
	case hasRole && (z > sideZone || !inContent):
	case tag == atom.Nav:
		z = navigationZone
	case tag == atom.Search, tag == atom.Footer && !parent.inSection, tag == atom.Button && parent.level == 0 && !a.expands:
		z = nowhere
	case tag == atom.Header && !inContent:
		z = headerZone
	case tag == atom.Aside && !inContent:
		z = sideZone
	case t&wrapper != 0 && namedNavigation(a, parent.zone != mainZone):
		z = navigationZone
	default:
		z = parent.zone
	}
	return max(z, parent.zone)
}

// namedNavigation goes by ids only outside the marked content, where they are not made from headings.
func namedNavigation(a *attributes, byID bool) bool {
	for class := range bytes.SplitSeq(a.class, []byte(" ")) {
		if navigationNames[string(class)] {
			return true
		}
	}
	return byID && navigationNames[string(a.id)]
}
