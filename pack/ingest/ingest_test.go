package ingest

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
)

const site = "https://example.gov"

// memory is a Store that remembers what each run said and wrote.
type memory struct {
	mu      sync.Mutex
	pages   map[string]packsearch.Page
	states  map[string][]byte
	writes  int
	broken  error
	notices []string
}

func newMemory() *memory {
	return &memory{pages: map[string]packsearch.Page{}, states: map[string][]byte{}}
}

func (m *memory) Store(_ context.Context, pages ...packsearch.Page) (outcomes []packsearch.Outcome, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, page := range pages {
		old, had := m.pages[page.URL]
		outcome := packsearch.Outcome{URL: page.URL, Added: !had, Changed: had && !reflect.DeepEqual(old, page)}
		if m.pages[page.URL], outcomes = page, append(outcomes, outcome); outcome.Added || outcome.Changed {
			m.writes++
		}
	}
	return outcomes, m.broken
}

func (m *memory) Delete(_ context.Context, urls ...string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.pages, func(url string, _ packsearch.Page) bool { return slices.Contains(urls, url) })
	return nil
}

func (m *memory) URLs(_ context.Context, host string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.pages)), func(url string) bool { return hostOf(url) != host }), nil
}

func (m *memory) CrawlState(_ context.Context, host string) ([]byte, error) {
	return m.states[host], nil
}

func (m *memory) SaveCrawlState(_ context.Context, host string, state []byte) error {
	m.states[host] = state
	return nil
}

func (m *memory) add(ctx context.Context, options Options, sources ...Source) (Summary, error) {
	m.notices, m.writes = nil, 0
	options.Report = func(n Notice) {
		if n.Err != nil {
			m.notices = append(m.notices, n.String())
		}
	}
	return Add(ctx, m, &options, sources...)
}

func (m *memory) mustAdd(t *testing.T, options Options, sources ...Source) string {
	t.Helper()
	summary, err := m.add(t.Context(), options, sources...)
	require.NoError(t, err, m.notices)
	return summary.String()
}

// paths lists the stored URLs without the site.
func (m *memory) paths() string {
	return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(m.pages)), " "), site, "")
}

func (m *memory) said() string { return strings.Join(m.notices, "\n") }

// textOf joins a page's headings and blocks with bars.
func textOf(page packsearch.Page) string {
	text := page.Content
	for _, section := range page.Sections {
		text += "\n" + section.Heading + "\n" + section.Content
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), "|")
}

func records(text string) Source { return Stream("in", strings.NewReader(text)) }

func TestAFailingStoreStopsTheRun(t *testing.T) {
	m := newMemory()
	m.broken = errors.New("the disk is full")
	summary, err := m.add(t.Context(), Options{}, records(strings.Repeat(`{"url": "https://example.gov/a"}`+"\n", 5000)))
	require.ErrorIs(t, err, m.broken)
	require.Zero(t, summary.Added)
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, options := range []Options{{BaseURL: "example.gov"}, {DateOrder: "ymd"}, {Rate: -1}} {
		_, err := newMemory().add(t.Context(), options)
		require.ErrorIs(t, err, packsearch.ErrInvalid)
	}
}
