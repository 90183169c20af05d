package ingest

import (
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/packsearch/packsearch"
)

const (
	batchPages = 2000
	batchBytes = 12 << 20
	// batchWait bounds how long a page of a slow source stays in memory alone.
	batchWait = time.Second
)

// A writer stores pages in batches, while the next are read.
type writer struct {
	run   *run
	queue chan queued
	room  *semaphore.Weighted
	done  chan error
	// outcomes has one for each URL, however often it was put.
	outcomes map[string]packsearch.Outcome
}

type queued struct {
	where string
	page  packsearch.Page
	size  int64
}

func startWriter(r *run) *writer {
	w := &writer{
		run: r, queue: make(chan queued, batchPages), room: semaphore.NewWeighted(2 * batchBytes),
		done: make(chan error), outcomes: map[string]packsearch.Outcome{},
	}
	go func() { w.done <- w.loop() }()
	return w
}

func (w *writer) put(where string, page packsearch.Page) {
	size := len(page.Title) + len(page.Description) + len(page.Content)
	for _, section := range page.Sections {
		size += len(section.Heading) + len(section.Content)
	}
	q := queued{where, page, int64(min(size, batchBytes))}
	_ = w.room.Acquire(w.run.ctx, q.size) // That context never ends.
	w.queue <- q
}

func (w *writer) loop() (err error) {
	var batch []queued
	var size int64
	tick := time.Tick(batchWait)
	for open := true; open; {
		var q queued
		select {
		case q, open = <-w.queue:
			if open {
				if batch, size = append(batch, q), size+q.size; len(batch) < batchPages && size < batchBytes {
					continue
				}
			}
		case <-tick:
		}
		if err == nil && len(batch) > 0 {
			err = w.write(batch)
			w.run.check(err)
		}
		w.room.Release(size)
		batch, size = nil, 0
	}
	return err
}

func (w *writer) write(batch []queued) error {
	last := make(map[string]int, len(batch))
	for i, q := range batch {
		last[q.page.URL] = i
	}
	pages := make([]packsearch.Page, 0, len(last))
	for i, q := range batch {
		if last[q.page.URL] == i {
			pages = append(pages, q.page)
		}
	}
	outcomes, err := w.run.store.Store(w.run.ctx, pages...)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		url := pages[i].URL
		if earlier := w.outcomes[url]; outcome.Err != nil {
			w.run.report(faulty(batch[last[url]].where, outcome.Err))
		} else if !earlier.Added && !earlier.Changed {
			w.outcomes[url] = outcome
		}
	}
	return nil
}

// close waits until all is stored, and counts it.
func (w *writer) close() error {
	close(w.queue)
	err := <-w.done
	for _, outcome := range w.outcomes {
		switch summary := &w.run.summary; {
		case outcome.Added:
			summary.Added++
		case outcome.Changed:
			summary.Changed++
		default:
			summary.Unchanged++
		}
	}
	return err
}
