// Bench measures Packsearch beside its peers, and prints the tables of docs/performance.md
// and docs/relevance.md. Run it from a clone, on Linux, with nothing else running.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type commands struct {
	bench

	Corpus  corpusCommand  `cmd:"" help:"Fetch the large corpus and draw its queries, if they are not there."`
	Search  searchCommand  `cmd:"" default:"withargs" help:"Build and search the corpus, beside the peers."`
	Kinds   kindsCommand   `cmd:"" help:"Time each kind of query and each interface, direct and routed, beside the peers."`
	Hosts   hostsCommand   `cmd:"" help:"Search the corpus as thousands of small hosts, beside bleve."`
	Soak    soakCommand    `cmd:"" help:"Keep up a mixed load while packs swap, and watch memory, files and goroutines."`
	Packing packingCommand `cmd:"" help:"Build, update and overpack the corpus, and time a change until it is searchable."`

	Relevance   relevanceCommand   `cmd:"" help:"Score the ranking on judged collections."`
	Forgiveness forgivenessCommand `cmd:"" help:"Count how often titles and misspelt queries find their pages."`

	Ingest ingestCommand `cmd:"" help:"Take a folder of HTML to a pack, beside Pagefind."`

	Facets facetsCommand `cmd:"" help:"Build and search a generated facet set, beside SQLite and OpenSearch."`

	Counts countsCommand `cmd:"" help:"Search the corpus with and without counts."`

	Hops      hopsCommand      `cmd:"" help:"Search the corpus through a router and the page, beside a bare proxy and bleve."`
	Proxy     proxyCommand     `cmd:"" hidden:""`
	Failures  failuresCommand  `cmd:"" help:"Kill, freeze and restart a cluster's processes under load, and count bad answers."`
	Placement placementCommand `cmd:"" help:"Simulate the planner with 3,000 sites on 50 servers."`
	Fleet     fleetCommand     `cmd:"" help:"Hold 3,000 packs on one server, and count an idle cluster's bucket requests."`
}

// bench is what all measurements share.
type bench struct {
	Dir         string        `default:"${dir}" env:"BENCH_DIR" help:"Keeps the corpus from run to run."`
	Pages       string        `type:"existingfile" help:"Pages as JSON Lines, in place of the large corpus."`
	Packages    []string      `help:"Debian packages whose HTML is the corpus, in place of the usual nine."`
	Times       int           `default:"1" help:"Grow the corpus, and its vocabulary, to this many times its pages."`
	Queries     string        `type:"existingfile" help:"A query on each line, in place of those drawn from the pages."`
	Duration    time.Duration `default:"10s" help:"How long each engine is timed."`
	Clients     int           `default:"8" help:"Requests at a time."`
	Peers       []string      `default:"bleve,fts5" enum:"bleve,fts5,none" help:"The peers that search and kinds run in this process."`
	OpenSearch  string        `name:"opensearch" placeholder:"URL" help:"An OpenSearch to measure too."`
	Meilisearch string        `placeholder:"URL" help:"A Meilisearch to measure too."`
	Binary      string        `type:"existingfile" help:"The packsearch command. By default it is built."`

	// scratch is a folder that is removed at the end.
	scratch string
	// host is that of the corpus, once it is read.
	host string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var all commands
	command := kong.Parse(&all, kong.Vars{"dir": filepath.Join(os.TempDir(), "packsearch-corpus")},
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(&all.bench))
	var err error
	all.scratch, err = os.MkdirTemp("", "packsearch-bench-")
	command.FatalIfErrorf(err)
	command.FatalIfErrorf(errors.Join(command.Run(), os.RemoveAll(all.scratch)))
}
