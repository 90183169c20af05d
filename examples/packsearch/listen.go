package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/packsearch/packsearch/internal/admin"
)

func bind(label, addr string) (net.Listener, error) {
	listener, err := net.Listen("tcp", addr)
	if err == nil {
		fmt.Printf("%s on http://%s\n", label, listener.Addr())
	}
	return listener, err
}

// serveOn serves until ctx ends, and then lets requests finish.
func serveOn(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second,
		WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// roleFlags are common to the processes of a cluster.
type roleFlags struct {
	Admin string        `placeholder:"A" help:"Where to serve /metrics, /status and /debug/pprof/. Keep it private."`
	Poll  time.Duration `default:"2s" help:"How often to look in the bucket for changes that sent no hint."`
}

// serveWhile serves the handler, and the admin listener if there is one, until run returns.
func (f roleFlags) serveWhile(ctx context.Context, listener net.Listener, handler http.Handler, status admin.Source, run func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	if f.Admin != "" {
		private, err := bind("Admin", f.Admin)
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		var operators http.Handler
		handler, operators = admin.New(handler, status)
		group.Go(func() error { return serveOn(serving, private, operators) })
	}
	group.Go(func() error { return serveOn(serving, listener, handler) })
	group.Go(func() error {
		defer stop()
		return run(ctx)
	})
	return group.Wait()
}
