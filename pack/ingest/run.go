package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// An item is what reading made of one line, file or URL: a document, or else a reason for having none.
type item struct {
	Notice
	// url is canonical. It is empty if the input names no page.
	url    string
	doc    *document
	origin origin
}

type origin uint8

const (
	fromRecord origin = iota
	fromFolder
	fromCrawl
)

// A run is one call of Add. Only report and progress are safe for concurrent use.
type run struct {
	Options
	store Store
	// ctx outlives an interruption, so that what was read is still stored.
	ctx  context.Context
	fail context.CancelCauseFunc

	writer *writer
	spool  spool
	hosts  map[string]*host
	// kept and gone hold the URLs that this run has found to be pages, and no longer to be.
	kept map[string]bool
	gone map[string]Reason
	// waiting holds the documents that cannot be settled before all are read.
	waiting map[string]*held
	// pruned holds the prefixes of the URLs that the run's files are all of.
	pruned map[string]bool
	// pdfPages holds jemison's objects by document.
	pdfPages map[string][]spooled
	// notModified counts the pages that a crawl had no need to read, and crawlCut is set if it met its page limit.
	notModified int
	crawlCut    bool

	mu      sync.Mutex
	summary Summary
}

// newRun also returns the context to read under, which ends if the store fails.
func newRun(ctx context.Context, store Store, options Options) (*run, context.Context) {
	r := &run{
		Options: options, store: store, ctx: context.WithoutCancel(ctx),
		hosts: map[string]*host{}, kept: map[string]bool{}, gone: map[string]Reason{}, waiting: map[string]*held{},
		pruned: map[string]bool{}, pdfPages: map[string][]spooled{}, summary: Summary{Skipped: map[Reason]int{}},
	}
	ctx, r.fail = context.WithCancelCause(ctx)
	r.writer = startWriter(r)
	return r, ctx
}

func (r *run) report(n Notice) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n.Reason != "" {
		r.summary.Skipped[n.Reason]++
	}
	if r.Report != nil {
		r.Report(n)
	}
}

func (r *run) progress(p Progress) {
	if r.Progress != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Progress(p)
	}
}

// accept takes the items in the order of the input. Of two with one URL, the later wins.
func (r *run) accept(it item) {
	if it.Reason != "" || it.Err != nil {
		r.report(it.Notice)
	}
	if it.url == "" || it.Reason == Faulty {
		return
	}
	if r.Prune && it.origin == fromRecord {
		r.pruneUnder(it.url)
	}
	if it.doc != nil && it.doc.PDFPage > 0 {
		r.pdfPages[it.url] = append(r.pdfPages[it.url], r.hold(it.doc))
		return
	}
	if r.kept[it.url] || r.waiting[it.url] != nil {
		r.report(Notice{Where: it.url, Reason: duplicate})
	}
	delete(r.kept, it.url)
	delete(r.gone, it.url)
	delete(r.waiting, it.url)
	if it.doc == nil {
		r.gone[it.url] = it.Reason
		return
	}
	h := &held{where: it.Where, origin: it.origin, canonical: it.doc.Canonical, unmarked: it.doc.Blocks != nil}
	if h.canonical == "" {
		r.kept[it.url] = true
		delete(r.host(it.url).Borrowed, it.url)
		// A crawl is slow and may be killed, so its pages are stored at once and refined at the end.
		if h.stored = !h.unmarked || it.origin == fromCrawl; h.stored {
			r.writer.put(it.Where, it.doc, r.host(it.url).Templates[r.siteOf(it.url)])
		}
	}
	if h.canonical != "" || h.unmarked {
		h.at = r.hold(it.doc)
		r.waiting[it.url] = h
	}
}

// finish settles what waited, removes what is gone, and saves what the next run needs.
func (r *run) finish(reading context.Context) error {
	defer r.fail(nil)
	defer r.spool.close()
	if reading.Err() == nil {
		r.joinPDFPages()
		r.resolveAliases()
	}
	r.settleUnmarked(reading)
	r.summary.Unchanged = r.notModified
	if err := r.writer.close(); err != nil {
		return err
	}
	var err error
	if reading.Err() == nil {
		err = r.removeGone()
	}
	err = errors.Join(context.Cause(reading), err, r.saveHosts())
	if faults := r.summary.Skipped[Faulty]; err == nil && faults > 0 {
		return fmt.Errorf("%w: %d named above", ErrFaults, faults)
	}
	return err
}

// check ends the run if the store or the spool has failed.
func (r *run) check(err error) {
	if err != nil {
		r.fail(err)
	}
}
