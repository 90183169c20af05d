package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
)

type soakCommand struct {
	Minutes int `default:"10" help:"How long to keep it up."`
}

// Run puts mixed load on up while pages change, and reports what the process holds each minute.
func (c soakCommand) Run(ctx context.Context, b *bench) error {
	pages, queries, err := b.corpus(ctx)
	if err != nil {
		return err
	}
	bucket, _, err := b.packed(ctx)
	admin, failure := freeAddress()
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	server, err := b.start(ctx, "up", "--bucket", bucket, "--admin", admin, "--grace", "10s")
	if err != nil {
		return err
	}
	defer server.kill()
	paths := [...]string{"/api/v1/search?site=" + b.host + "&q=", "/api/v1/suggest?site=" + b.host + "&q=", "/search?site=" + b.host + "&q="}
	mixed := func(ctx context.Context, q string) error { return getter(server.URL+paths[len(q)%len(paths)])(ctx, q) }
	fmt.Println("| Minute | Requests/s | Memory | Open files | Goroutines |\n|--:|--:|--:|--:|--:|")
	for minute := 1; minute <= c.Minutes; minute++ {
		served := &load{send: mixed}
		for end := time.Now().Add(time.Minute); err == nil && time.Now().Before(end); {
			var group errgroup.Group
			group.Go(func() error {
				_, err := putPages(ctx, bucket, revise(pages, time.Now().String()), false)
				return err
			})
			queries = append(queries[len(queries)/7:], queries[:len(queries)/7]...)
			err = b.drive(ctx, served, queries, 5*time.Second)
			err = errors.Join(err, group.Wait())
		}
		var metrics bytes.Buffer
		if err = errors.Join(err, call(ctx, http.MethodGet, "http://"+admin+"/metrics", nil, &metrics)); err != nil {
			return err
		}
		metric := func(name string) []byte {
			return bytes.TrimPrefix(regexp.MustCompile(`(?m)^`+name+` .*`).Find(metrics.Bytes()), []byte(name+" "))
		}
		fmt.Printf("| %d | %.0f | %s | %s | %s |\n", minute, served.rate().PerSecond, megabytes(server.memory("RssAnon")), metric("process_open_fds"), metric("go_goroutines"))
	}
	return nil
}
