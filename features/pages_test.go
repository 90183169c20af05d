package features

import (
	"strings"
	"time"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
)

func init() {
	steps = append(steps, func(s *godog.ScenarioContext, w *world) {
		s.Step(`^(?:I store )?these pages:$`, func(table *godog.Table) { w.put(w.pages(table)...) })
		s.Step(`^I delete the page (\S+)$`, func(page string) {
			require.NoError(w.T, pack.New(w.bucket, nil).Delete(w.ctx, urlOf(page)))
		})
		s.Step(`^the pages are packed$`, w.packAll)
	})
}

const defaultSite = "example.gov"

// urlOf expands "/a" and "www.example.gov/a".
func urlOf(page string) string {
	if strings.HasPrefix(page, "/") {
		page = defaultSite + page
	}
	if !strings.Contains(page, "://") {
		page = "https://" + page
	}
	return page
}

// rows reads a table by its header.
func rows(table *godog.Table) (all []map[string]string) {
	for _, row := range table.Rows[1:] {
		cells := map[string]string{}
		for i, cell := range row.Cells {
			cells[table.Rows[0].Cells[i].Value] = cell.Value
		}
		all = append(all, cells)
	}
	return all
}

// list reads "a, b".
func list(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(s, ", ")
}

// pages reads a table with a page in each row. A column named "fields.NAME" is a
// field, and "heading", "anchor" and "section" make a section.
func (w *world) pages(table *godog.Table) (pages []packsearch.Page) {
	for _, row := range rows(table) {
		page := packsearch.Page{
			URL: urlOf(row["url"]), Title: row["title"], Description: row["description"], Content: row["content"],
			Language: row["language"], Type: row["type"], Image: row["image"], Tags: list(row["tags"]),
			Created: w.date(row["created"]), Changed: w.date(row["changed"]), Fields: map[string][]string{},
		}
		if row["section"] != "" {
			page.Sections = []packsearch.Section{{Heading: row["heading"], Anchor: row["anchor"], Content: row["section"]}}
		}
		for column, value := range row {
			if name, ok := strings.CutPrefix(column, "fields."); ok && value != "" {
				page.Fields[name] = list(value)
			}
		}
		pages = append(pages, page)
	}
	return pages
}

func (w *world) date(s string) (date time.Time) {
	if s != "" {
		var err error
		date, err = time.Parse(time.DateOnly, s)
		require.NoError(w.T, err)
	}
	return date
}

func (w *world) put(pages ...packsearch.Page) {
	require.NoError(w.T, pack.New(w.bucket, nil).Put(w.ctx, pages...))
}

func (w *world) packAll() {
	_, err := pack.New(w.bucket, nil).PackAll(w.ctx)
	require.NoError(w.T, err)
	_, err = overpack.New(w.bucket, nil).OverPackAll(w.ctx)
	require.NoError(w.T, err)
}
