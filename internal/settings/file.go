package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/text"
	"github.com/packsearch/packsearch/internal/web"
)

// MaxFileBytes bounds a settings file.
const MaxFileBytes = 4 << 20

// A file is the settings as they are written. Its values check themselves, so that an error has its line.
type file struct {
	Name     string   `yaml:"name"`
	Home     href     `yaml:"home"`
	Logo     string   `yaml:"logo"`
	Language language `yaml:"language"`
	// A colour without quotes is a comment, which only a node can tell from no colour.
	Colors      struct{ Primary, Header, Footer yaml.Node } `yaml:"colors"`
	HeaderLinks []link                                      `yaml:"header_links"`
	FooterLinks []link                                      `yaml:"footer_links"`
	Alert       string                                      `yaml:"alert"`
	NoResults   string                                      `yaml:"no_results"`
	Filters     []kind                                      `yaml:"filters"`

	Members     []host   `yaml:"members"`
	AccessKey   string   `yaml:"access_key"`
	Folders     []folder `yaml:"folders"`
	Hidden      []place  `yaml:"hidden"`
	Collections []struct {
		ID, Name string
		Folders  []folder
	} `yaml:"collections"`
	Synonyms  [][]string `yaml:"synonyms"`
	BestBets  []bestBet  `yaml:"best_bets"`
	Redirects []struct {
		Queries []string
		URL     webURL
	} `yaml:"redirects"`
}

type link struct {
	Title string
	URL   href
}

// Parse checks a settings file.
func Parse(content []byte) (*Settings, error) {
	s, err := parse(content)
	if err == nil && s.display.Logo != "" {
		if err := CheckLogo(s.display.Logo); err != nil {
			return nil, invalid.Errorf("the logo: %w", err)
		}
	}
	return s, err
}

// CheckDraft checks a file whose logo may still be the name of another.
func CheckDraft(content []byte) error {
	_, err := parse(content)
	return err
}

func parse(content []byte) (*Settings, error) {
	var f file
	s := &Settings{}
	err := f.decode(content)
	if err == nil {
		err = errors.Join(f.display(s), f.narrow(s), f.collect(s), f.recommend(s), f.redirect(s))
	}
	if err != nil {
		return nil, invalid.Errorf("%w", err)
	}
	s.hidden, s.written = newPlaces(f.Hidden), map[string][]place{}
	for _, p := range f.Hidden {
		s.written[p.host] = append(s.written[p.host], p)
	}
	s.hide()
	return s, nil
}

// plainly puts the decoder's errors, which name Go types, in the user's words.
var plainly = [...]struct {
	pattern *regexp.Regexp
	words   string
}{
	{regexp.MustCompile(`^yaml: (unmarshal errors:\s*)?`), ""},
	{regexp.MustCompile(`field (.*) not found in type .*`), `unknown key "$1"`},
	{regexp.MustCompile(`cannot unmarshal .* into \[\].*`), "expected a list, such as [a, b]"},
	{regexp.MustCompile(`cannot unmarshal .* into string`), "expected text: put it in quotes"},
	{regexp.MustCompile(`cannot unmarshal .* into bool`), "expected true or false"},
	{regexp.MustCompile(`cannot unmarshal .*`), "expected keys with values"},
}

