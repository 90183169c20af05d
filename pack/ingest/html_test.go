package ingest

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/packsearch/packsearch"
)

func extractHTML(t testing.TB, markup string) item {
	it, _ := (&Options{UserAgent: "packsearch"}).extract(t.Context(), file{where: "a", url: site + "/a", kind: "html", data: []byte(markup), origin: fromFolder})
	return it
}

func pageOfHTML(t *testing.T, markup string) packsearch.Page {
	it := extractHTML(t, markup)
	require.NotNil(t, it.doc, "%s: %s", markup, it.Notice)
	return it.doc.page(template{})
}

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{`<h2>One</h2><p>two<br>three</p><ul><li>four<li>five</ul><table><tr><td>six<td>seven<tr><th>eight</table>`, "One|two three|four|five|six|seven|eight"},
		{`<P><B>N</B>utri<SPAN>tion</SPAN> H<sub>2</sub>O un<wbr>em&shy;ployed<DIV>next`, "Nutrition H2O unemployed|next"},
		{`<a href=/a>Home</a><a href=/b>About</a> fee<sup><a href=#n>1</a></sup><my-card>a</my-card><my-card>b</my-card>`, "Home About fee 1 a b"},
		{`a&nbsp;&amp;&#32;ni&ntilde;os &lt;b&gt; &amp;amp;`, "a & niños <b> &amp;"},
		{`<script>a("<p>b")</script><style>p{}</style><noscript>c</noscript><template><p>d</p></template><svg><text>e</text></svg><select><option>f</select><!-- g -->text`, "text"},
		{`<script src="a.js"/><a id="x"/><p>text</p>`, "text"},
		{`<header>Seal</header><nav>Menu</nav><p>Alert</p><main><nav>Crumbs</nav>text<aside>note</aside></main><footer>Legal</footer>`, "text|note"},
		{`<div role=banner>Seal</div><div role=navigation>Menu</div>text<div role=complementary>Ad</div><div role=contentinfo>Legal</div>`, "text"},
		{`<p>Alert</p><div role="main">text</div>`, "text"},
		{`<article><header><h1>Story</h1></header>text<footer>By Ann</footer></article><footer>Legal</footer>`, "Story|text|By Ann"},
		{`<header><a href=/>City</a><h1>Fees</h1><p>Lead</p></header>text`, "Lead|text"},
		{`<main> </main><form><div>text</div></form><nav>Menu</nav>`, "text"},
		{`<main>Loading</main><p>` + strings.Repeat("text ", 20), "Loading|" + strings.TrimSpace(strings.Repeat("text ", 20))},
		{`<nav><a href=/>Menu</a><main>text</main>`, "text"},
		{`<aside>all the text</aside>`, "all the text"},
		{`<div class="navheader">Prev</div><ul id="breadcrumbs"><li>Home</ul><div class="sidebar">text</div>`, "text"},
		{`<main><section id="navigation"><h2>Navigation<a href="#navigation">¶</a></h2>text</section></main>`, "Navigation|text"},
		{`<h4><button aria-expanded=false>Why?</button></h4><div id=a1 hidden>Because.</div><p hidden>no</p><button>Print</button>`, "Why?|Because."},
		{strings.Repeat("<font>", 2000) + "text", "text"},
	} {
		assert.Equal(t, c[1], textOf(pageOfHTML(t, "<title>Fees | City</title>"+c[0])), c[0])
	}
}

func TestSections(t *testing.T) {
	page := pageOfHTML(t, `<title>Permits - City</title><main id=main><h1>Permits</h1><p>lead</p>
		<h2 id=own>Own</h2><p>a</p>
		<section id=outer><span id=old></span><h3>Outer</h3><p>b</p><div><h3>Note</h3><p>c</p></div><p>d</p></section>
		<h2><a name=inner></a>Inner</h2><dl><dt id=f>f()</dt><dd>e</dd></dl><p>g</p>
		<div><h2 id=first>First</h2><p>h</p></div><div><h2>Second</h2><p>i</p></div></main>`)
	assert.Equal(t, "lead", page.Content)
	var got []string
	for _, s := range page.Sections {
		got = append(got, s.Heading+"#"+s.Anchor+" "+s.Content)
	}
	assert.Equal(t, []string{"Own#own a", "Outer#outer b", "Note#outer c", "#outer d", "Inner#inner ", "f()#f e", "#inner g", "First#first h", "Second# i"}, got)
}

func TestMetadata(t *testing.T) {
	assert.Equal(t, packsearch.Page{
		URL: site + "/a", Title: "Fees & waivers", Description: "What it costs", Content: "text", Language: "es-MX", Image: site + "/i.png",
		Created: time.Date(2024, 3, 9, 0, 0, 0, 0, time.UTC), Changed: time.Date(2025, 1, 2, 3, 4, 5, 0, time.UTC),
		Tags:   []string{"fees", "money", "Waivers"},
		Fields: map[string][]string{"audience": {"veterans", "families"}, "content_type": {"article"}, "searchgov_custom2": {"x"}},
	}, pageOfHTML(t, `<html lang=es_mx><svg><title>Icon</title></svg><title>Fees</title><meta property=og:title content="Fees &amp; waivers">
		<meta NAME=Description content=" What it  costs"><meta property=og:image content=/i.png><meta name=DC.date content="March 9, 2024">
		<meta property=article:modified_time content=2025-01-02T03:04:05Z><meta name=keywords content="fees, money,">
		<meta property=article:tag content=Waivers><meta property=article:tag content=Fees><meta name=dcterms.audience content="veterans, families">
		<meta property=og:type content=article><meta name=searchgov_custom2 content=x>text`))
	assert.Equal(t, "Heading", pageOfHTML(t, `<svg><title>Icon</title></svg><h1>Heading</h1>text`).Title)
	assert.Equal(t, "a", pageOfHTML(t, `text`).Title)

	it := extractHTML(t, `<meta name=dc.date content=01/02/2024>text`)
	assert.Zero(t, it.doc.Created)
	assert.Contains(t, it.String(), `warning: dc.date is left out: the date "01/02/2024" is ambiguous`)
}

