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

// An ask sends one query, and fails unless it was answered.
type ask func(ctx context.Context, query string) error

// load warms an engine up on the last third of the queries, and then times it on the rest.
// It stops early rather than repeat a query.
func (b *bench) load(ctx context.Context, queries []string, warmUp time.Duration, send ask) (rate, error) {
	timed := len(queries) - len(queries)/3
	for end := time.Now().Add(warmUp); timed < len(queries) && time.Now().Before(end); {
		if _, err := b.drive(ctx, queries[timed:], time.Until(end), send); err != nil {
			return rate{}, err
		}
	}
	return b.drive(ctx, queries[:timed], b.Duration, send)
}

func (b *bench) drive(ctx context.Context, queries []string, duration time.Duration, send ask) (rate, error) {
	var next atomic.Int64
	times := make([][]time.Duration, b.Clients)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for c := range times {
		group.Go(func() error {
			for sent := time.Now(); sent.Sub(start) < duration; sent = time.Now() {
				i := int(next.Add(1)) - 1
				if i >= len(queries) {
					break
				}
				if err := send(ctx, queries[i]); err != nil {
					return fmt.Errorf("query %q: %w", queries[i], err)
				}
				times[c] = append(times[c], time.Since(sent))
			}
			return nil
		})
	}
	err := group.Wait()
	elapsed, all := time.Since(start), slices.Concat(times...)
	if slices.Sort(all); err != nil || len(all) == 0 {
		return rate{}, err
	}
	return rate{float64(len(all)) / elapsed.Seconds(), all[len(all)/2].Round(time.Microsecond), all[len(all)*99/100].Round(time.Microsecond)}, nil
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
