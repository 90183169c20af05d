package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route/serve"
	"github.com/packsearch/packsearch/serp/site"
)

// A browser is Chromium, with the sample served on loopback.
type browser struct {
	t   *testing.T
	ctx context.Context
	// url serves the sample, down has no packs, and partner is another origin.
	url, down, partner string
}

func newBrowser(t *testing.T) *browser {
	chromium := os.Getenv("PACKSEARCH_TEST_CHROMIUM")
	axe, err := os.ReadFile(os.Getenv("PACKSEARCH_TEST_AXE"))
	if chromium == "" || err != nil {
		t.Skip("this test needs Chromium and axe-core: source .ci/browser")
	}
	b := &browser{t: t}
	b.serve()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	const watchPolicy = `;window.refused = []; addEventListener('securitypolicyviolation', e => refused.push(e.violatedDirective + ' ' + e.blockedURI))`
	b.run()
	call(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: string(axe) + watchPolicy})
	return b
}

func (b *browser) serve() {
	t, ctx, bucket, log := b.t, b.t.Context(), memblob.OpenBucket(nil), slog.New(slog.DiscardHandler)
	start := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	b.partner = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		script := `<script src="%s/search/typeahead.js" data-site="harbor.example" defer></script>`
		if r.URL.Path == "/searchgov" {
			script = `<script>var usasearch_config = {siteHandle: "harbor.example"}</script><script src="%s/javascripts/remote.loader.js"></script>`
		}
		fmt.Fprintf(w, `<!doctype html><title>Partner</title><form action="%s/search"><input type="hidden" name="affiliate" value="harbor.example">
			<input name="query" class="usagov-search-autocomplete"></form>`+script, b.url, b.url)
	}))

	// A second site has what strains a layout: long words, many pages and a pale header.
	long := strings.Repeat("long", 30)
	var pages []packsearch.Page
	for i := range 200 {
		pages = append(pages, packsearch.Page{URL: fmt.Sprintf("https://wide.example/%s%d/", long, i), Title: long, Content: "A buoy " + long, Tags: []string{fmt.Sprint(long[:60], i%9)}})
	}
	require.NoError(t, pack.New(bucket, nil).Put(ctx, pages...))
	settings := fmt.Sprintf(`{name: %s, colors: {header: "#fd0", footer: "#777"}, footer_links: [{title: Help, url: %q}], redirects: [{queries: [away], url: %[2]q}]}`, long, b.partner+"/")
	require.NoError(t, site.Save(ctx, bucket, "wide.example", []byte(settings), nil))
	require.NoError(t, storeSample(ctx, bucket))
	_, err := buildFlags{}.packers(bucket, pack.Options{}).once(ctx)
	require.NoError(t, err)
	server := serve.New(bucket, &serve.Options{Dir: t.TempDir()})
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	require.NoError(t, server.Sync(ctx))
	b.url, b.down = start(publicHandler(server, nil, log)), start(publicHandler(serve.New(bucket, nil), nil, log))
}

func (b *browser) run(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func call[P, R any](b *browser, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, command, params)
	require.NoError(b.t, err)
	return result
}

func (b *browser) open(url string, width int) {
	b.t.Helper()
	b.run(chromedp.EmulateViewport(int64(width), int64(width)*4/5), chromedp.Navigate(url))
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

// until waits for an expression to be true.
func (b *browser) until(condition string) {
	b.t.Helper()
	require.True(b.t, evaluate[bool](b, `new Promise(done => {
		setTimeout(done, 20000, false);
		(function check() { (`+condition+`) ? done(true) : requestAnimationFrame(check) })();
	})`), condition)
}

func (b *browser) press(keys string) { b.run(chromedp.KeyEvent(keys)) }

// enter presses Enter, and waits for the next page.
func (b *browser) enter() {
	b.t.Helper()
	// KeyEvent sends the character apart from the key, so a script that handles the key could not stop a second submission.
	_, err := chromedp.RunResponse(b.ctx, chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		key := kb.Encode('\r')[0]
		key.Text = kb.Enter
		_, err := cdp.Call(ctx, t, input.DispatchKeyEvent, *key)
		return err
	}))
	require.NoError(b.t, err)
}

