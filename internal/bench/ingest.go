package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type ingestCommand struct {
	Site     string `type:"existingdir" help:"A folder of HTML, in place of the manuals of PostgreSQL, Python and Linux."`
	Pagefind string `type:"existingfile" help:"Pagefind's own program. By default it is installed with npm."`
	Rounds   int    `default:"2" help:"The fastest of this many is shown."`
}

func (c *ingestCommand) Run(ctx context.Context, b *bench) (err error) {
	if c.Site == "" {
		if c.Site, err = b.manuals(ctx); err != nil {
			return err
		}
	}
	if c.Pagefind == "" {
		if c.Pagefind, err = b.pagefind(ctx); err != nil {
			return err
		}
	}
	var ours, theirs cost
	for round := range c.Rounds {
		out := filepath.Join(b.scratch, fmt.Sprint("round", round))
		added, err := b.run(ctx, "add", "--bucket", out, "--base-url", "https://"+corpusHost, c.Site)
		if err != nil {
			return err
		}
		packed, err := b.run(ctx, "pack", "--bucket", out)
		if err != nil {
			return err
		}
		peer, err := (&process{Cmd: exec.CommandContext(ctx, c.Pagefind, "--site", c.Site, "--output-path", out+"-pagefind")}).measure()
		if err != nil {
			return fmt.Errorf("running Pagefind: %w", err)
		}
		fmt.Fprintf(os.Stderr, "add %s, pack %s, Pagefind %s\n", added.Time, packed.Time, peer.Time)
		if round == 0 || added.Time+packed.Time < ours.Time {
			ours = cost{Time: added.Time + packed.Time, Memory: max(added.Memory, packed.Memory)}
		}
		if round == 0 || peer.Time < theirs.Time {
			theirs = peer
		}
	}
	fmt.Printf("| Folder of HTML to index | Time | Peak memory |\n|---|--:|--:|\n| Packsearch | %s | %s |\n| Pagefind | %s | %s |\n| Ratio | %.1fx | %.1fx |\n",
		ours.Time, megabytes(ours.Memory), theirs.Time, megabytes(theirs.Memory),
		theirs.Time.Seconds()/ours.Time.Seconds(), float64(theirs.Memory)/float64(ours.Memory))
	return nil
}

// manuals returns a folder with the HTML of three manuals. Pagefind reads nothing else, so it has nothing else.
func (b *bench) manuals(ctx context.Context) (string, error) {
	site := filepath.Join(b.Dir, "manuals")
	if _, err := os.Stat(site); err == nil {
		return site, nil
	}
	for _, name := range []string{"postgresql-doc-15", "python3.11-doc", "linux-doc-6.1"} {
		dir, err := b.unpack(ctx, name)
		if err != nil {
			return "", err
		}
		files := os.DirFS(dir)
		err = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".html") {
				return err
			}
			page, err := fs.ReadFile(files, path)
			to := filepath.Join(site+".part", strings.TrimPrefix(path, "usr/share/doc/"))
			if err == nil {
				err = os.MkdirAll(filepath.Dir(to), 0o755)
			}
			if err == nil {
				err = os.WriteFile(to, page, 0o644)
			}
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return site, os.Rename(site+".part", site)
}

// pagefind returns the program inside the npm package, so that Node is not measured.
func (b *bench) pagefind(ctx context.Context) (string, error) {
	dir := filepath.Join(b.Dir, "pagefind")
	pattern := filepath.Join(dir, "node_modules/@pagefind/*/bin/pagefind_extended")
	if found, _ := filepath.Glob(pattern); found != nil {
		return found[0], nil
	}
	out, err := exec.CommandContext(ctx, "npm", "install", "--prefix", dir, "pagefind@1.6.0").CombinedOutput()
	if found, _ := filepath.Glob(pattern); found != nil {
		return found[0], nil
	}
	return "", fmt.Errorf("installing Pagefind: %w: %s", err, out)
}
