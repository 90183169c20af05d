package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// client is the same for every engine: connections are kept, and nothing is compressed.
var client = &http.Client{Timeout: 10 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true, ReadBufferSize: 32 << 10}}

// A rate is the outcome of a load.
type rate struct {
	PerSecond float64
	P50, P99  time.Duration
}

func (r rate) times(other rate) float64 { return r.PerSecond / other.PerSecond }

func (r rate) latencies() string {
	return fmt.Sprintf("%.1f, %.0f ms", r.P50.Seconds()*1000, r.P99.Seconds()*1000)
}

// An ask sends one query, and fails unless it was answered.
type ask func(ctx context.Context, query string) error

// A load is queries for an engine, and what became of those that were sent.
type load struct {
	send    ask
	queries []string

	times   []time.Duration
	elapsed time.Duration
}

func (l *load) rate() rate {
	if slices.Sort(l.times); len(l.times) == 0 {
		return rate{}
	}
	percentile := func(p int) time.Duration { return l.times[len(l.times)*p/100].Round(time.Microsecond) }
	return rate{float64(len(l.times)) / l.elapsed.Seconds(), percentile(50), percentile(99)}
}

// race times loads in turns, so that a slow spell of the machine falls on all. None repeats a query.
func (b *bench) race(ctx context.Context, loads ...*load) ([]rate, error) {
	const turns = 5
	for turn := range turns {
		for _, l := range loads {
			if err := b.drive(ctx, l, share(l.queries, turn, turns), b.Duration/turns); err != nil {
				return nil, err
			}
		}
	}
	rates := make([]rate, len(loads))
	for i, l := range loads {
		rates[i] = l.rate()
	}
	return rates, nil
}

// raceApart warms up paths that end at one server, and races each on queries that no other sends.
func (b *bench) raceApart(ctx context.Context, queries []string, warmUp time.Duration, paths ...ask) ([]rate, error) {
	if err := b.warmUp(ctx, share(queries, 0, len(paths)+1), warmUp, paths...); err != nil {
		return nil, err
	}
	loads := make([]*load, len(paths))
	for i, path := range paths {
		loads[i] = &load{send: path, queries: share(queries, i+1, len(paths)+1)}
	}
	return b.race(ctx, loads...)
}

// share returns one of some equal shares of the queries.
func share(queries []string, i, shares int) []string {
	return queries[i*len(queries)/shares : (i+1)*len(queries)/shares]
}

// warmUp sends queries for a time, again if they run out.
func (b *bench) warmUp(ctx context.Context, queries []string, duration time.Duration, engines ...ask) error {
	for _, send := range engines {
		for l := (&load{send: send}); l.elapsed < duration && len(queries) > 0; {
			if err := b.drive(ctx, l, queries, duration-l.elapsed); err != nil {
				return err
			}
		}
	}
	return nil
}

// drive sends queries until they or the time run out.
func (b *bench) drive(ctx context.Context, l *load, queries []string, duration time.Duration) error {
	var next atomic.Int64
	times, ends := make([][]time.Duration, b.Clients), make([]time.Duration, b.Clients)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for c := range times {
		group.Go(func() error {
			for sent := time.Now(); sent.Sub(start) < duration; sent = time.Now() {
				i := int(next.Add(1)) - 1
				if i >= len(queries) {
					break
				}
				if err := l.send(ctx, queries[i]); err != nil {
					return fmt.Errorf("query %q: %w", queries[i], err)
				}
				times[c] = append(times[c], time.Since(sent))
			}
			ends[c] = time.Since(start)
			return nil
		})
	}
	err := group.Wait()
	// Each core is counted until its last query ends, so that one slow query does not charge an engine for idle ones.
	cores := min(runtime.NumCPU(), len(ends))
	slices.Sort(ends)
	for _, end := range ends[len(ends)-cores:] {
		l.elapsed += end / time.Duration(cores)
	}
	l.times = append(l.times, slices.Concat(times...)...)
	return err
}

// getter asks by appending the query to a URL.
func getter(prefix string) ask {
	return func(ctx context.Context, query string) error {
		return call(ctx, http.MethodGet, prefix+url.QueryEscape(query), nil, io.Discard)
	}
}

// call sends a JSON body, copies the answer to out, and fails on any status but success.
func call(ctx context.Context, method, url string, body []byte, out io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		detail, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return errors.Join(fmt.Errorf("%s %s: %s: %s", method, url, response.Status, detail), response.Body.Close())
	}
	_, err = io.Copy(out, response.Body)
	return errors.Join(err, response.Body.Close())
}

// callFor is call, with the answer decoded.
func callFor[T any](ctx context.Context, method, url string, body []byte) (answer T, err error) {
	var out bytes.Buffer
	if err = call(ctx, method, url, body, &out); err == nil {
		err = json.Unmarshal(out.Bytes(), &answer)
	}
	return answer, err
}

// quote returns s as a JSON string.
func quote(s string) []byte {
	b, _ := json.Marshal(s) // A string always encodes.
	return b
}
