package query_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/index"
	"github.com/packsearch/packsearch/internal/query"
)

func buildPack(t testing.TB, pages []packsearch.Page) string {
	path, queue := filepath.Join(t.TempDir(), "pack.sqlite"), make(chan *index.Page, len(pages))
	for _, page := range pages {
		queue <- &index.Page{Page: page}
	}
	close(queue)
	_, err := index.Build(t.Context(), path, index.Job{Pages: queue})
	require.NoError(t, err)
	return path
}

// siteOf deals pages into parts. If there are several, they are asked as if over a network.
func siteOf(t testing.TB, parts int, pages ...packsearch.Page) *query.Site {
	dealt := make([][]packsearch.Page, parts)
	for i, page := range pages {
		if page.URL == "" {
			page.URL = fmt.Sprintf("https://example.gov/?%d", i)
		}
		dealt[i%parts] = append(dealt[i%parts], page)
	}
	var all []query.Part
	cache := query.NewCache(0)
	for i, pages := range dealt {
		pack, err := query.Open(buildPack(t, pages), cache)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, pack.Close()) })
		if all = append(all, pack); i == 1 {
			all[i] = &remote{Part: pack}
		}
	}
	site, err := query.NewSite(t.Context(), all...)
	require.NoError(t, err)
	return site
}

