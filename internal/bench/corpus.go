package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/address"
)

// corpusHost is the one host of the large corpus.
const corpusHost = "docs.example.org"

type corpusCommand struct{}

func (corpusCommand) Run(ctx context.Context, b *bench) error {
	pages, queries, err := b.corpus(ctx)
	fmt.Printf("%d pages and %d queries in %s\n", len(pages), len(queries), b.Dir)
	return err
}

var debianPackages = []string{
	"apache2-doc", "debian-handbook", "libboost1.81-doc", "linux-doc-6.1", "openjdk-17-doc",
	"postgresql-doc-15", "python3.11-doc", "python-scipy-doc", "rust-doc",
}

// corpus returns the pages and queries to measure with, and leaves the pages' file in b.Pages.
func (b *bench) corpus(ctx context.Context) (pages []packsearch.Page, queries []string, err error) {
	if b.Pages == "" {
		name, packages := "large", debianPackages
		if b.Packages != nil {
			name, packages = fmt.Sprintf("%x", crc32.ChecksumIEEE([]byte(fmt.Sprint(b.Packages)))), b.Packages
		}
		b.Pages = filepath.Join(b.Dir, name+".jsonl")
		if _, err := os.Stat(b.Pages); err != nil {
			if err := b.writeCorpus(ctx, b.Pages, packages); err != nil {
				return nil, nil, err
			}
		}
	}
	if pages, err = readLines[packsearch.Page](b.Pages); err != nil {
		return nil, nil, err
	}
	if len(pages) == 0 {
		return nil, nil, fmt.Errorf("%s has no pages", b.Pages)
	}
	if _, b.host, err = address.URL(pages[0].URL); err == nil && b.Times > 1 {
		pages, b.Pages = grow(pages, b.Times), filepath.Join(b.scratch, "grown.jsonl")
		err = writeLines(b.Pages, pages)
	}
	if err != nil {
		return nil, nil, err
	}
	if b.Queries == "" {
		return pages, drawQueries(pages, 1, 4, min(400_000, 10*len(pages))), nil
	}
	file, err := os.ReadFile(b.Queries)
	for line := range strings.Lines(string(file)) {
		query, _, _ := strings.Cut(line, "\t")
		queries = append(queries, strings.TrimSpace(query))
	}
	return pages, queries, err
}

// grow adds copies of the pages. Each copy respells its own quarter of the long words.
func grow(pages []packsearch.Page, times int) []packsearch.Page {
	originals := pages
	for n := 1; n < times; n++ {
		for _, page := range originals {
			words := strings.Split(page.Content, " ")
			for i, word := range words {
				if len(word) >= 8 && crc32.ChecksumIEEE([]byte(word))>>n%4 == 0 {
					words[i] = string(rune('a'+n)) + word
				}
			}
			page.URL, page.Content = fmt.Sprint(page.URL, "?copy=", n), strings.Join(words, " ")
			pages = append(pages, page)
		}
	}
	return pages
}

// unpack returns the folder of a Debian package's files, which it downloads once.
func (b *bench) unpack(ctx context.Context, name string) (string, error) {
	dir := filepath.Join(b.Dir, "debs", name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	script := `mkdir -p "$2" && apt-get download "$1" && dpkg -x "$1"_*.deb "$2/$1.part" && mv "$2/$1.part" "$2/$1"`
	command := exec.CommandContext(ctx, "sh", "-c", script, "sh", name, filepath.Dir(dir))
	command.Dir, command.Stderr = b.scratch, os.Stderr
	return dir, command.Run()
}

var sourceListing = regexp.MustCompile(`/(src|src-html|_sources|_modules)/`)

func (b *bench) writeCorpus(ctx context.Context, path string, packages []string) error {
	var pages []packsearch.Page
	for _, name := range packages {
		dir, err := b.unpack(ctx, name)
		if err != nil {
			return fmt.Errorf("fetching %s: %w", name, err)
		}
		files := os.DirFS(dir)
		err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".html") || sourceListing.MatchString(path) {
				return err
			}
			file, err := files.Open(path)
			if err != nil {
				return err
			}
			page := pageText(file)
			if page.URL = "https://" + corpusHost + "/" + strings.TrimPrefix(path, "usr/share/doc/"); len(page.Content) >= 200 {
				pages = append(pages, page)
			}
			return file.Close()
		})
		if err != nil {
			return err
		}
	}
	return writeLines(path, pages)
}

// pageText takes all the text of a page, so that the corpus does not change with our own extraction.
func pageText(r io.Reader) (page packsearch.Page) {
	var words []string
	tokens, inside := html.NewTokenizer(r), ""
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		switch {
		case kind == html.StartTagToken:
			name, _ := tokens.TagName()
			inside = string(name)
		case kind != html.TextToken:
			inside = ""
		case inside == "title" && page.Title == "":
			page.Title = strings.Join(strings.Fields(string(tokens.Text())), " ")
		case inside != "script" && inside != "style":
			words = append(words, strings.Fields(string(tokens.Text()))...)
		}
	}
	page.Content = strings.ToValidUTF8(strings.Join(words, " "), "")
	return page
}

func readLines[T any](path string) (values []T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bufio.NewReaderSize(file, 1<<20)); err == nil && decoder.More(); {
		values = append(values, *new(T))
		err = decoder.Decode(&values[len(values)-1])
	}
	return values, errors.Join(err, file.Close())
}

func writeLines[T any](path string, values []T) error {
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		err = errors.Join(err, encoder.Encode(value))
	}
	if err := errors.Join(err, out.Flush(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
