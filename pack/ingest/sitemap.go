package ingest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	// maxSitemapBytes is the limit of the sitemap protocol.
	maxSitemapBytes = 50 << 20
	maxSitemaps     = 2000
	maxSitemapDepth = 3
)

// A listing is a page in a sitemap, or a sitemap in an index.
type listing struct {
	Tag     xml.Name
	Loc     string
	Lastmod string
}

// readSitemap queues the pages that a sitemap lists. A site is crawled without its sitemaps if need be, so a bad one is a warning.
func (c *crawler) readSitemap(ctx context.Context, url string, depth int, guessed bool) {
	if c.startOf(url) == "" || c.sitemaps[url] || len(c.sitemaps) == maxSitemaps || depth > maxSitemapDepth || ctx.Err() != nil {
		return
	}
	c.sitemaps[url] = true
	var inner []string
	err := c.download(ctx, url, func(body io.Reader) error {
		return parseSitemap(body, func(l listing) {
			if link := resolve(url, l.Loc); l.Tag.Local == "sitemap" {
				inner = append(inner, link)
			} else if t := c.discover(link, nil); t != nil {
				t.lastmod, _ = parseDate(l.Lastmod, "") // The page's own date stands, if this is none.
			}
		})
	})
	if err != nil && !guessed && ctx.Err() == nil {
		c.report(Notice{Where: url, Err: fmt.Errorf("the sitemap was not read to its end: %w", err)})
	}
	for _, link := range inner {
		c.readSitemap(ctx, link, depth+1, false)
	}
}

// parseSitemap reads a sitemap or an index: XML or a URL on each line, gzipped or not.
func parseSitemap(body io.Reader, found func(listing)) error {
	plain, err := inflate(body)
	if err != nil {
		return err
	}
	limited := &io.LimitedReader{R: plain, N: maxSitemapBytes}
	in := bufio.NewReader(limited)
	if head, _ := in.Peek(64); bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \r\n"), []byte("http")) {
		lines := bufio.NewScanner(in)
		for lines.Scan() {
			found(listing{Loc: strings.TrimPrefix(lines.Text(), "\ufeff")})
		}
		err = lines.Err()
	} else {
		err = parseXMLSitemap(in, found)
	}
	if limited.N == 0 {
		return errors.New("it is larger than the limit of 50 MiB")
	}
	return err
}

// parseXMLSitemap takes raw tokens, which keep no stack however deep the file is nested.
func parseXMLSitemap(in io.Reader, found func(listing)) error {
	decoder := xml.NewDecoder(in)
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	var l listing
	var field *string
	for {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case nil:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		case xml.StartElement:
			// An image's loc has a prefix that the listing lacks.
			if field = nil; token.Name.Local == "url" || token.Name.Local == "sitemap" {
				l = listing{Tag: token.Name}
			} else if token.Name.Space == l.Tag.Space {
				field = map[string]*string{"loc": &l.Loc, "lastmod": &l.Lastmod}[token.Name.Local]
			}
		case xml.CharData:
			if field != nil && len(*field) < maxLinkBytes {
				*field += string(token)
			}
		case xml.EndElement:
			if field = nil; token.Name == l.Tag && l.Loc != "" {
				found(l)
			}
		}
	}
}
