package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/web"
	"github.com/packsearch/packsearch/route/serve"
)

type searchCommand struct {
	bucketFlag
	Site       string   `required:"" placeholder:"S" help:"A host, a domain or a group."`
	Host       []string `sep:"none" placeholder:"HOST" help:"Keep the pages of one of the site's hosts."`
	Filter     []string `sep:"none" placeholder:"KIND:VALUE" help:"Keep pages, such as type:pdf or changed:2024. It can be repeated."`
	Exclude    []string `sep:"none" placeholder:"KIND:VALUE" help:"Drop pages."`
	Count      []string `placeholder:"KIND" help:"Count the values of a kind among the matches."`
	Collection string   `help:"Search one of the site's collections."`
	Sort       string   `default:"relevance" enum:"relevance,date" help:"The order: relevance or date."`
	Limit      int      `default:"10" help:"How many results to print."`
	Offset     int      `help:"How many results to pass over."`
	Verbatim   bool     `help:"Do not correct spelling."`
	Explain    bool     `help:"Print the parts of each score."`
	JSON       bool     `help:"Print the API's JSON."`
	Dir        string   `placeholder:"D" help:"Where to keep the pack meanwhile. The default is the temporary folder."`
	Query      []string `arg:"" optional:"" sep:"none" help:"What to search for. A word after one dash, as in -fees, is excluded."`
}

// shieldQueries keeps an exclusion such as -fees from being read as flags, by putting a space before it.
// The only short flag is -h.
func shieldQueries(args []string) {
	for i, arg := range args {
		if args[0] == "search" && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && arg != "-h" {
			args[i] = " " + arg
		}
	}
}

func (c *searchCommand) query() (packsearch.Query, error) {
	for _, host := range c.Host {
		c.Filter = append(c.Filter, "host:"+host)
	}
	filter, badFilter := web.ParseFilter(c.Filter)
	exclude, badExclude := web.ParseFilter(c.Exclude)
	q := packsearch.Query{
		Site: c.Site, Text: strings.Join(strings.Fields(strings.Join(c.Query, " ")), " "), Limit: c.Limit, Offset: c.Offset, Count: c.Count,
		Collection: c.Collection, ByDate: c.Sort == "date", Verbatim: c.Verbatim, Explain: c.Explain,
		Filter: filter, Exclude: exclude,
	}
	switch {
	case len(c.Query)+len(c.Filter) == 0:
		return q, errors.New("give a query, or a --filter to browse by")
	case c.Limit == 0:
		return q, fmt.Errorf("--limit is 0, and must be from 1 to %d", packsearch.MaxLimit)
	}
	return q, cmp.Or(badFilter, badExclude, query.Check(q))
}

func (c *searchCommand) Run(ctx context.Context, log *slog.Logger) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	return c.use(ctx, false, func(bucket *blob.Bucket) (err error) {
		server := serve.New(bucket, &serve.Options{Sites: []string{c.Site}, Dir: c.Dir, Logger: log})
		defer func() { err = errors.Join(err, server.Close()) }()
		unloaded := server.Sync(ctx)
		answer, err := server.Search(ctx, q)
		if errors.Is(err, packsearch.ErrNotFound) {
			err = fmt.Errorf(`%w ("packsearch pack" makes stored pages searchable, and lists the sites)`, err)
		}
		if err != nil {
			return cmp.Or(unloaded, err)
		}
		if unloaded != nil {
			log.Warn("these results are from an older pack", "error", unloaded)
		}
		if c.JSON {
			return json.NewEncoder(os.Stdout).Encode(answer)
		}
		printResults(answer, c.Offset)
		return nil
	})
}

var notices = map[string]string{
	"relaxed phrase": "No page has the phrase, so these have its words.",
	"relaxed words":  "No page has all the words, so these have some of them.",
	"capped words":   "The query is long, so only its rarest words were used.",
	"capped prefix":  "Many words have the prefix, so only the shortest were used.",
}

func printResults(answer packsearch.Results, offset int) {
	if answer.Total == 1 {
		fmt.Println("1 result")
	} else {
		fmt.Println(answer.Total, "results")
	}
	printLine("Showing results for: ", answer.Corrected)
	printLine("Did you mean: ", answer.DidYouMean)
	printLine("", notices["relaxed "+answer.Relaxed])
	for _, name := range answer.Capped {
		printLine("", notices["capped "+name])
	}
	printLine("Visitors are sent to: ", answer.Redirect)
	for _, link := range answer.BestBets {
		printLine("Recommended: ", link.Title+" "+link.URL)
	}
	for i, r := range answer.Results {
		printLine(fmt.Sprintf("\n%d. ", offset+i+1), cmp.Or(r.Title, r.URL))
		printLine("   ", r.URL)
		printLine("   ", r.Snippet)
		for _, part := range slices.Sorted(maps.Keys(r.Explanation)) {
			printLine(fmt.Sprintf("   %8.3f ", r.Explanation[part]), part)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(answer.Counts)) {
		printLine("\n", kind)
		for _, value := range answer.Counts[kind] {
			printLine(fmt.Sprintf("%8d ", value.Count), value.Label)
		}
	}
}

// printLine prints nothing for empty text, and keeps a page's text from steering the terminal.
func printLine(label, text string) {
	if text != "" {
		fmt.Println(label + strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	}
}
