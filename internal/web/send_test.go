package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
)

// discard is a response that costs nothing.
type discard struct{ header http.Header }

func (d discard) Header() http.Header       { return d.header }
func (discard) Write(b []byte) (int, error) { return len(b), nil }
func (discard) WriteHeader(int)             {}

// BenchmarkSend is what CORS, an ETag and gzip add to an answer of ten results.
func BenchmarkSend(b *testing.B) {
	var body []byte
	for words := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 5000); len(body) < 5000; {
		body = fmt.Appendf(body, "%x ", (words.Uint64()+1)*7919)
	}
	for _, encoding := range []string{"identity", "gzip"} {
		b.Run(encoding, func(b *testing.B) {
			w, r := discard{http.Header{}}, httptest.NewRequest(http.MethodGet, "/", nil)
			r.Header.Set("Accept-Encoding", encoding)
			for b.Loop() {
				clear(w.header)
				AllowAnyOrigin(w, r)
				Send(w, r, http.StatusOK, "application/json", body)
			}
		})
	}
}
