// Cluster runs a packer, three servers, a router and the results page as separate processes,
// on a temporary folder as their bucket. From a clone:
//
//	go run ./examples/cluster [--addr A] [SOURCE...]
//
// With no sources it serves the sample. Kill a server by the process ID that it prints, and search again.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

const commandPackage = "github.com/packsearch/packsearch/examples/packsearch"

type cluster struct {
	Addr    string   `default:"127.0.0.1:8080" help:"Where the results page listens."`
	Sources []string `arg:"" optional:"" name:"source" help:"What to give packsearch add."`

	dir, binary, bucket string
	running             []*exec.Cmd
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var c cluster
	command := kong.Parse(&c, kong.Description("Run each role of Packsearch as a process of its own."))
	var err error
	c.dir, err = os.MkdirTemp("", "packsearch-cluster-")
	command.FatalIfErrorf(err)
	c.binary, c.bucket = filepath.Join(c.dir, "packsearch.exe"), filepath.Join(c.dir, "bucket")
	if err = c.fill(ctx); err == nil {
		err = c.serve(ctx)
	}
	for _, process := range slices.Backward(c.running) {
		if process.Process.Signal(os.Interrupt) != nil {
			_ = process.Process.Kill() // It has ended, or this is Windows.
		}
		_ = process.Wait()
	}
	command.FatalIfErrorf(errors.Join(err, os.RemoveAll(c.dir)))
}

// fill builds the command, and stores and packs the sources.
func (c *cluster) fill(ctx context.Context) error {
	fmt.Println("Building packsearch")
	if len(c.Sources) == 0 {
		source, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", commandPackage).Output()
		if err != nil {
			return fmt.Errorf("finding the sample (run this in a clone): %w", err)
		}
		c.Sources = []string{filepath.Join(strings.TrimSpace(string(source)), "sample", "pages.jsonl")}
	}
	for _, args := range [][]string{
		{"go", "build", "-o", c.binary, commandPackage},
		append([]string{c.binary, "add", "--bucket", c.bucket}, c.Sources...),
		{c.binary, "pack", "--bucket", c.bucket},
	} {
		step := exec.CommandContext(ctx, args[0], args[1:]...)
		step.Stdout, step.Stderr = os.Stdout, os.Stderr
		if err := step.Run(); err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
	}
	return nil
}

func (c *cluster) serve(ctx context.Context) error {
	const anyPort = "127.0.0.1:0"
	if _, err := c.start("packer", "packer", "--bucket", c.bucket); err != nil {
		return err
	}
	for _, id := range []string{"server-1", "server-2", "server-3"} {
		if _, err := c.start(id, "server", "--bucket", c.bucket, "--addr", anyPort, "--id", id, "--dir", filepath.Join(c.dir, id), "--space", "5GiB"); err != nil {
			return err
		}
	}
	router, err := c.start("router", "router", "--bucket", c.bucket, "--addr", anyPort)
	if err != nil {
		return err
	}
	page, err := c.start("serp", "serp", "--addr", c.Addr, "--api", router)
	if err != nil {
		return err
	}
	for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil && !isReady(router); {
		<-tick
	}
	fmt.Printf("\nSearch at %s/\nSee the placement with: %s status --bucket %s\nStop with Ctrl-C.\n", page, c.binary, c.bucket)
	<-ctx.Done()
	return nil
}

// start runs a role, and returns its URL if it listens.
func (c *cluster) start(name string, args ...string) (url string, err error) {
	process := exec.Command(c.binary, args...)
	process.Stderr = os.Stderr
	out, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return "", err
	}
	c.running = append(c.running, process)
	if slices.Contains(args, "--addr") {
		line, err := bufio.NewReader(out).ReadString('\n')
		if err != nil {
			return "", fmt.Errorf("%s did not start", name)
		}
		url = strings.TrimSpace(strings.TrimPrefix(line, "Listening on "))
	}
	go func() { _, _ = io.Copy(os.Stdout, out) }()
	fmt.Printf("%-9s process %-7d %s\n", name, process.Process.Pid, url)
	return url, nil
}

func isReady(url string) bool {
	response, err := (&http.Client{Timeout: time.Second}).Get(url + "/readyz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
