// Package pdf reads the text of PDFs with PDFium, which runs as WebAssembly
// with no access to files, and with limits on its time and memory.
package pdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/packsearch/packsearch"
)

const (
	memoryBytes   = 256 << 20
	wasmPageBytes = 64 << 10
	maxInstances  = 4
)

// A Reader reads PDFs. The zero value works, and costs nothing until the first is read.
// It is safe for concurrent use.
type Reader struct {
	// Timeout bounds the time spent on one page, 20 seconds by default. A document has ten times that.
	Timeout time.Duration
	// CacheDir, if it can be written, keeps the compiled engine, which saves seconds at each later start.
	CacheDir string

	start sync.Once
	pool  pdfium.Pool
	err   error
}

// Read returns a document's title, description, tags and dates, and a section for each page with text.
func (r *Reader) Read(ctx context.Context, file []byte) (packsearch.Page, error) {
	if r.start.Do(r.startEngine); r.err != nil {
		return packsearch.Page{}, fmt.Errorf("starting the PDF engine: %w", r.err)
	}
	// Each document has an instance of its own, so that none inherits another's memory.
	engine, err := r.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return packsearch.Page{}, err
	}
	timeout := cmp.Or(r.Timeout, 20*time.Second)
	ctx, cancel := context.WithTimeoutCause(ctx, 10*timeout, fmt.Errorf("the PDF took longer than the limit of %s", 10*timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watchdog := time.AfterFunc(timeout, func() { stop(fmt.Errorf("a page of the PDF took longer than the limit of %s", timeout)) })
	defer watchdog.Stop()
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(killed)
		_ = engine.Kill()
	})
	page, err := read(engine, file, func() { watchdog.Reset(timeout) })
	if !spare() {
		<-killed
		return packsearch.Page{}, context.Cause(ctx)
	}
	_ = engine.Kill() // That frees all at once, and works on an instance that has trapped.
	return page, explain(err)
}

func (r *Reader) startEngine() {
	config := wazero.NewRuntimeConfig().WithCloseOnContextDone(true).WithMemoryLimitPages(memoryBytes / wasmPageBytes).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if r.CacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(r.CacheDir); err == nil {
			if r.open(config.WithCompilationCache(cache)); r.err == nil {
				return
			}
		}
	}
	r.open(config)
}

func (r *Reader) open(config wazero.RuntimeConfig) {
	instances := min(runtime.GOMAXPROCS(0), maxInstances)
	r.pool, r.err = webassembly.Init(webassembly.Config{
		Context: experimental.WithCompilationWorkers(context.Background(), instances),
		MaxIdle: instances, MaxTotal: instances, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig:      wazero.NewFSConfig(), // The default mounts the whole disk.
		RuntimeConfig: config,
	})
}

// Close frees the engine, if it was started.
func (r *Reader) Close() error {
	if r.start.Do(func() { r.err = errors.New("the reader is closed") }); r.err != nil {
		return nil
	}
	return r.pool.Close()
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

func read(engine pdfium.Pdfium, file []byte, nextPage func()) (page packsearch.Page, err error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return page, err
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return page, err
	}
	var texts []string
	for i, size := 0, 0; i < count.PageCount; i++ {
		nextPage()
		text, err := engine.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}})
		if err != nil {
			return page, err
		}
		if texts, size = append(texts, text.Text), size+len(text.Text); size > packsearch.MaxPageBytes {
			return page, errTooMuchText
		}
	}
	page = describe(func(tag string) string {
		if meta, err := engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: tag}); err == nil {
			return meta.Value
		}
		return ""
	})
	page.Sections = sections(texts)
	return page, nil
}