// remote sends each request and reply through gob.
type remote struct {
	query.Part
	wire    bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func (r *remote) Ask(ctx context.Context, request *query.Request) (*query.Reply, error) {
	if r.encoder == nil {
		r.encoder, r.decoder = gob.NewEncoder(&r.wire), gob.NewDecoder(&r.wire)
	}
	request, err := send(r, request)
	if err != nil {
		return nil, err
	}
	reply, err := r.Part.Ask(ctx, request)
	if err != nil {
		return nil, err
	}
	return send(r, reply)
}

func send[T any](r *remote, value *T) (*T, error) {
	if err := r.encoder.Encode(value); err != nil {
		return nil, err
	}
	received := new(T)
	return received, r.decoder.Decode(received)
}

func search(t testing.TB, site *query.Site, q packsearch.Query) packsearch.Results {
	answer, err := site.Search(t.Context(), q, query.Scope{})
	require.NoError(t, err, q.Text)
	return answer
}

// marked puts brackets around the highlights.
func marked(s string, ranges []packsearch.Range) string {
	for i := len(ranges) - 1; i >= 0; i-- {
		s = s[:ranges[i].Start] + "[" + s[ranges[i].Start:ranges[i].End] + "]" + s[ranges[i].End:]
	}
	return s
}

func TestMatchesAndHighlights(t *testing.T) {
	for _, c := range []struct{ language, typed, snippet string }{
		{"", "dd214", "Send your [DD 214] by mail."},
		{"", "dd 214", "Send your [DD214] by mail."},
		{"", "DD-214", "Send your [DD214] by mail."},
		{"", "1010ez", "Use form [10-10EZ]."},
		{"", "10-10EZ", "Use form [1010EZ]."},
		{"", "w2", "Your [W–2] came."},
		{"", "501c3", "A [501(c)(3]) charity."},
		{"", "100.5", "See § [100.5](a)."},
		{"", "cfr 100", "See 11 [CFR] [100.5]."},
		{"", "1000", "Up to $[1,000] a year."},
		{"", "202-555-0100", "Call [202.555.0100] now."},
		{"", "2025550100", "Call [202-555-0100] now."},
		{"", "c#", "C, C++ or [C#]."},
		{"", "c++", "C, [C++] or C#."},
		{"", "U.S.A.", "Made in the [USA]."},
		{"", "phd", "With a [Ph.D]. in law."},
		{"", "at&t", "An [AT&T] line."},
		{"", "email", "Send an [e-mail]."},
		{"", "e-mails", "Send an [email]."},
		{"", "drivers", "A [driver’s] license."},
		{"", "james", "In [James's] name."},
		{"", "obrien", "Ask Ms. [O’Brien]."},
		{"", "hawaii", "The state of [Hawaiʻi]."},
		{"", "size", "Set max_[size] first."},
		{"", "unemployment", "For [un\u00adem\u00adploy\u00adment] pay."},
		{"", "claims", "File\u200b[claims]\u200b here."},
		{"", "official", "An [oﬃcial] copy."},
		{"", "acme", "By [Acme]™ only."},
		{"", "co2", "Less [CO₂] now."},
		{"", "abc123", "Code [ＡＢＣ１２３]."},
		{"", "resume", "Your [re\u0301sume\u0301]."},
		{"", "permit", "İİ ȺȺ ẞ ﬃ ½ 🙂 [permit]"},
		{"", "fieldset", "Use a <[fieldset]> & more."},
		{"", "registration*", "Voter [registration] ends."},
		{"", "the who", "[The] [Who] play."},
		{"", "“power of attorney”", "A [power of attorney] form."},
		{"de", "strasse", "Die [Straße] dort."},
		{"de", "haus", "Zwei [Häuser] dort."},
		{"fr", "l'école", "Une [école] ici."},
		{"fr", "homme", "Les droits de l’[homme]."},
		{"fr", "journal", "Les [journaux] ici."},
		{"es", "casa", "Las [casas] aquí."},
		{"es", "credito", "El [crédito] aquí."},
		{"it", "documento", "I [documenti] qui."},
		{"pt", "cartão", "Os [cartões] aqui."},
		{"nl", "boek", "De [boeken] hier."},
		{"da", "hus", "Alle [husene] her."},
		{"nb", "bil", "Alle [bilene] her."},
		{"sv", "bil", "Alla [bilarna] här."},
		{"fi", "talo", "Olen [talossa] nyt."},
		{"hu", "ház", "A [házak] itt."},
		{"ro", "copil", "Jocul [copilului] aici."},
		{"ru", "паспорт", "Выдача [паспортов] здесь."},
		{"pl", "dokument", "Twoje [dokumenty] tutaj."},
		{"hr", "zakon", "Prema [zakonima] ovdje."},
		{"hi", "किताब", "नई [किताबें] यहाँ"},
		{"ckb", "پیاو", "[پیاوەکان] لێرە"},
		{"tr", "kitap", "Yeni [kitaplar] burada."},
		{"tr", "ışık", "[IŞIK] burada."},
		{"tr", "izin", "[İZİN] burada."},
		{"el", "οδος", "Η [ΟΔΌΣ] εδώ."},
		{"ar", "كتاب", "هذا [الكِتـــاب] هنا"},
		{"ar", "احمد", "جاء [أحمد] هنا"},
		{"ar", "2024", "عام [٢٠٢٤] هنا"},
		{"fa", "كتاب", "این [کتاب]\u200cها"},
		{"zh", "申请护照", "您可以在网上[申请护照]并查询。"},
		{"zh", "水", "请多喝[水]。"},
		{"ja", "パスポート", "新しい[ﾊﾟｽﾎﾟｰﾄ]を申請"},
		{"ko", "여권", "새 [여권]을 신청"},
		{"th", "ภาษี", "ยื่น[ภาษี]ออนไลน์"},
	} {
		content := strings.NewReplacer("[", "", "]", "").Replace(c.snippet)
		site := siteOf(t, 1, packsearch.Page{Content: content, Language: c.language}, packsearch.Page{Content: "Boat ramp."})
		answer := search(t, site, packsearch.Query{Text: c.typed})
		if assert.Len(t, answer.Results, 1, c.typed) {
			assert.Equal(t, c.snippet, marked(answer.Results[0].Snippet, answer.Results[0].SnippetHighlights), c.typed)
			assert.Empty(t, answer.Corrected+answer.Relaxed, c.typed)
		}
	}
}

func TestDoesNotMatch(t *testing.T) {
	for typed, content := range map[string]string{
		"2024": "In 2025 and 2014.", "35": "Only 3.5 left.", "24": "Ages 2-4.", "c": "C++ and C#.", "I-9": "Form I-90 at 9.",
		"W-4": "Form W-2.", "@": "Write to @ us.", "护照": "保护。照片", "여권": "참여 권리", "-boat": "Ramp.", "": "Ramp.",
	} {
		assert.Zero(t, search(t, siteOf(t, 1, packsearch.Page{Content: content}), packsearch.Query{Text: typed}).Total, typed)
	}
}

func TestSnippetOfALongPage(t *testing.T) {
	filler := strings.Repeat("Each room must have an exit, and a fee is due. ", 10_000)
	site := siteOf(t, 1, packsearch.Page{Content: "Asbestos is a mineral. " + filler, Sections: []packsearch.Section{
		{Heading: "Fees", Anchor: "fees", Content: filler},
		{Heading: "Old buildings", Anchor: "old buildings", Content: filler + "Report asbestos in any room before demolition. " + filler},
	}})
	result := search(t, site, packsearch.Query{Text: "room asbestos"}).Results[0]
	assert.Regexp(t, `^Report \[asbestos] in any \[room] before demolition\. .*due\.$`, marked(result.Snippet, result.SnippetHighlights))
	assert.Equal(t, "https://example.gov/?0#old%20buildings", result.SectionURL)
	assert.Equal(t, "Old buildings", result.Section)
}

func TestCaps(t *testing.T) {
	var words []string
	for i := range 300 {
		words = append(words, fmt.Sprintf("w%c%c", 'a'+i/26, 'a'+i%26))
	}
	site := siteOf(t, 1, packsearch.Page{Content: strings.Join(words[:299], " ")}, packsearch.Page{Content: strings.Join(words[:70], " ")}, packsearch.Page{Content: words[299]})
	answer := search(t, site, packsearch.Query{Text: strings.Join(append(words[:70:70], words[299]), " ")})
	assert.Equal(t, []string{"words"}, answer.Capped)
	assert.Equal(t, 3, answer.Total, "the last word is the rarest")
	assert.Equal(t, []string{"prefix"}, search(t, site, packsearch.Query{Text: "w*"}).Capped)
	assert.Empty(t, search(t, site, packsearch.Query{Text: "wa*"}).Capped)

	var phrases []string
	for i := range 100 {
		phrases = append(phrases, `"`+strings.NewReplacer("0", "a ", "1", "i ").Replace(fmt.Sprintf("%07b", i))+`"`)
	}
	typed := strings.Join(phrases, " ")
	answer = search(t, siteOf(t, 1, packsearch.Page{Content: typed}), packsearch.Query{Text: typed})
	assert.Equal(t, []string{"words"}, answer.Capped, "phrases of stop words count too")
}

func TestANarrowedSiteIsNotCrowdedOut(t *testing.T) {
	pages := []packsearch.Page{{URL: "https://example.gov/boats/a", Title: "Harbor master's office hours", Content: "Dock."}}
	for i := range 80 {
		pages = append(pages, packsearch.Page{Title: fmt.Sprint("Harbor ", i), Content: "Lock rock sock mock jock hock pock"})
	}
	site, scope := siteOf(t, 1, pages...), query.Scope{Within: []packsearch.Filter{{"path": {"/boats"}}}}
	suggestions, err := site.Suggest(t.Context(), "harbor", scope)
	require.NoError(t, err)
	assert.Contains(t, suggestions, "harbor master's office hours")
	answer, err := site.Search(t.Context(), packsearch.Query{Text: "zock"}, scope)
	require.NoError(t, err)
	assert.Equal(t, "dock", answer.Corrected)
}

func TestADateBeforeYearOneSortsLast(t *testing.T) {
	early := time.Date(1, 1, 1, 0, 0, 0, 0, time.FixedZone("", 3600))
	site := siteOf(t, 1, packsearch.Page{Content: "Ramp."}, packsearch.Page{Content: "Early boat.", Changed: early}, packsearch.Page{Content: "Boat."})
	results := search(t, site, packsearch.Query{Text: "boat", ByDate: true}).Results
	assert.Equal(t, []string{"Boat.", "Early boat."}, []string{results[0].Snippet, results[1].Snippet})
}

func TestWordsDoNotJoinAcrossAStopAtAChunkEdge(t *testing.T) {
	for n := 590; n < 700; n += 9 {
		filler := strings.Repeat("的", n)
		site := siteOf(t, 1, packsearch.Page{Content: filler + "保护。照片" + filler + "申请" + filler})
		require.Zero(t, search(t, site, packsearch.Query{Text: "护照"}).Total, n)
		result := search(t, site, packsearch.Query{Text: "照片"}).Results[0]
		require.Contains(t, marked(result.Snippet, result.SnippetHighlights), "[照片]", n)
		require.Equal(t, 1, search(t, site, packsearch.Query{Text: `"的申请的"`}).Total, n)
	}
}

func TestOperatorsAreNoPartOfWhatIsSought(t *testing.T) {
	site := siteOf(t, 1, packsearch.Page{Title: "Renew a passport", Tags: []string{"travel"}}, packsearch.Page{Title: "Draft", Tags: []string{"Travel"}})
	plain := search(t, site, packsearch.Query{Text: "renew a passport"}).Results
	assert.Equal(t, plain, search(t, site, packsearch.Query{Text: `renew a passport site:example.gov -draft -"lost card"`}).Results)

	travel := packsearch.Filter{"tags": {"travel"}}
	assert.Equal(t, 1, search(t, site, packsearch.Query{Text: "-draft", Filter: travel}).Total)
	assert.Zero(t, search(t, site, packsearch.Query{Text: "@", Filter: travel}).Total)
}

func TestSpellingsAreChosenAlikeInAnySplit(t *testing.T) {
	pages := []packsearch.Page{{Content: "Your résumé.", Tags: []string{"jobs"}}, {Content: "Your resume.", Tags: []string{"Jobs"}}}
	q := packsearch.Query{Text: "resme", Count: []string{"tags"}}
	assert.Equal(t, search(t, siteOf(t, 1, pages...), q), search(t, siteOf(t, 2, pages...), q))
}

func TestALongStretchWithoutWordsIsNotRead(t *testing.T) {
	site := siteOf(t, 1, packsearch.Page{Content: "Boat " + strings.Repeat("- ", 1<<20) + "ramp."})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Equal(t, "Boat", search(t, site, packsearch.Query{Text: "boat"}).Results[0].Snippet)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(20<<20))
}

