package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route"
)

type failuresCommand struct{}

// A drill is a cluster of real processes with visitors. Every page of a site has the site's
// version for its title, so an answer that mixes generations or lacks a part shows.
type drill struct {
	*crew
	ctx      context.Context
	folder   string
	bucket   *blob.Bucket
	servers  [3]*process
	router   *process
	versions map[string]int

	mu       sync.Mutex
	answered int
	slowest  time.Duration
	faults   []error
}

const (
	drillPages           = 40
	wholeSite, splitSite = "whole.example", "split.example"
)

var drillSites = []string{wholeSite, splitSite, "a.example", "b.example", "c.example", "d.example"}

func (failuresCommand) Run(ctx context.Context, b *bench) (err error) {
	d := &drill{crew: &crew{bench: b}, ctx: ctx, folder: filepath.Join(b.scratch, "bucket"), versions: map[string]int{}}
	defer d.dismiss()
	if d.bucket, err = store.OpenBucket(ctx, d.folder, true); err != nil {
		return err
	}
	for _, site := range drillSites {
		err = errors.Join(err, d.publish(site))
	}
	d.router = d.hire(ctx, "router", "--bucket", d.folder, "--poll", "100ms")
	for i := range d.servers {
		d.startServer(i)
	}
	if err = errors.Join(err, d.err, d.settle(3)); err != nil {
		return err
	}
	fmt.Println("| Trouble | Answers | Failed or wrong | Slowest | Took |\n|---|--:|--:|--:|--:|")
	for _, trouble := range []struct {
		name  string
		cause func() error
	}{
		{"kill -9 of a server, until its packs have two copies again", d.killOne}, {"A frozen server, until the same", d.freezeOne},
		{"A rolling restart", d.restartAll}, {"100 swaps, and 10 of a split site", d.swap}, {"A bucket outage", d.loseBucket},
		{"A damaged pack", d.damage}, {"Every disk refuses writes", d.fillDisks},
	} {
		err = errors.Join(err, d.underLoad(trouble.name, trouble.cause))
	}
	d.router.kill()
	start := time.Now()
	d.router = d.hire(ctx, "router", "--bucket", d.folder)
	_, failure := d.search(splitSite)
	fmt.Printf("\nA router started after kill -9 answered in %s.\n", time.Since(start).Round(time.Millisecond))
	return errors.Join(err, d.err, failure)
}

func (d *drill) startServer(i int) {
	id := fmt.Sprint("s", i)
	d.servers[i] = d.hire(d.ctx, "server", "--bucket", d.folder, "--id", id, "--dir", filepath.Join(d.scratch, id), "--space", "64MiB")
}

func (d *drill) publish(site string) error {
	d.versions[site]++
	pages, options := make([]packsearch.Page, drillPages), &pack.Options{}
	for i := range pages {
		pages[i] = packsearch.Page{URL: fmt.Sprint("https://", site, "/", i), Title: fmt.Sprint(d.versions[site]), Content: "benefits"}
		for n := 0; site == splitSite && n < 1000; n++ {
			pages[i].Content += fmt.Sprintf(" w%x", rand.IntN(1<<20))
			options.PartBytes = 256 << 10
		}
	}
	packer := pack.New(d.bucket, options)
	if err := packer.Put(d.ctx, pages...); err != nil {
		return err
	}
	info, err := packer.Pack(d.ctx, site)
	if err == nil && (site == splitSite) != (info.Parts > 1) {
		err = fmt.Errorf("%s has %d parts", site, info.Parts)
	}
	return err
}

// search returns the version of a site that answers.
func (d *drill) search(site string) (version string, err error) {
	answer, err := callFor[packsearch.Results](d.ctx, http.MethodGet, d.router.URL+"/api/v1/search?q=benefits&limit=100&site="+site, nil)
	if err != nil {
		return "", err
	}
	urls := map[string]bool{}
	for _, r := range answer.Results {
		if version = answer.Results[0].Title; r.Title == version && strings.HasPrefix(r.URL, "https://"+site+"/") {
			urls[r.URL] = true
		}
	}
	if answer.Total != drillPages || len(urls) != drillPages {
		err = fmt.Errorf("%s answered with a total of %d, and %d pages of one version", site, answer.Total, len(urls))
	}
	return version, err
}

