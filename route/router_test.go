package route_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/route"
)

var (
	benefitsPage  = packsearch.Page{URL: "https://example.gov/a", Title: "Benefits"}
	benefitsQuery = packsearch.Query{Site: "example.gov", Text: "benefits"}
)

func get(handler http.Handler, target string, header ...string) *httptest.ResponseRecorder {
	in, out := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		in.Header.Set(header[i], header[i+1])
	}
	handler.ServeHTTP(out, in)
	return out
}

func TestReplicasShareTheQueries(t *testing.T) {
	r := newRig(t, "a", "b")
	r.publish(0, benefitsPage)
	router := r.router(route.Options{SlowAfter: time.Hour})
	for range 200 {
		_, err := router.Search(t.Context(), benefitsQuery)
		require.NoError(t, err)
	}
	assert.InDelta(t, 100, r.queries["a"], 50)
	assert.Equal(t, 200, r.queries["a"]+r.queries["b"])
}

func TestAnotherHolderIsTried(t *testing.T) {
	for name, fault := range map[string]*fault{
		"refused":         {err: errors.New("connection refused")},
		"cut short":       {status: http.StatusOK, body: io.MultiReader(strings.NewReader(`{"total":`), iotest.ErrReader(io.ErrUnexpectedEOF))},
		"broken":          {status: http.StatusInternalServerError, body: http.NoBody},
		"another program": {status: http.StatusNotFound, body: http.NoBody},
		"frozen":          {},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, "a", "b")
				r.publish(0, benefitsPage)
				router, start := r.router(route.Options{}), time.Now()
				r.faults["a"] = fault
				for range 40 {
					answer, err := router.Search(t.Context(), benefitsQuery)
					require.NoError(t, err)
					require.Equal(t, 1, answer.Total)
				}
				synctest.Wait()
				assert.Positive(t, r.queries["a"])
				assert.LessOrEqual(t, time.Since(start), 250*time.Millisecond, "one query waits, and the rest go elsewhere")

				r.faults["b"] = fault
				_, err := router.Search(t.Context(), benefitsQuery)
				assert.ErrorIs(t, err, packsearch.ErrUnavailable)
			})
		})
	}
}

func TestOverloadIsShed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a")
		r.publish(0, benefitsPage)
		router := r.router(route.Options{MaxInFlight: 3})
		r.faults["a"] = &fault{}
		ctx, cancel := context.WithCancel(t.Context())
		var stuck sync.WaitGroup
		for range 3 {
			stuck.Go(func() {
				_, err := router.Search(ctx, benefitsQuery)
				assert.ErrorIs(t, err, context.Canceled)
			})
		}
		synctest.Wait()
		const target = "/api/v1/search?site=example.gov&q=benefits"
		shed := get(router.Handler(), target)
		assert.Equal(t, http.StatusServiceUnavailable, shed.Code)
		assert.Equal(t, "1", shed.Header().Get("Retry-After"))
		assert.Equal(t, http.StatusOK, get(router.Handler(), "/healthz").Code)

		cancel()
		stuck.Wait()
		clear(r.faults)
		assert.Equal(t, http.StatusOK, get(router.Handler(), target).Code)
	})
}

func TestTheNewestGenerationIsPreferred(t *testing.T) {
	r := newRig(t, "a", "b")
	r.publish(0, benefitsPage)
	router := r.router(route.Options{})
	r.publish(0, packsearch.Page{URL: "https://example.gov/b", Title: "Benefits"})
	require.NoError(t, r.servers[1].Sync(t.Context()))
	require.NoError(t, router.Sync(t.Context()))
	for range 20 {
		answer, err := router.Search(t.Context(), benefitsQuery)
		require.NoError(t, err)
		require.Equal(t, 2, answer.Total)
	}
}

func TestTheHandlerPassesOnlyQueriesThrough(t *testing.T) {
	r := newRig(t, "a")
	r.publish(0, packsearch.Page{URL: "https://example.gov/a", Title: strings.Repeat("Benefits ", 200)})
	handler := r.router(route.Options{}).Handler()
	const target = "/api/v1/search?site=example.gov&q=benefits"
	direct, routed := get(r.handlers["a"], target, "Accept-Encoding", "gzip"), get(handler, target, "Accept-Encoding", "gzip")
	assert.Equal(t, "gzip", routed.Header().Get("Content-Encoding"))
	assert.Equal(t, direct.Header(), routed.Header())
	assert.Equal(t, direct.Body.Bytes(), routed.Body.Bytes())
	assert.Equal(t, http.StatusNotModified, get(handler, target, "If-None-Match", routed.Header().Get("Etag")).Code)
	assert.Equal(t, http.StatusOK, get(handler, target, cluster.TokenHeader, "mine", cluster.PackHeader, "host/other.gov").Code)
	for _, path := range []string{cluster.ReportPath, cluster.AskPath, "/api/v1/search/../../.." + cluster.ReportPath} {
		assert.NotEqual(t, http.StatusOK, get(handler, path+"?site=example.gov").Code, path)
	}
}

func TestARouterThatStartsFirstWaitsForServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "a")
		r.publish(0, benefitsPage)
		first, alone := route.New(r.bucket, &route.Options{Transport: r}), route.New(r.bucket, &route.Options{Watch: true})
		for _, router := range []*route.Router{first, alone} {
			require.NoError(t, router.Sync(t.Context()))
			assert.False(t, router.Ready())
		}
		for range 2 {
			require.NoError(t, r.servers[0].Sync(t.Context()))
			require.NoError(t, first.Sync(t.Context()))
		}
		assert.True(t, first.Ready())
		_, err := first.Search(t.Context(), benefitsQuery)
		require.NoError(t, err)

		<-time.After(6 * time.Second)
		assert.True(t, alone.Ready(), "servers may be waiting for it to be ready")
	})
}
