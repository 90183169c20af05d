package admin

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/packsearch/packsearch"
)

// Print writes a status as tables.
func Print(out io.Writer, status packsearch.Status) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	fmt.Fprintf(w, "Router that plans: %s\n\nSERVER\tSTATE\tUSED\tSPACE\tFILES\tREQUESTS/MIN\tURL\n", cmp.Or(status.Planner, "none"))
	for _, s := range status.Servers {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%d\t%d\t%s\n", s.ID, s.State, size(s.Used), size(s.Space), s.Files, s.Traffic, s.URL)
	}
	fmt.Fprint(w, "\nPACK\tKIND\tPAGES\tSIZE\tPARTS\tGENERATION\tAGE\tSERVING\tCOPIES\tSERVERS\n")
	var problems []string
	for _, p := range status.Packs {
		serving := "newest"
		if p.Serving == 0 {
			serving = "none"
		} else if p.Serving < p.Generation {
			serving = fmt.Sprint(p.Serving)
		}
		fmt.Fprintf(w, "%s\t%s\t%d\t%s\t%d\t%d\t%s\t%s\t%d\t%s\n", p.Name, p.Kind, p.Pages, size(p.Bytes), p.Parts,
			p.Generation, time.Since(p.Published).Round(time.Second), serving, p.Copies, cmp.Or(strings.Join(p.Servers, " "), "-"))
		for _, problem := range p.Problems {
			problems = append(problems, p.Name+": "+problem)
		}
	}
	if len(problems) > 0 {
		fmt.Fprintf(w, "\nPROBLEMS\n%s\n", strings.Join(problems, "\n"))
	}
	return w.Flush()
}