// tabTo presses Tab until the focus is on a control whose name starts so, and checks that each stop can be seen.
func (b *browser) tabTo(name string) {
	b.t.Helper()
	for range 80 {
		b.press(kb.Tab)
		stop := evaluate[struct {
			Name    string
			Visible bool
		}](b, `(e => ({
			Name: (e.labels?.[0] || e).textContent.trim(),
			Visible: e == document.body || getComputedStyle(e).outlineStyle != 'none' && e.offsetWidth > 8,
		}))(document.activeElement)`)
		require.True(b.t, stop.Visible, "the focus on %q cannot be seen", stop.Name)
		if strings.HasPrefix(stop.Name, name) {
			return
		}
	}
	require.Fail(b.t, "Tab never reaches "+name)
}

func (b *browser) count() string {
	return evaluate[string](b, `document.querySelector('[role=status]').textContent`)
}

func (b *browser) audit(state string) {
	b.t.Helper()
	assert.Empty(b.t, evaluate[[]string](b, `[...refused, ...performance.getEntriesByType('resource').map(r => r.name).filter(url => !url.startsWith(location.origin))]`),
		"%s breaks its policy, or loads from elsewhere", state)
	assert.Empty(b.t, b.violations(), state)
	b.requireNoSideScroll(state)
}

func (b *browser) violations() []string {
	return evaluate[[]string](b, `axe.run({
		runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', 'best-practice'], resultTypes: ['violations'], preload: false,
	}).then(r => r.violations.map(v => v.id + ': ' + v.nodes.map(n => n.html + ' ' + n.failureSummary).slice(0, 2)))`)
}

func (b *browser) requireNoSideScroll(state string) {
	b.t.Helper()
	assert.Zero(b.t, evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), "%s scrolls sideways", state)
}

const (
	harbor   = "/search?site=harbor.example"
	listOpen = `document.querySelector('[aria-expanded=true]')`
)

// A window of 1280 pixels is 640 wide when zoomed to 200%, and 320 at 400%.
func TestEveryStateIsAccessible(t *testing.T) {
	b := newBrowser(t)
	for _, url := range []string{
		b.url + "/", b.url + harbor, b.url + sampleSearch, b.url + harbor + "&q=ferry&page=2&lang=es", b.url + harbor + "&q=العبارة",
		b.url + harbor + "&q=life+jakcet", b.url + harbor + "&q=clams+lighthouse", b.url + harbor + "&q=ferry&filter=type:pdf&sort=date",
		b.url + harbor + "&q=zzzzzz&collection=2&filter=type:pdf", b.url + harbor + "&q=ferry&filter=wrong", b.url + "/search?site=unknown.example",
		b.url + "/search?site=wide.example&q=buoy&page=9&more=tags", b.down + harbor + "&q=ferry",
		b.url + "/facets/ridership", b.url + "/facets/ridership?filter=season:Summer&filter=vessel:Puffin&q.port=zzzz",
		b.url + "/facets/unknown", b.down + "/facets/ridership",
	} {
		b.open(url, 1280)
		b.audit(url)
		b.run(chromedp.EmulateViewport(640, 512))
		b.requireNoSideScroll(url + " at 200%")
		b.run(chromedp.EmulateViewport(320, 256), chromedp.Evaluate[chromedp.Void](`document.querySelector('details')?.setAttribute('open', '')`))
		b.audit(url + " at 400%")
	}
	for _, width := range []int{1280, 320} {
		b.open(b.url+harbor, width)
		b.tabTo("Search this site")
		b.press("moor")
		b.until(listOpen)
		b.press(kb.ArrowDown)
		b.audit("type-ahead")
	}
	evaluate[bool](b, `!q.labels[0].remove()`)
	assert.NotEmpty(t, b.violations(), "axe sees a fault when there is one")
}