func TestCancelledQueryStops(t *testing.T) {
	site := siteOf(t, 1, packsearch.Page{Content: "Boat ramp."})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := site.Search(ctx, packsearch.Query{Text: "boat"}, query.Scope{})
	assert.ErrorIs(t, err, context.Canceled)
}

var fuzzPages = []packsearch.Page{
	{URL: "https://example.gov/a/b", Title: "Form I-9 | Example", Description: "New hires' e-mail.", Content: "Power of attorney, 3.5 C++ 申请护照。", Tags: []string{"Jobs"}},
	{URL: "https://www.example.gov/", Language: "es", Title: "Crédito", Sections: []packsearch.Section{{Heading: "Niños", Anchor: "n", Content: "las casas de la power"}}},
}

func FuzzQuery(f *testing.F) {
	for _, typed := range []string{`"power of" -casa site:example.gov/a e-ma* filetype:pdf`, "申请 I-9 3.5", `“a`, "-\"\xff\"*", "poewr attorny of the new hires form"} {
		f.Add(typed)
	}
	site := siteOf(f, 1, fuzzPages...)
	f.Fuzz(func(t *testing.T, typed string) {
		if len(typed) > packsearch.MaxQueryBytes {
			return
		}
		search(t, site, packsearch.Query{Text: typed, Explain: true})
		suggestions, err := site.Suggest(t.Context(), typed, query.Scope{})
		require.NoError(t, err)
		for _, suggestion := range suggestions {
			require.NotZero(t, search(t, site, packsearch.Query{Text: suggestion}).Total, suggestion)
		}
	})
}

