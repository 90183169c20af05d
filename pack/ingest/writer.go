package ingest

import (
	"time"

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
	room  budget
	done  chan error
	// outcomes has one for each URL, however often it was put.
	outcomes map[string]outcome
}

type outcome struct{ added, changed bool }

type queued struct {
	where string
	page  packsearch.Page
	size  int64
}

func startWriter(r *run) *writer {
	w := &writer{
		run: r, queue: make(chan queued, batchPages), room: newBudget(batchBytes),
		done: make(chan error), outcomes: map[string]outcome{},
	}
	go func() { w.done <- w.loop() }()
	return w
}

// put queues a document's page, without the blocks of a template.
func (w *writer) put(where string, doc *document, t template) {
	page := doc.page(t)
	size := len(page.Title) + len(page.Description) + len(page.Content)
	for _, section := range page.Sections {
		size += len(section.Heading) + len(section.Content)
	}
	q := queued{where, page, max(int64(size), doc.recordBytes)}
	_ = w.room.spend(w.run.ctx, q.size, func() { w.queue <- q }) // That context never ends.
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
		for _, q := range batch {
			w.room.release(q.size)
		}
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
	for i, o := range outcomes {
		if url := pages[i].URL; o.Err != nil {
			w.run.report(faulty(batch[last[url]].where, o.Err))
		} else if w.outcomes[url] == (outcome{}) {
			w.outcomes[url] = outcome{o.Added, o.Changed}
		}
	}
	return nil
}

// close waits until all is stored, and counts it.
func (w *writer) close() error {
	close(w.queue)
	err := <-w.done
	for _, o := range w.outcomes {
		switch summary := &w.run.summary; {
		case o.added:
			summary.Added++
		case o.changed:
			summary.Changed++
		default:
			summary.Unchanged++
		}
	}
	return err
}
