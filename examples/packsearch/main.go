// Packsearch is the reference command: flags and wiring for each role of the library.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Up upCommand `cmd:"" help:"Run every role in one process. With no arguments, serve a sample."`

	Add    addCommand    `cmd:"" help:"Store pages from files, folders, standard input or a web site."`
	Remove removeCommand `cmd:"" help:"Delete pages by URL."`

	Pack   packCommand   `cmd:"" help:"Build all that is out of date, then exit."`
	Packer packerCommand `cmd:"" help:"Pack and overpack as pages change."`

	Facet facetCommand `cmd:"" help:"Build a facet set from a table, and publish it."`

	Site siteCommand `cmd:"" help:"Check and store a site's settings, or print them."`

	Search searchCommand `cmd:"" help:"Search a site."`

	Server serverCommand `cmd:"" help:"Hold packs for a cluster, and answer from them."`
	Router routerCommand `cmd:"" help:"Place packs on servers, and serve the API from them."`
	Serp   serpCommand   `cmd:"" help:"Serve the results page from a router or a server."`
	Status statusCommand `cmd:"" help:"Show a cluster's servers and packs."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	shieldQueries(os.Args[1:])
	command := kong.Parse(&commands{},
		kong.Name("packsearch"), kong.Description("Site search from pages in a bucket."),
		kong.DefaultEnvars("PACKSEARCH"), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(slog.New(slog.NewTextHandler(os.Stderr, nil))))
	tuneCollector(command.Command())
	command.FatalIfErrorf(command.Run())
}
