package route_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/route"
	"github.com/packsearch/packsearch/route/serve"
)

// A rig is a cluster with no network, so that it can run on synctest's clock. A server's host is its ID.
type rig struct {
	*testing.T
	bucket  *blob.Bucket
	servers []*serve.Server

	mu       sync.Mutex
	handlers map[string]http.Handler
	// faults stand in for servers' handlers in queries, and queries counts those, both by ID.
	faults  map[string]*fault
	queries map[string]int
}

// A fault is a reply with a status, an error or, with neither, silence.
type fault struct {
	status int
	body   io.Reader
	err    error
}

func (f *fault) answer(in *http.Request) (*http.Response, error) {
	switch {
	case f.status != 0:
		return &http.Response{StatusCode: f.status, Body: io.NopCloser(f.body)}, nil
	case f.err != nil:
		return nil, f.err
	}
	<-in.Context().Done()
	return nil, in.Context().Err()
}

func newRig(t *testing.T, ids ...string) *rig {
	r := &rig{T: t, bucket: memblob.OpenBucket(nil), handlers: map[string]http.Handler{}, queries: map[string]int{}}
	r.faults = map[string]*fault{}
	for _, id := range ids {
		server := serve.New(r.bucket, &serve.Options{ID: id, URL: "http://" + id, Dir: t.TempDir(), Space: 64 << 20})
		t.Cleanup(func() { assert.NoError(t, server.Close()) })
		r.servers, r.handlers[id] = append(r.servers, server), server.Handler()
	}
	return r
}

func (r *rig) RoundTrip(in *http.Request) (*http.Response, error) {
	r.mu.Lock()
	handler, instead := r.handlers[in.URL.Host], r.faults[in.URL.Host]
	if in.URL.Path == "/api/v1/search" {
		r.queries[in.URL.Host]++
	} else {
		instead = nil
	}
	r.mu.Unlock()
	if instead != nil {
		return instead.answer(in)
	}
	out := httptest.NewRecorder()
	handler.ServeHTTP(out, in)
	return out.Result(), nil
}

func (r *rig) publish(partBytes int64, pages ...packsearch.Page) {
	packer := pack.New(r.bucket, &pack.Options{PartBytes: partBytes})
	require.NoError(r, packer.Put(r.Context(), pages...))
	_, err := packer.PackAll(r.Context())
	require.NoError(r, err)
}

// router returns one that has planned, and knows what the servers then loaded.
func (r *rig) router(options route.Options) *route.Router {
	options.Transport = r
	router := route.New(r.bucket, &options)
	for range 2 {
		for _, server := range r.servers {
			require.NoError(r, server.Sync(r.Context()))
		}
		require.NoError(r, router.Sync(r.Context()))
	}
	return router
}
