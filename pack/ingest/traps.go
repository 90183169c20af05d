package ingest

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	maxLinkBytes = 2048
	maxSegments  = 24
	// maxRepeats is how often a URL may have one folder's name, or one parameter.
	maxRepeats = 3
	// maxSeries bounds the URLs of one shape that only lead to each other, such as a calendar's.
	maxSeries = 500
)

var (
	trackingParameter = regexp.MustCompile(`(?i)^(utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|_ga|_gl|(php|j|asp)?sess(ion)?_?id|cfid|cftoken)(=|$)`)
	sessionInPath     = regexp.MustCompile(`(?i);jsessionid=[^/?]*`)
	dateInPath        = regexp.MustCompile(`\b\d{4}[-/]\d\d?\b`)
	// pageID matches the query of a site that numbers its pages so.
	pageID = regexp.MustCompile(`(?i)^(\w*id|p|title|article)=[^&]*$`)
	digits = regexp.MustCompile(`-?\d+`)
)

// withoutTracking drops the parameters that name a visitor and not a page.
func withoutTracking(url string) string {
	if strings.Contains(url, ";") {
		url = sessionInPath.ReplaceAllString(url, "")
	}
	url, query, _ := strings.Cut(url, "?")
	if query != "" {
		query = strings.Join(slices.DeleteFunc(strings.Split(query, "&"), trackingParameter.MatchString), "&")
	}
	return strings.TrimSuffix(url+"?"+query, "?")
}

// isEndless recognises what self-extending links and re-escaped queries lead to.
func isEndless(url string) bool {
	folders, query, _ := strings.Cut(targetOf(url), "?")
	parts := strings.Split(folders[1:], "/")
	if len(url) > maxLinkBytes || len(parts) > maxSegments || strings.Contains(url, "%252525") || strings.Contains(url, "amp;amp;") {
		return true
	}
	for parameter := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		parts = append(parts, "?"+name)
	}
	counts := map[string]int{}
	return slices.ContainsFunc(parts, func(part string) bool {
		counts[part]++
		return counts[part] > maxRepeats
	})
}

// seriesOf returns what a URL shares with those that differ only in their date or query, or "" if it has neither.
func seriesOf(url string) string {
	page, query, _ := strings.Cut(url, "?")
	if dateInPath.MatchString(pathOf(url)) {
		return rootOf(url) + digits.ReplaceAllString(pathOf(url), "0")
	} else if query != "" && !pageID.MatchString(query) {
		return page
	}
	return ""
}

// stem is the same for the spellings of one page's URL: /a, /A/, /a.html, /a/index.php and /a?print=1.
func stem(url string) string {
	p := strings.ToLower(pathOf(url))
	p = strings.TrimSuffix(strings.TrimSuffix(p, path.Ext(p)), "/index")
	return hostOf(url) + strings.TrimSuffix(p, "/") + "/"
}

// otherFiles are not worth a request.
var otherFiles = strings.Fields(`.7z .avi .avif .bmp .bz2 .css .csv .deb .dmg .doc .docx .eot .epub .exe .gif .gz .ico .iso .jar .jpeg .jpg .json
	.m4a .mov .mp3 .mp4 .msi .ogg .png .ppt .pptx .rpm .rss .svg .tar .tgz .tif .tiff .ttf .wav .webm .webp .woff .woff2 .xls .xlsx .xz .zip`)

func isOtherFile(url string) bool {
	return slices.Contains(otherFiles, strings.ToLower(path.Ext(pathOf(url))))
}
