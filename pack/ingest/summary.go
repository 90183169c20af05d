package ingest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/packsearch/packsearch"
)

// A Reason is why something was skipped.
type Reason string

// Faulty is the reason for input that is broken or past a limit. All other reasons are policy.
const Faulty Reason = "faulty"

const (
	noIndex     Reason = "noindex"
	duplicate   Reason = "duplicate"
	redirect    Reason = "redirect"
	notFound    Reason = "not found"
	forbidden   Reason = "forbidden"
	noText      Reason = "no text"
	otherType   Reason = "file type"
	notAPage    Reason = "not a page"
	outsideLink Reason = "link out of the folder"
	inBucket    Reason = "bucket in the folder"
	disallowed  Reason = "robots.txt"
	endless     Reason = "endless URL"
	tooDeep     Reason = "depth limit"
	tooMany     Reason = "page limit"
)

// Summary counts what a run did with each page.
type Summary struct {
	Added, Changed, Unchanged, Removed int
	Skipped                            map[Reason]int
}

// String reads "2 added, 0 changed, 5 unchanged, 0 removed, 1 skipped (1 noindex)".
func (s Summary) String() string {
	total, reasons := 0, []string{}
	for _, reason := range slices.Sorted(maps.Keys(s.Skipped)) {
		total += s.Skipped[reason]
		reasons = append(reasons, fmt.Sprintf("%d %s", s.Skipped[reason], reason))
	}
	line := fmt.Sprintf("%d added, %d changed, %d unchanged, %d removed, %d skipped", s.Added, s.Changed, s.Unchanged, s.Removed, total)
	if total > 0 {
		line += " (" + strings.Join(reasons, ", ") + ")"
	}
	return line
}

// A Notice tells of something that was skipped or, if it has no Reason, of a warning.
type Notice struct {
	// Where is a file, a file and line, or a URL.
	Where  string
	Reason Reason
	// Err is the cause of a fault or a warning, or more about a skip. It may be nil.
	Err error
}

func (n Notice) String() string {
	if n.Err == nil {
		return fmt.Sprintf("%s: skipped: %s", n.Where, n.Reason)
	}
	cause := strings.Replace(n.Err.Error(), packsearch.ErrInvalid.Error()+": ", "", 1)
	if n.Reason == "" {
		cause = "warning: " + cause
	}
	return n.Where + ": " + cause
}

func faulty(where string, err error) Notice { return Notice{Where: where, Reason: Faulty, Err: err} }

// Progress is how far a run is into one source.
type Progress struct {
	Source string
	// Done and Total count a crawl's URLs, or else bytes. Total may grow, and is 0 if unknown.
	Done, Total int64
	Crawl       bool
}

var errTooLarge = errors.New("the page is larger than the limit of 32 MiB (33554432 bytes)")
