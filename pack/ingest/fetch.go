package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"
)

const (
	maxRedirects = 10
	maxAttempts  = 3
	// maxPause is the longest Retry-After that is waited for.
	maxPause = 5 * time.Minute
	// maxFailures is how many requests in a row may get no answer before a server is given up.
	maxFailures = 20
)

// A server is one scheme and host of a crawl.
type server struct {
	client *http.Client
	robots robots

	mu sync.Mutex
	// Requests start gap apart, and not before next.
	gap      time.Duration
	next     time.Time
	failures int
	// closed says why no more requests are sent.
	closed   error
	reported bool
}

// wait returns when the next request may be sent.
func (s *server) wait(ctx context.Context) error {
	for {
		s.mu.Lock()
		pause, closed := time.Until(s.next), s.closed
		if pause <= 0 {
			s.next = time.Now().Add(s.gap)
		}
		s.mu.Unlock()
		if pause <= 0 || closed != nil {
			return closed
		}
		if _, ok := receive(ctx, time.After(pause)); !ok {
			return ctx.Err()
		}
	}
}

// pause holds back every request to the server.
func (s *server) pause(length time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if length > maxPause {
		s.closed = fmt.Errorf("the server asks for a pause of %s: crawl it again after that", length.Round(time.Second))
	} else if until := time.Now().Add(length); until.After(s.next) {
		s.next = until
	}
}

func (s *server) tally(failed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failures++; !failed {
		s.failures = 0
	} else if s.failures == maxFailures {
		s.closed = fmt.Errorf("the server was given up, because %d requests in a row failed", maxFailures)
	}
}

// get sends a request in its turn, and again if the server is busy. It follows no redirect.
// The client's timeout covers the reading of the body.
func (c *crawler) get(ctx context.Context, s *server, target string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	request.Header.Set("User-Agent", c.UserAgent)
	request.Header.Set("Accept", "text/html, application/xhtml+xml, */*;q=0.8")
	for attempt := 1; ; attempt++ {
		if err := s.wait(ctx); err != nil {
			return nil, err
		}
		response, err := s.client.Do(request)
		if err != nil {
			s.tally(true)
			return nil, c.explain(err)
		}
		status := response.StatusCode
		busy := status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
		if busy {
			s.pause(retryAfter(response.Header.Get("Retry-After"), time.Duration(attempt)*max(4*s.gap, 100*time.Millisecond)))
		}
		if !busy || attempt == maxAttempts {
			s.tally(busy)
			return response, nil
		}
		_ = response.Body.Close()
	}
}

func retryAfter(header string, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return otherwise
}

// explain words the failure of a request, for a notice that has its URL.
func (c *crawler) explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the server stalled: it sent no whole answer within the timeout of %s", c.Timeout)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func redirectOf(response *http.Response, from string) (target string, ok bool) {
	location := response.Header.Get("Location")
	if response.StatusCode/100 != 3 || location == "" {
		return "", false
	}
	return cmp.Or(resolve(from, location), location), true
}

// A statusError is an answer that is not the file.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// unavailable reports whether the server says that it has no such file for us, and not that it failed.
func unavailable(err error) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && status < 500 && status != http.StatusTooManyRequests
}

// download reads robots.txt or a sitemap, following redirects among the crawl's hosts.
func (c *crawler) download(ctx context.Context, target string, read func(io.Reader) error) error {
	for hops := 0; ; hops++ {
		response, err := c.get(ctx, c.server(target), target, nil)
		if err != nil {
			return err
		}
		c.answered[hostOf(target)] = true
		next, moved := redirectOf(response, target)
		if err = statusError(response.StatusCode); response.StatusCode/100 == 2 {
			err = c.explain(read(response.Body))
		}
		_ = response.Body.Close()
		if !moved || hops == maxRedirects || c.startOf(next) == "" {
			return err
		}
		target = next
	}
}
