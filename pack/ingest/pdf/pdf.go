// Package pdf reads the text of PDFs with PDFium, which runs as WebAssembly
// with no access to files, and with limits on its time and memory.
package pdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/packsearch/packsearch"
)

// A Reader reads PDFs. The zero value works, and costs nothing until the first is read.
// It is safe for concurrent use.
type Reader struct {
	// Timeout bounds the time spent on one page, 20 seconds by default. A document has ten times that.
	Timeout time.Duration
	// CacheDir, if it can be written, keeps the compiled engine, which saves seconds at each later start.
	CacheDir string

	start  sync.Once
	engine *engine
	err    error
}

// Read returns a document's title, description, tags and dates, and a section for each page with text.
func (r *Reader) Read(ctx context.Context, file []byte) (page packsearch.Page, err error) {
	if r.start.Do(func() { r.engine, r.err = startEngine(r.CacheDir) }); r.err != nil {
		return page, r.err
	}
	err = r.engine.with(ctx, func(instance pdfium.Pdfium) (err error) {
		page, err = readWithin(ctx, cmp.Or(r.Timeout, 20*time.Second), instance, file)
		return err
	})
	return page, err
}

// Close frees the engine, if it was started, once the reads that are under way have ended.
func (r *Reader) Close() error {
	if r.start.Do(func() { r.err = errors.New("the reader is closed") }); r.err != nil {
		return nil
	}
	return r.engine.close()
}

// readWithin kills the instance at the end, or as soon as ctx ends or a page outlasts the timeout.
func readWithin(ctx context.Context, timeout time.Duration, instance pdfium.Pdfium, file []byte) (page packsearch.Page, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 10*timeout, fmt.Errorf("the PDF took longer than the limit of %s", 10*timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(timeout, func() { stop(fmt.Errorf("a page of the PDF took longer than the limit of %s", timeout)) })
	defer watchdog.Stop()
	var killer sync.WaitGroup
	killer.Go(func() {
		<-ctx.Done()
		_ = instance.Kill() // That frees all at once, and works on an instance that has trapped.
	})
	defer killer.Wait()
	defer stop(nil)
	if page, err = read(instance, file, func() { watchdog.Reset(timeout) }); ctx.Err() != nil {
		return packsearch.Page{}, context.Cause(ctx)
	}
	return page, explain(err)
}

var errTooMuchText = errors.New("the PDF has more text than the limit of 32 MiB")

func explain(err error) error {
	switch {
	case err == nil, errors.Is(err, errTooMuchText):
		return err
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return errors.New("the PDF is encrypted, and needs a password")
	case errors.Is(err, pdferrors.ErrFormat), errors.Is(err, pdferrors.ErrFile):
		return errors.New("the PDF is broken, or is not a PDF")
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Errorf("the PDF is broken, or needs more than %d MiB of memory (%s)", memoryBytes>>20, cause)
}

func read(instance pdfium.Pdfium, file []byte, nextPage func()) (page packsearch.Page, err error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return page, err
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return page, err
	}
	var texts []string
	for i, size := 0, 0; i < count.PageCount; i++ {
		nextPage()
		text, err := instance.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}})
		if err != nil {
			return page, err
		}
		if texts, size = append(texts, text.Text), size+len(text.Text); size > packsearch.MaxPageBytes {
			return page, errTooMuchText
		}
	}
	page = describe(func(tag string) string {
		if meta, err := instance.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: tag}); err == nil {
			return meta.Value
		}
		return ""
	})
	page.Sections = sections(texts)
	return page, nil
}
