package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A process is a run of the packsearch command.
type process struct {
	*exec.Cmd
	// URL is where it listens.
	URL string
}

func (b *bench) command(ctx context.Context, args ...string) (*process, error) {
	if b.Binary == "" {
		b.Binary = filepath.Join(b.scratch, "packsearch")
		build := exec.CommandContext(ctx, "go", "build", "-o", b.Binary, "github.com/packsearch/packsearch/examples/packsearch")
		if out, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building the command: %w: %s", err, out)
		}
	}
	p := &process{Cmd: exec.CommandContext(ctx, b.Binary, args...)}
	p.Stderr = os.Stderr
	return p, nil
}

// A cost is what a piece of work took.
type cost struct {
	Time, Processor time.Duration
	// Memory is the peak of resident bytes.
	Memory int64
}

// run runs the command to its end.
func (b *bench) run(ctx context.Context, args ...string) (cost, error) {
	p, err := b.command(ctx, args...)
	if err != nil {
		return cost{}, err
	}
	return p.measure()
}

// measure polls for the peak, because the one that wait reports includes the parent's memory.
func (p *process) measure() (c cost, err error) {
	start := time.Now()
	if err := p.Start(); err != nil {
		return c, err
	}
	done := make(chan error)
	go func() { done <- p.Wait() }()
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case <-tick:
			c.Memory = max(c.Memory, p.memory("VmHWM"))
		case err := <-done:
			c.Time, c.Processor = time.Since(start).Round(time.Millisecond), p.ProcessState.UserTime()+p.ProcessState.SystemTime()
			return c, err
		}
	}
}

// memory reads a line of the process's status, such as RssAnon, in bytes.
func (p *process) memory(name string) (kilobytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid)) // It may have ended.
	_, rest, _ := strings.Cut(string(status), name+":")
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10
}

// start runs a command that listens, on a free port, and waits until it is ready.
func (b *bench) start(ctx context.Context, args ...string) (*process, error) {
	addr, err := freeAddress()
	if err != nil {
		return nil, err
	}
	p, err := b.command(ctx, append(args, "--addr", addr)...)
	if err != nil {
		return nil, err
	}
	p.URL = "http://" + addr
	if err := p.Start(); err != nil {
		return nil, err
	}
	if err := await(ctx, p.URL+"/readyz"); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return p, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// packed stores and packs the corpus in a new bucket.
func (b *bench) packed(ctx context.Context) (bucket string, packing cost, err error) {
	bucket = filepath.Join(b.scratch, "bucket")
	if _, err = b.run(ctx, "add", "--bucket", bucket, b.Pages); err == nil {
		packing, err = b.run(ctx, "pack", "--bucket", bucket)
	}
	return bucket, packing, err
}

// await waits for a URL to answer with success.
func await(ctx context.Context, url string) (err error) {
	for end := time.Now().Add(5 * time.Minute); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if err = call(ctx, http.MethodGet, url, nil, io.Discard); err == nil {
			break
		}
	}
	return err
}

func (p *process) stop() error { return errors.Join(p.Process.Signal(os.Interrupt), p.Wait()) }

// diskSize adds up the files under a path.
func diskSize(path string) (size int64, err error) {
	err = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}

func megabytes(size int64) string { return fmt.Sprintf("%.0f MB", float64(size)/1e6) }

// A crew is the processes of one measurement.
type crew struct {
	*bench
	started []*process
	err     error
}

// hire starts a process, unless an earlier one failed to.
func (c *crew) hire(ctx context.Context, args ...string) *process {
	if c.err != nil {
		return &process{}
	}
	p, err := c.start(ctx, args...)
	if c.err = err; err != nil {
		return &process{}
	}
	c.started = append(c.started, p)
	return p
}

// dismiss kills whatever still runs.
func (c *crew) dismiss() {
	for _, p := range c.started {
		p.kill()
	}
}

func (p *process) kill() {
	_ = p.Process.Kill() // It may have ended.
	_ = p.Wait()
}