// underLoad causes trouble while each visitor searches a hundred times a second.
func (d *drill) underLoad(name string, cause func() error) error {
	d.answered, d.slowest, d.faults = 0, 0, nil
	visiting, stop := context.WithCancel(d.ctx)
	var visitors sync.WaitGroup
	for range d.Clients / 2 {
		visitors.Go(func() {
			for tick := time.Tick(10 * time.Millisecond); visiting.Err() == nil; <-tick {
				start := time.Now()
				_, err := d.search(drillSites[rand.IntN(len(drillSites))])
				d.mu.Lock()
				if d.answered, d.slowest = d.answered+1, max(d.slowest, time.Since(start)); err != nil {
					d.faults = append(d.faults, err)
				}
				d.mu.Unlock()
			}
		})
	}
	start := time.Now()
	time.Sleep(100 * time.Millisecond)
	err := errors.Join(cause(), d.err)
	stop()
	visitors.Wait()
	fmt.Printf("| %s | %d | %d | %s | %.1f s |\n", name, d.answered, len(d.faults), d.slowest.Round(time.Millisecond), time.Since(start).Seconds())
	return errors.Join(err, errors.Join(d.faults[:min(len(d.faults), 3)]...))
}

func (d *drill) until(what string, isDone func() bool) error {
	for end := time.Now().Add(time.Minute); !isDone(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) || d.ctx.Err() != nil {
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
	return nil
}

// untilEach waits for a condition to hold of every pack, by what the status command says.
func (d *drill) untilEach(what string, holds func(up int, p packsearch.PackStatus) bool) error {
	return d.until(what, func() bool {
		time.Sleep(100 * time.Millisecond)
		watcher := route.New(d.bucket, &route.Options{Watch: true, Transport: client.Transport})
		err := watcher.Sync(d.ctx)
		status, _ := watcher.Status(d.ctx)
		up := len(slices.DeleteFunc(status.Servers, func(s packsearch.ServerStatus) bool { return s.State != "up" }))
		return err == nil && !slices.ContainsFunc(status.Packs, func(p packsearch.PackStatus) bool { return !holds(up, p) })
	})
}

func (d *drill) settle(servers int) error {
	return d.untilEach("two copies of every pack", func(up int, p packsearch.PackStatus) bool {
		return up == servers && p.Copies == 2 && p.Serving == p.Generation
	})
}

func (d *drill) killOne() error {
	d.servers[0].kill()
	err := d.settle(2)
	d.startServer(0)
	return errors.Join(err, d.settle(3))
}

func (p *process) signal(name string) error {
	return exec.Command("sh", "-c", fmt.Sprint("kill -", name, " ", p.Process.Pid)).Run()
}

func (d *drill) freezeOne() error {
	return errors.Join(d.servers[1].signal("STOP"), d.settle(2), d.servers[1].signal("CONT"), d.settle(3))
}

func (d *drill) restartAll() (err error) {
	for i, server := range d.servers {
		err = errors.Join(err, server.stop())
		d.startServer(i)
	}
	return errors.Join(err, d.settle(3))
}

func (d *drill) untilNewest(site string) error {
	return d.until("a new version of "+site, func() bool {
		version, _ := d.search(site)
		return version == fmt.Sprint(d.versions[site])
	})
}

func (d *drill) swap() (err error) {
	for n := 0; n < 100 && err == nil; n++ {
		if err = errors.Join(d.publish(wholeSite), d.untilNewest(wholeSite)); n%10 == 0 {
			err = errors.Join(err, d.publish(splitSite), d.untilNewest(splitSite))
		}
	}
	return errors.Join(err, d.settle(3))
}

// loseBucket takes the folder away for longer than a router's lease.
func (d *drill) loseBucket() error {
	err := os.Rename(d.folder, d.folder+".away")
	time.Sleep(cluster.RouterLease + time.Second)
	if err = errors.Join(err, os.Rename(d.folder+".away", d.folder)); err != nil {
		return err
	}
	return errors.Join(d.publish(wholeSite), d.untilNewest(wholeSite))
}

func (d *drill) untilRefused(cause string) error {
	return d.untilEach("a refusal", func(_ int, p packsearch.PackStatus) bool {
		return p.Name != wholeSite || p.Serving < p.Generation && strings.Count(fmt.Sprint(p.Problems), cause) >= 2
	})
}

func (d *drill) damage() error {
	packs := store.New(d.bucket)
	head, err := packs.Head(d.ctx, store.ID{Kind: store.Host, Name: wholeSite})
	if err != nil {
		return err
	}
	next, part := store.NewPack(head.ID, head), head.Parts[0]
	next.Fingerprint = "0"
	return errors.Join(packs.Write(d.ctx, next.Prefix()+path.Base(part.Key), bytes.NewReader(make([]byte, part.Size))),
		d.untilRefused("checksum"), d.publish(wholeSite), d.untilNewest(wholeSite))
}

// fillDisks limits the size of the servers' files, which fails a write halfway as a full disk does.
func (d *drill) fillDisks() error {
	limit := func(bytes string) (err error) {
		for _, server := range d.servers {
			err = errors.Join(err, exec.Command("prlimit", "--pid", fmt.Sprint(server.Process.Pid), "--fsize="+bytes+":").Run())
		}
		return err
	}
	return errors.Join(limit("16384"), d.publish(wholeSite), d.untilRefused("file too large"), limit("unlimited"), d.untilNewest(wholeSite))
}
