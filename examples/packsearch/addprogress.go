package main

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/packsearch/packsearch/pack/ingest"
)

// An ingestDisplay writes notices to standard error, above a progress bar if that is a terminal.
type ingestDisplay struct {
	verbose, terminal bool
	source            string
	bar               *progressbar.ProgressBar
}

func newIngestDisplay(verbose bool) *ingestDisplay {
	return &ingestDisplay{verbose: verbose, terminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

func (d *ingestDisplay) report(n ingest.Notice) {
	if n.Err == nil && !d.verbose {
		return
	}
	d.clear()
	// A file's name or a server's words must not drive the terminal.
	fmt.Fprintln(os.Stderr, strings.Join(strings.FieldsFunc(n.String(), unicode.IsControl), " "))
}

func (d *ingestDisplay) progress(p ingest.Progress) {
	if !d.terminal {
		return
	}
	if p.Total == 0 {
		p.Total = -1
	}
	if d.source != p.Source {
		d.clear()
		d.source, d.bar = p.Source, progressbar.NewOptions64(p.Total,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(fmt.Sprintf("%.30s", p.Source)),
			progressbar.OptionShowBytes(!p.Crawl), progressbar.OptionShowCount(), progressbar.OptionSetWidth(16),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	if p.Total > 0 {
		// A bar that is full draws no more, and a crawl may yet find links.
		if p.Done = min(p.Done, p.Total-1); p.Total != d.bar.GetMax64() {
			d.bar.ChangeMax64(p.Total)
		}
	}
	_ = d.bar.Set64(p.Done)
}

func (d *ingestDisplay) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