func (f *file) decode(content []byte) error {
	if len(content) > MaxFileBytes {
		return fmt.Errorf("the settings have %d bytes, and the limit is %d", len(content), MaxFileBytes)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	err := decoder.Decode(f)
	for err == nil {
		var more yaml.Node
		if err = decoder.Decode(&more); err == nil && more.Content[0].ShortTag() != "!!null" {
			err = fmt.Errorf("line %d: a second document starts: remove the ---", more.Line)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	message := err.Error()
	for _, p := range plainly {
		message = p.pattern.ReplaceAllString(message, p.words)
	}
	return errors.New(message)
}

func (f *file) display(s *Settings) (err error) {
	s.display = packsearch.Site{
		Title: f.Name, Home: string(f.Home), Logo: f.Logo, Language: string(f.Language),
		Alert: f.Alert, NoResults: f.NoResults, Filters: stringsOf(f.Filters), Colors: map[string]string{},
	}
	links := func(key string, list []link) (links []packsearch.Link) {
		for i, l := range list {
			if links = append(links, packsearch.Link{Title: l.Title, URL: string(l.URL)}); l.Title == "" || l.URL == "" {
				err = errors.Join(err, incomplete(key, i, "a title and a url"))
			}
		}
		return links
	}
	s.display.HeaderLinks, s.display.FooterLinks = links("header_links", f.HeaderLinks), links("footer_links", f.FooterLinks)
	for part, node := range map[string]yaml.Node{"primary": f.Colors.Primary, "header": f.Colors.Header, "footer": f.Colors.Footer} {
		switch color, ok := web.ParseColor(node.Value); {
		case node.IsZero():
		case !ok:
			return fmt.Errorf(`line %d: the %s colour must be like "#005ea2", in quotes`, node.Line, part)
		case part == "primary" && !color.Contrasts(web.White):
			return fmt.Errorf("line %d: links in %s would be hard to read on white: choose a darker colour", node.Line, color)
		default:
			s.display.Colors[part] = color.String()
		}
	}
	return err
}

func incomplete(key string, index int, needs string) error {
	return fmt.Errorf("entry %d of %s needs %s", index+1, key, needs)
}

func (f *file) narrow(s *Settings) error {
	s.Members, s.accessKey = slices.Compact(slices.Sorted(slices.Values(stringsOf(f.Members)))), f.AccessKey
	if len(f.Folders) > 0 {
		s.scope.Within = append(s.scope.Within, packsearch.Filter{"path": stringsOf(f.Folders)})
	}
	if f.Language != "" {
		s.scope.Within = append(s.scope.Within, packsearch.Filter{"language": {string(f.Language)}})
	}
	for i, group := range f.Synonyms {
		if len(group) < 2 || len(group) > maxSynonyms {
			return incomplete("synonyms", i, fmt.Sprintf("from 2 to %d words or phrases", maxSynonyms))
		}
	}
	s.scope.Synonyms = query.NewSynonyms(f.Synonyms)
	return nil
}

// maxSynonyms bounds a group, since each of its texts searches for all the others.
const maxSynonyms = 32

func (f *file) collect(s *Settings) error {
	s.collections = map[string]packsearch.Filter{}
	for i, c := range f.Collections {
		id := cmp.Or(c.ID, c.Name)
		if c.Name == "" || len(c.Folders) == 0 {
			return incomplete("collections", i, "a name and folders")
		}
		for _, key := range slices.Compact([]string{strings.ToLower(id), strings.ToLower(c.Name)}) {
			if s.collections[key] != nil {
				return incomplete("collections", i, "a name and an id that no other has")
			}
			s.collections[key] = packsearch.Filter{"path": stringsOf(c.Folders)}
		}
		s.display.Collections = append(s.display.Collections, packsearch.Collection{ID: id, Name: c.Name})
	}
	return nil
}

func (f *file) recommend(s *Settings) error {
	s.bestBets = newBestBets(text.LanguageOf(string(f.Language)))
	for i, bet := range f.BestBets {
		switch {
		case bet.Title == "" || bet.URL == "":
			return incomplete("best_bets", i, "a title and a url")
		case !bet.End.IsZero() && bet.End.Before(bet.Start.Time):
			return incomplete("best_bets", i, "an end that is not before its start")
		}
		s.bestBets.add(bet)
	}
	return nil
}

func (f *file) redirect(s *Settings) error {
	targets := map[string]webURL{}
	for i, r := range f.Redirects {
		if r.URL == "" || len(r.Queries) == 0 {
			return incomplete("redirects", i, "queries and a url")
		}
		for _, typed := range r.Queries {
			key := text.Key(typed)
			if other := targets[key]; key == "" || other != "" && other != r.URL {
				return incomplete("redirects", i, fmt.Sprintf("queries with words that lead nowhere else, unlike %q", typed))
			} else if targets[key] = r.URL; other == "" {
				s.redirects = append(s.redirects, redirect{key, typed, string(r.URL)})
			}
		}
	}
	slices.SortFunc(s.redirects, func(a, b redirect) int { return strings.Compare(a.key, b.key) })
	return nil
}

// stringsOf keeps an empty list apart from none.
func stringsOf[T ~string](values []T) []string {
	if values == nil {
		return nil
	}
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}
