package ingest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

const (
	// A site, or one of its folders, needs this many distinct pages for repetition to mean anything.
	minTemplatePages, minFolderPages = 3, 10
	// samplePages are read of each.
	samplePages = 50
	// maxFolders bounds how far below the site a folder can have a template of its own.
	maxFolders = 4
)

// A template is the blocks that repeat across a site or a folder of it.
type template struct {
	// Pages is how many it was learned from.
	Pages int `json:"pages"`
	// Keys, in order, combine each block's hash with its folder's.
	Keys []uint64 `json:"keys"`
}

func hashOf(s string) uint64 { return xxhash.Sum64String(s) }

// key tells a link in a menu from a heading with the same words.
func (b block) key() uint64 {
	key := hashOf(b.Text) + uint64(b.Level)
	if b.Links {
		return ^key
	}
	return key
}

// foldersOf returns the paths of all the folders that a URL is in, outermost first.
func foldersOf(url string) (folders []string) {
	path := pathOf(url)
	for i := range path {
		if path[i] == '/' {
			folders = append(folders, path[:i+1])
		}
	}
	return folders
}

// learnTemplate finds the links that over half of a site's pages have, and the other blocks that four fifths have.
// In a folder, whose pages may well say the same things, it takes nine tenths.
// The result does not depend on the order of the URLs.
func learnTemplate(site string, urls []string, blocksOf func(url string) []block) template {
	slices.SortFunc(urls, func(a, b string) int {
		return cmp.Or(cmp.Compare(hashOf(targetOf(a)), hashOf(targetOf(b))), strings.Compare(a, b))
	})
	samples, top := map[string][]string{}, len(foldersOf(site))-1
	for _, url := range urls {
		folders := foldersOf(url)[top:]
		for _, folder := range folders[:min(len(folders), 1+maxFolders)] {
			if len(samples[folder]) < samplePages {
				samples[folder] = append(samples[folder], url)
			}
		}
	}
	t := template{Pages: len(urls)}
	for folder, sample := range samples {
		isSite := folder == pathOf(site)
		if !isSite && len(sample) < minFolderPages {
			continue
		}
		counts, links, pages := countBlocks(sample, blocksOf)
		for key, n := range counts {
			if isSite && n >= minTemplatePages && (5*n >= 4*pages || links[key] && 2*n > pages) || n >= minFolderPages && 10*n >= 9*pages {
				t.Keys = append(t.Keys, key^hashOf(folder))
			}
		}
	}
	slices.Sort(t.Keys)
	return t
}

// countBlocks counts the pages that have each block. Copies of a page count once.
func countBlocks(urls []string, blocksOf func(url string) []block) (counts map[uint64]int, links map[uint64]bool, pages int) {
	counts, links = map[uint64]int{}, map[uint64]bool{}
	distinct := map[uint64]bool{}
	for _, url := range urls {
		keys, sum := map[uint64]bool{}, uint64(0)
		for _, b := range blocksOf(url) {
			keys[b.key()], sum = b.Links, sum+b.key()
		}
		if !distinct[sum] {
			distinct[sum] = true
			for key, isLink := range keys {
				counts[key]++
				links[key] = isLink
			}
		}
	}
	return counts, links, len(distinct)
}

// strip returns the blocks that are a page's own.
func (t template) strip(url string, blocks []block) (own []block) {
	if len(t.Keys) == 0 {
		return blocks
	}
	var folders []uint64
	for _, folder := range foldersOf(url) {
		folders = append(folders, hashOf(folder))
	}
	repeats, hasText := make([]bool, len(blocks)), false
	for i, b := range blocks {
		key := b.key()
		repeats[i] = slices.ContainsFunc(folders, func(folder uint64) bool {
			_, found := slices.BinarySearch(t.Keys, key^folder)
			return found
		})
		hasText = hasText || !repeats[i] && b.Level == 0
	}
	floor := maxNesting
	for i, b := range blocks {
		// A heading such as "Eligibility" may be on every page, and still head each one's own text.
		headsOwnText := b.Level > 1 && own != nil && i+1 < len(blocks) && !repeats[i+1] && blocks[i+1].isProse()
		// Where pages differ only in their headings, what they share is their text.
		if floor = min(floor, b.Floor); !repeats[i] || headsOwnText || !hasText && b.isProse() {
			b.Floor, floor = floor, maxNesting
			own = append(own, b)
		}
	}
	return own
}