func TestSearchByKeyboard(t *testing.T) {
	b := newBrowser(t)
	b.open(b.url+"/", 1280)
	b.tabTo("harbor.example")
	b.enter()
	b.tabTo("Search this site")
	b.press("fer")
	b.until(listOpen)
	b.press(kb.Escape)
	b.until("!" + listOpen + ` && q.value == 'fer'`)
	b.press(kb.ArrowDown)
	b.until(listOpen)
	b.press(kb.ArrowDown)
	require.Equal(t, "ferry", evaluate[string](b, `document.getElementById(q.getAttribute('aria-activedescendant')).textContent`))
	b.enter()
	require.Regexp(t, "results for “ferry” Showing 1 to 10", b.count())
	b.tabTo("Next")
	b.enter()
	require.Contains(t, b.count(), "Showing 11 to")
	b.tabTo("PDF")
	b.press(" ")
	b.enter()
	require.Equal(t, "2 results for “ferry”", b.count())
	b.tabTo("Skip to results")
	b.press(kb.Enter)
	b.press(kb.Tab)
	require.Equal(t, "Best match", evaluate[string](b, `document.activeElement.textContent`))
	b.tabTo("Pocket guide")

	b.open(b.url+"/facets/ridership", 1280)
	b.tabTo("vessel")
	b.press("puf")
	b.until(`document.querySelectorAll('section:focus-within .values a').length == 1`)
	b.press(kb.ArrowDown)
	b.enter()
	require.Contains(t, evaluate[string](b, `document.querySelector('.chips').textContent`), "Puffin")
}

func TestWithoutJavaScriptOnAPhone(t *testing.T) {
	b := newBrowser(t)
	call(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.open(b.url+harbor, 375)
	b.tabTo("Search this site")
	b.press("ferry")
	b.enter()
	require.Empty(t, evaluate[string](b, `q.role || ''`), "the script ran")
	b.tabTo("Filter results")
	b.press(kb.Enter)
	b.tabTo("PDF")
	b.press(" ")
	b.tabTo("Apply filters")
	b.enter()
	require.Equal(t, "2 results for “ferry”", b.count())
}

func TestWhatAScreenReaderGets(t *testing.T) {
	b := newBrowser(t)
	b.open(b.url+sampleSearch+"&filter=type:pdf", 1280)
	nodes := call(b, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes
	byID := map[accessibility.NodeID]*accessibility.Node{}
	for _, node := range nodes {
		byID[node.NodeID] = node
	}
	var outline []string
	var walk func(*accessibility.Node)
	walk = func(node *accessibility.Node) {
		if !node.Ignored && node.Name != nil {
			var role, name string
			require.NoError(t, errors.Join(json.Unmarshal(node.Role.Value, &role), json.Unmarshal(node.Name.Value, &name)))
			switch role {
			case "RootWebArea", "banner", "navigation", "main", "search", "combobox", "form", "status", "region", "heading", "contentinfo":
				outline = append(outline, strings.TrimSpace(role+" "+name))
			}
		}
		for _, id := range node.ChildIDs {
			walk(byID[id])
		}
	}
	walk(nodes[0])
	assert.Equal(t, []string{
		"RootWebArea 2 results for “mooring permit” | Harbor and Ferry Administration",
		"banner", "navigation Primary", "main", "heading Search", "search", "combobox Search this site", "navigation Collections",
		"form Filter results", "heading Filter results", "status", "navigation Sort by",
		"region RECOMMENDED", "heading RECOMMENDED", "heading Start or check an application",
		"heading Search results", "heading Form HF-12: Application for a mooring permit PDF", "heading Annual report 2025 PDF",
		"contentinfo", "navigation Footer",
	}, outline)
	assert.Equal(t, "2 results for “mooring permit”", b.count())
}

func TestAcrossOrigins(t *testing.T) {
	b := newBrowser(t)
	for _, path := range []string{"/", "/searchgov"} {
		b.open(b.partner+path, 1280)
		b.press(kb.Tab + "eelg")
		b.until(listOpen)
		_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS("[role=option]")))
		require.NoError(t, err)
		assert.Equal(t, "1 result for “eelgrass”", b.count())
	}
	b.open(b.url+"/search?site=wide.example", 1280)
	b.tabTo("Search this site")
	b.press("away")
	b.enter()
	assert.Equal(t, "Partner", evaluate[string](b, "document.title"), "the policy lets a search redirect")
}

func TestRightToLeft(t *testing.T) {
	b := newBrowser(t)
	b.open(b.url+harbor+"&q=العبارة", 1280)
	assert.Equal(t, []string{"rtl", "rtl", "ltr"}, evaluate[[]string](b,
		`['#q', '.results h3', '.place bdi'].map(s => getComputedStyle(document.querySelector(s)).direction)`))
}