func FuzzPage(f *testing.F) {
	f.Add("l’école U.S.A. 1,000.5 ﬃ½ x\u200by 护。照\f(a)", uint8(2))
	f.Fuzz(func(t *testing.T, content string, word uint8) {
		content = strings.ToValidUTF8(content, "")
		site := siteOf(t, 1, packsearch.Page{Title: content, Content: content})
		words := append(strings.Fields(content[:min(len(content), 1000)]), "x")
		for _, r := range search(t, site, packsearch.Query{Text: words[int(word)%len(words)]}).Results {
			for _, s := range [...]string{marked(r.Snippet, r.SnippetHighlights), marked(r.Title, r.TitleHighlights)} {
				require.Equal(t, strings.ToValidUTF8(s, ""), s)
			}
		}
	})
}

// FuzzPack overwrites part of a pack, which must then give an answer or an error.
func FuzzPack(f *testing.F) {
	whole, err := os.ReadFile(buildPack(f, fuzzPages))
	require.NoError(f, err)
	var used []int // Most of a small pack is empty space.
	for i := range whole {
		if !bytes.Equal(whole[i:min(i+8, len(whole))], make([]byte, 8)) {
			used = append(used, i)
		}
	}
	for at := 0; at < len(used); at += 29 {
		f.Add(uint(at), []byte{0xff, byte(at)})
	}
	f.Fuzz(func(t *testing.T, at uint, patch []byte) {
		path, damaged := filepath.Join(t.TempDir(), "pack.sqlite"), bytes.Clone(whole)
		copy(damaged[used[at%uint(len(used))]:], patch)
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		pack, err := query.Open(path, query.NewCache(0))
		if err != nil {
			return
		}
		site, err := query.NewSite(t.Context(), pack)
		require.NoError(t, err)
		for _, typed := range [...]string{"power", `"power of" i-9`, "cas* site:example.gov", "attorny"} {
			require.NotPanics(t, func() {
				_, _ = site.Search(t.Context(), packsearch.Query{Text: typed, Count: []string{"tags", "path"}}, query.Scope{})
			})
		}
		require.NoError(t, pack.Close())
	})
}
