package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/blevesearch/mmap-go"
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sync/semaphore"
)

const (
	memoryBytes   = 256 << 20
	wasmPageBytes = 64 << 10
	maxInstances  = 4
)

// An engine is PDFium, compiled. Each document has an instance of its own, so that none inherits another's memory.
type engine struct {
	pool pdfium.Pool
	// With no more callers than the pool has places, it makes an instance only in the call that asks for one.
	places *semaphore.Weighted
	// inUse keeps close from calling into an instance whose memory is being unmapped.
	inUse sync.RWMutex

	starting sync.Mutex
	next     memory // of the instance that is starting
}

// memory is an instance's, mapped whole and resident only where it is used. On Go's heap it would be
// copied each time that it grew, and the old copies would come to several times the limit.
type memory mmap.MMap

func (m memory) Reallocate(size uint64) []byte { return m[:size] }

// Free does nothing, because an instance that is killed goes on running for a moment.
func (memory) Free() {}

// startEngine does without a cache that cannot be used.
func startEngine(cacheDir string) (*engine, error) {
	config := wazero.NewRuntimeConfig().WithCloseOnContextDone(true).WithMemoryLimitPages(memoryBytes / wasmPageBytes).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if cacheDir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			if e, err := compile(config.WithCompilationCache(cache)); err == nil {
				return e, nil
			}
		}
	}
	return compile(config)
}

func compile(config wazero.RuntimeConfig) (_ *engine, err error) {
	instances := min(runtime.GOMAXPROCS(0), maxInstances)
	e := &engine{places: semaphore.NewWeighted(int64(instances))}
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return e.next })
	e.pool, err = webassembly.Init(webassembly.Config{
		Context: experimental.WithMemoryAllocator(experimental.WithCompilationWorkers(context.Background(), instances), allocator),
		MaxIdle: instances, MaxTotal: instances, Stdout: io.Discard, Stderr: io.Discard,
		FSConfig:      wazero.NewFSConfig(), // The default mounts the whole disk.
		RuntimeConfig: config,
	})
	if err != nil {
		return nil, fmt.Errorf("starting the PDF engine: %w", err)
	}
	return e, nil
}

// with calls use with a new instance, which use must kill.
func (e *engine) with(ctx context.Context, use func(pdfium.Pdfium) error) (err error) {
	if err := e.places.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.places.Release(1)
	e.inUse.RLock()
	defer e.inUse.RUnlock()
	mapped, err := mmap.MapRegion(nil, memoryBytes, mmap.RDWR, mmap.ANON, 0)
	if err != nil {
		return fmt.Errorf("reserving memory for a PDF: %w", err)
	}
	defer func() { err = errors.Join(err, mapped.Unmap()) }()
	instance, err := e.start(ctx, memory(mapped))
	if err != nil {
		return err
	}
	return use(instance)
}

func (e *engine) start(ctx context.Context, m memory) (pdfium.Pdfium, error) {
	e.starting.Lock()
	defer e.starting.Unlock()
	e.next = m
	return e.pool.GetInstanceWithContext(ctx)
}

func (e *engine) close() error {
	e.inUse.Lock()
	defer e.inUse.Unlock()
	return e.pool.Close()
}
