package site

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/table"
	"github.com/packsearch/packsearch/internal/web"
)

// A bestBet is an entry of the settings' best_bets.
type bestBet struct {
	Title        string   `yaml:"title"`
	URL          string   `yaml:"url"`
	Description  string   `yaml:"description,omitempty"`
	Keywords     []string `yaml:"keywords,omitempty,flow"`
	KeywordsOnly bool     `yaml:"keywords_only,omitempty"`
	Start        string   `yaml:"start,omitempty"`
	End          string   `yaml:"end,omitempty"`
	Inactive     bool     `yaml:"inactive,omitempty"`
}

// columns are Search.gov's, in its order.
var columns = []string{"Title", "URL", "Description", "StartDate", "EndDate", "Keywords", "Match_Keywords_Only", "Status"}

// instructions is the URL of the row of its template that explains the columns.
const instructions = "URL should include the protocol"

func importBestBets(root *yaml.Node, csv io.Reader) error {
	bets, err := readBestBets(csv)
	if err != nil {
		return err
	}
	list := valueOf(root, "best_bets")
	if list == nil {
		list = &yaml.Node{}
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "best_bets"}, list)
	}
	if list.Kind != yaml.SequenceNode {
		*list = yaml.Node{Kind: yaml.SequenceNode}
	}
	byURL := map[string]*yaml.Node{}
	for _, entry := range list.Content {
		if url := valueOf(entry, "url"); url != nil {
			byURL[url.Value] = entry
		}
	}
	for _, bet := range bets {
		if byURL[bet.URL] == nil {
			byURL[bet.URL] = &yaml.Node{}
			list.Content = append(list.Content, byURL[bet.URL])
		}
		if err := byURL[bet.URL].Encode(bet); err != nil {
			return err
		}
	}
	return nil
}

func readBestBets(csv io.Reader) (bets []bestBet, err error) {
	file, err := io.ReadAll(io.LimitReader(csv, settings.MaxFileBytes+1))
	if err != nil {
		return nil, err
	} else if len(file) > settings.MaxFileBytes {
		return nil, invalid.Errorf("the file is past the limit of %d bytes", settings.MaxFileBytes)
	}
	var all [][]string
	var lines []int
	rows, order, cells, err := openTable(file)
	for ; err == nil; cells, err = rows.Next() {
		if cells == nil {
			continue
		}
		row := make([]string, len(columns))
		for i, column := range order {
			if column >= 0 && column < len(cells) {
				row[i] = cells[column]
			}
		}
		if row[1] != instructions {
			all, lines = append(all, row), append(lines, max(rows.Line(), 1))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	dates := dateOrderOf(all)
	for i, row := range all {
		bet, err := newBestBet(row, dates)
		if err != nil {
			return nil, invalid.Errorf("line %d: %v", lines[i], err)
		}
		bets = append(bets, bet)
	}
	return bets, nil
}

// openTable finds the columns by name or else, since the header is optional and exports rename it, by position.
// It returns the first row if that is no header.
func openTable(file []byte) (rows *table.Reader, order []int, first []string, err error) {
	if rows, err = table.NewReader(bytes.NewReader(file), columns[:2]...); err != nil {
		headless, failure := table.NewReader(bytes.NewReader(file))
		if failure != nil || len(headless.Columns) < 2 || !utf8.ValidString(strings.Join(headless.Columns, "")) {
			return nil, nil, nil, err
		}
		if rows, first = headless, headless.Columns; urlHeading.MatchString(first[1]) && asURL(first[1]) == "" {
			first = nil
		}
		if len(rows.Columns) < len(columns) {
			rows.Columns = columns
		}
		return rows, []int{0, 1, 2, 3, 4, 5, 6, 7}, first, nil
	}
	for _, name := range columns {
		order = append(order, rows.Column(name))
	}
	for i := range order {
		if order[i] < 0 && order[0] == 0 && order[1] == 1 && len(rows.Columns) >= len(columns) && !slices.Contains(order, i) {
			order[i] = i
		}
	}
	// One that is missing may be there under another name, and without it an old best bet would come back.
	for i, name := range rows.Columns {
		if slices.Contains(order, -1) && name != "" && !slices.Contains(order, i) {
			return nil, nil, nil, invalid.Errorf("the column %.80q is none of %s: rename or remove it", name, strings.Join(columns, ", "))
		}
	}
	return rows, order, nil, nil
}

var urlHeading = regexp.MustCompile(`(?i)url|link|address`)

// asURL supplies the scheme that exports leave out. It returns "" for what is no URL.
func asURL(cell string) string {
	if host, _, _ := strings.Cut(cell, "/"); !strings.Contains(cell, "://") && strings.Contains(host, ".") && !strings.ContainsAny(host, ":@") {
		cell = "https://" + cell
	}
	if !web.IsURL(cell) {
		return ""
	}
	return cell
}

func newBestBet(row []string, dates dateOrder) (bet bestBet, err error) {
	complain := func(column int, want string) {
		err = errors.Join(err, fmt.Errorf("%s is %.80q, and must be %s", columns[column], row[column], want))
	}
	date := func(column int) string {
		day, want := dates.read(row[column])
		if want != "" {
			complain(column, want)
		}
		return day
	}
	flag := func(column int, blank bool) bool {
		switch strings.ToLower(row[column]) {
		case "":
			return blank
		case "1", "1.0", "true", "yes", "active":
			return true
		case "0", "0.0", "false", "no", "inactive":
		default:
			complain(column, "1 or 0")
		}
		return false
	}
	bet = bestBet{row[0], asURL(row[1]), row[2], keywords(row[5]), flag(6, false), date(3), date(4), !flag(7, true)}
	switch {
	case bet.Title == "":
		complain(0, "some text")
	case bet.URL == "":
		complain(1, "an http or https URL")
	case bet.End != "" && bet.End < bet.Start:
		complain(4, "no earlier than "+columns[3])
	}
	return bet, err
}

// keywords reads "a, b" or, as exports have it, a JSON array.
func keywords(cell string) (list []string) {
	if json.Unmarshal([]byte(cell), &list) != nil {
		list = strings.Split(cell, ",")
	}
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return slices.DeleteFunc(list, func(keyword string) bool { return keyword == "" })
}
