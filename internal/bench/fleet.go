package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/placement/simulation"
)

type placementCommand struct {
	Seed   uint64 `default:"1"`
	Events int    `default:"200"`
}

func (c placementCommand) Run() error {
	outcome, err := simulation.Run(simulation.Setting{Seed: c.Seed, Sites: 3000, Servers: 50, Replicas: 2, Events: c.Events, Fill: 0.6})
	if err != nil {
		return err
	}
	times := slices.Sorted(slices.Values(outcome.Times))
	fmt.Printf("3,000 sites on 50 servers: no budget exceeded, no last copy dropped, no move without a cause.\n"+
		"%d plans took %s at the median and %s at most. Once settled, at most %d packs or parts had no copy, and %d had one.\n\n",
		len(times), times[len(times)/2].Round(time.Microsecond), times[len(times)-1].Round(time.Microsecond), outcome.Unserved, outcome.Short)
	fmt.Println("| Event | Times | Copies moved off live servers |\n|---|--:|--:|")
	for _, event := range []string{"join", "drain", "death", "growth", "traffic"} {
		fmt.Printf("| %s | %d | %d |\n", event, outcome.Events[event], outcome.Moves[event])
	}
	return nil
}

type fleetCommand struct {
	Sites int `default:"3000"`
}

func (c fleetCommand) Run(ctx context.Context, b *bench) error {
	folder, hosts := filepath.Join(b.scratch, "bucket"), make([]string, c.Sites)
	pages := make([]packsearch.Page, c.Sites)
	for i := range pages {
		hosts[i] = fmt.Sprint("site", i, ".example")
		pages[i] = packsearch.Page{URL: "https://" + hosts[i] + "/", Title: "Benefits", Content: "How to apply for benefits at " + hosts[i]}
	}
	grow := func(pages []packsearch.Page) error {
		file := filepath.Join(b.scratch, fmt.Sprint(len(pages), ".jsonl"))
		err := writeLines(file, pages)
		for _, args := range [][]string{{"add", file}, {"pack"}} {
			if err == nil {
				_, err = b.run(ctx, append(args, "--bucket", folder)...)
			}
		}
		return err
	}
	if err := grow(pages); err != nil {
		return err
	}
	if err := b.holdAll(ctx, folder, hosts); err != nil {
		return err
	}
	fmt.Println("| Pages | Role | PUT and LIST a minute | GET a minute | A month on S3 |\n|--:|---|--:|--:|--:|")
	if err := b.idle(ctx, folder, c.Sites); err != nil {
		return err
	}
	more := make([]packsearch.Page, 4*c.Sites)
	for i := range more {
		more[i] = packsearch.Page{URL: fmt.Sprint("https://", hosts[i%10], "/", i), Title: "Benefits"}
	}
	if err := grow(more); err != nil {
		return err
	}
	return b.idle(ctx, folder, c.Sites+len(more))
}

// holdAll measures one server with every pack, after each has answered.
func (b *bench) holdAll(ctx context.Context, folder string, hosts []string) error {
	start := time.Now()
	server, err := b.start(ctx, "server", "--bucket", folder, "--dir", b.scratch)
	if err != nil {
		return err
	}
	ready := time.Since(start)
	for _, host := range hosts {
		answer, failure := callFor[packsearch.Results](ctx, http.MethodGet, server.URL+"/api/v1/search?q=benefits&site="+host, nil)
		if failure != nil || answer.Total != 1 {
			err = errors.Join(fmt.Errorf("%s has %d results", host, answer.Total), failure)
		}
	}
	descriptors, failure := os.ReadDir(fmt.Sprintf("/proc/%d/fd", server.Process.Pid))
	fmt.Printf("One server with %d packs: ready in %.1f s, %s resident at most (%s beside the mapped files), %d open files.\n\n",
		len(hosts), ready.Seconds(), megabytes(server.memory("VmHWM")), megabytes(server.memory("RssAnon")), len(descriptors))
	return errors.Join(err, failure, server.stop())
}

// idle copies the folder to an S3 fake, and counts the requests of a cluster on it in which nothing changes.
// It runs no packer, which would take the copies for changes and build every pack again.
func (b *bench) idle(ctx context.Context, folder string, pages int) error {
	objects := s3mem.New()
	err := errors.Join(objects.CreateBucket("idle"), fs.WalkDir(os.DirFS(folder), ".", func(key string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(key, "cluster/") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, key))
		if err == nil {
			_, err = objects.PutObject("idle", key, map[string]string{"Last-Modified": time.Now().UTC().Format(http.TimeFormat)}, bytes.NewReader(content), int64(len(content)), nil)
		}
		return err
	}))
	if err != nil {
		return err
	}
	for _, setting := range []string{"AWS_ACCESS_KEY_ID=idle", "AWS_SECRET_ACCESS_KEY=idle", "AWS_EC2_METADATA_DISABLED=true"} {
		name, value, _ := strings.Cut(setting, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	roles, meters := []string{"router", "server"}, map[string]*meter{}
	c := &crew{bench: b, err: err}
	for _, role := range roles {
		meters[role] = &meter{Handler: gofakes3.New(objects).Server()}
		endpoint := httptest.NewServer(meters[role])
		defer endpoint.Close()
		args := []string{role, "--bucket", "s3://idle?use_path_style=true&region=us-east-1&request_checksum_calculation=when_required" +
			"&response_checksum_validation=when_required&endpoint=" + endpoint.URL}
		if role == "server" {
			args = append(args, "--dir", b.scratch)
		}
		c.hire(ctx, args...)
	}
	defer c.dismiss()
	if c.err != nil {
		return c.err
	}
	time.Sleep(b.Duration) // to settle
	for _, m := range meters {
		m.take()
	}
	time.Sleep(time.Minute) // Each role lists at least that often.
	for _, role := range roles {
		dear, cheap := meters[role].take()
		// S3 Standard asks $0.005 for a thousand PUTs or LISTs, and $0.0004 for a thousand GETs.
		fmt.Printf("| %d | %s | %.0f | %.0f | $%.0f |\n", pages, role, dear, cheap, (0.005*dear+0.0004*cheap)/1000*60*24*30)
	}
	return nil
}

// A meter counts S3 requests by their price.
type meter struct {
	http.Handler
	dear, cheap atomic.Int64
}

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPut || r.URL.Query().Has("list-type") {
		m.dear.Add(1)
	} else {
		m.cheap.Add(1)
	}
	m.Handler.ServeHTTP(w, r)
}

func (m *meter) take() (dear, cheap float64) {
	return float64(m.dear.Swap(0)), float64(m.cheap.Swap(0))
}