func TestLanguageIsGuessedOnlyWhenPlain(t *testing.T) {
	for language, text := range map[string]string{
		"es": "Para solicitar el permiso de la ciudad, lleve su tarjeta y una foto a la oficina que está en el centro con los documentos del barco.",
		"de": "Wenn Sie eine Genehmigung für das Boot brauchen, dann kommen Sie mit dem Ausweis und einem Foto zu uns in die Stadt.",
		"":   "To apply for a permit in Los Angeles or Las Vegas, bring a photo to the office on La Brea.",
	} {
		assert.Equal(t, language, pageOfHTML(t, text).Language)
	}
	assert.Equal(t, "pt-BR", guessLanguage(&document{Page: packsearch.Page{URL: site + "/pt-BR/a"}}))
}

func TestCharacterSets(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("<p>niños")
	shiftJIS, _ := japanese.ShiftJIS.NewEncoder().String(`<meta charset=shift_jis>日本語`)
	for markup, text := range map[string]string{
		"<meta charset=windows-1252>ni\xf1os": "niños", "ni\xf1os": "niños", "\ufeffniños": "niños", utf16: "niños", shiftJIS: "日本語",
		strings.Repeat(" ", 2000) + "niños": "niños",
	} {
		assert.Equal(t, text, textOf(pageOfHTML(t, markup)))
	}
}

func TestPagesThatAreLeftOut(t *testing.T) {
	for markup, reason := range map[string]Reason{
		`<meta name=ROBOTS content="NOINDEX,follow">a`:                   noIndex,
		`<meta name=robots content=none>a`:                               noIndex,
		`<meta name=packsearch content=noindex>a`:                        noIndex,
		`<meta name=robots content="max-snippet:0, noindex">a`:           noIndex,
		`<meta name=googlebot content=noindex>a`:                         "",
		`<meta name=robots content="max-image-preview: none">a`:          "",
		`<meta http-equiv=refresh content="0; URL='/b'">a`:               redirect,
		`<meta http-equiv=refresh content="900; url=/logout">a`:          "",
		`<noscript><meta http-equiv=refresh content="0;/b"></noscript>a`: "",
		`<script>app()</script>`:                                         noText,
		"\x89PNG\x00\x00":                                                Faulty,
		strings.Repeat("<div>", 600):                                     Faulty,
	} {
		assert.Equal(t, reason, extractHTML(t, markup).Reason, "%.60s", markup)
	}
}

func TestCanonicalLinks(t *testing.T) {
	for link, canonical := range map[string]string{
		"/b": site + "/b", "HTTP://EXAMPLE.gov:80/b#c": site + "/b", "/a": "", "": "", "file:///usr/share/a": "", "https://other.gov/a": "",
	} {
		assert.Equal(t, canonical, extractHTML(t, `<link rel=canonical href="`+link+`">text`).doc.Canonical, link)
	}
}

func TestTemplateOfAnUnmarkedSite(t *testing.T) {
	files := fstest.MapFS{}
	page := func(name, body string) {
		files[name] = &fstest.MapFile{Data: []byte(`<div><a href=/c>Careers</a></div>` + body + `<div>Copyright the city</div>`)}
	}
	for i := range 12 {
		page(fmt.Sprintf("en/%d.html", i), fmt.Sprintf("<p>Text %d<h2>Hours</h2><p>Until %d", i, i))
		page(fmt.Sprintf("fr/%d.html", i), fmt.Sprintf("<div>Accueil</div><p>Texte %d<p>Avis %d", i, i%2))
	}
	page("c.html", "<h1>Careers</h1><p>Join us")
	m, options := newMemory(), Options{BaseURL: site}
	m.mustAdd(t, options, Folder("site", files))
	assert.Equal(t, "Text 3|Hours|Until 3", textOf(m.pages[site+"/en/3.html"]))
	assert.Equal(t, "Texte 3|Avis 1", textOf(m.pages[site+"/fr/3.html"]))
	assert.Equal(t, "Join us", textOf(m.pages[site+"/c.html"]))

	alone := Folder("site", fstest.MapFS{"c.html": files["c.html"]})
	assert.Equal(t, "0 added, 0 changed, 1 unchanged, 0 removed, 0 skipped", m.mustAdd(t, options, alone), "the template is remembered")
}

func TestSharedTextIsNotATemplate(t *testing.T) {
	files := fstest.MapFS{}
	for i := range 5 {
		files[fmt.Sprint(i, ".html")] = &fstest.MapFile{Data: fmt.Appendf(nil, "<title>Pier</title><h2>Berth %d</h2><p>Open daily", i)}
	}
	m := newMemory()
	m.mustAdd(t, Options{BaseURL: site}, Folder("site", files))
	assert.Equal(t, "Berth 1|Open daily", textOf(m.pages[site+"/1.html"]))
}

func FuzzHTML(f *testing.F) {
	f.Add(`<title>a</title><main><h2 id=a>b<a href=#a>¶</a></h2><dl><dt id=c>d<dd>e</dl><table><tr><td>f</main></svg></>`)
	f.Add("Undeclared UTF-8, é, with a stray byte: \xc0")
	f.Fuzz(func(t *testing.T, markup string) {
		if it := extractHTML(t, markup); it.doc != nil {
			require.True(t, utf8.ValidString(textOf(it.doc.page(template{}))))
		}
	})
}
