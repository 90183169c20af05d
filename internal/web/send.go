// Package web is what the HTTP handlers share: sending a body, and checking what goes into a page.
package web

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"

	"github.com/packsearch/packsearch"
)

// Statuses holds the error that each status stands for.
var Statuses = map[int]error{
	http.StatusBadRequest:         packsearch.ErrInvalid,
	http.StatusNotFound:           packsearch.ErrNotFound,
	http.StatusServiceUnavailable: packsearch.ErrUnavailable,
}

// StatusOf returns the HTTP status for an error.
func StatusOf(err error) int {
	for status, kind := range Statuses {
		if errors.Is(err, kind) {
			return status
		}
	}
	return http.StatusInternalServerError
}

// Report returns the HTTP status for an error, and logs one that is the server's own fault. It logs no query.
func Report(log *slog.Logger, r *http.Request, err error) int {
	status := StatusOf(err)
	if status == http.StatusInternalServerError && r.Context().Err() == nil {
		log.Error("request failed", "path", r.URL.Path, "error", err)
	}
	return status
}

// Cause returns the message of an [packsearch.ErrInvalid], without the name of its kind.
func Cause(err error) string {
	return strings.TrimPrefix(err.Error(), packsearch.ErrInvalid.Error()+": ")
}

// Values reads a query string, in which a semicolon is text.
func Values(r *http.Request) (url.Values, error) {
	return url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
}

// AllowAnyOrigin lets any page read the response. It reports whether the request was a preflight, which it answers.
func AllowAnyOrigin(w http.ResponseWriter, r *http.Request) (answered bool) {
	header := w.Header()
	if header["Access-Control-Allow-Origin"] = []string{"*"}; r.Header["Origin"] != nil {
		header["Access-Control-Expose-Headers"] = []string{"ETag, Retry-After"}
	}
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, HEAD")
	header.Set("Access-Control-Allow-Headers", "*")
	header.Set("Access-Control-Max-Age", "86400")
	w.WriteHeader(http.StatusNoContent)
	return true
}

// SourceHash is what a Content-Security-Policy needs to allow an inline script or style.
// Browsers read CRLF as LF, and a checkout may have either.
func SourceHash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Send writes a body, compressed if that pays. One with status 200 has an ETag,
// and is not sent to a client that has it. The caller may set Cache-Control first.
func Send(w http.ResponseWriter, r *http.Request, status int, contentType string, body []byte) {
	header := w.Header()
	header["Vary"] = append(header["Vary"], "Accept-Encoding")
	if header["Cache-Control"] == nil {
		header["Cache-Control"] = []string{"no-cache"}
	}
	switch status {
	case http.StatusServiceUnavailable:
		header["Retry-After"] = []string{"1"}
	case http.StatusOK:
		tag := `W/"` + strconv.FormatUint(xxhash.Sum64(body), 36) + `"` // Weak, since it stands for both encodings.
		header["Etag"] = []string{tag}
		for _, held := range r.Header["If-None-Match"] {
			if held == "*" || strings.Contains(held, tag[len("W/"):]) {
				w.WriteHeader(http.StatusNotModified)
				return
			}
		}
	}
	if len(body) >= minCompressed && WantsGzip(r) {
		c := compressors.Get().(*compressor)
		defer compressors.Put(c)
		body, header["Content-Encoding"] = c.compress(body), []string{"gzip"}
	}
	header["Content-Type"], header["Content-Length"] = []string{contentType}, []string{strconv.Itoa(len(body))}
	header["X-Content-Type-Options"] = []string{"nosniff"}
	w.WriteHeader(status)
	_, _ = w.Write(body) // The client has gone.
}

// minCompressed is about the size below which a response is one packet anyway.
const minCompressed = 1024

// WantsGzip reports whether the answer to a request should be compressed.
func WantsGzip(r *http.Request) bool {
	accepted := r.Header.Get("Accept-Encoding")
	if accepted == "gzip" && strings.HasPrefix(r.UserAgent(), "Go-http-client/") && r.Header["X-Forwarded-For"] == nil {
		// Go's client asks unbidden, and between two processes on one machine that only costs time.
		peer, err := netip.ParseAddrPort(r.RemoteAddr)
		return err != nil || !peer.Addr().IsLoopback()
	}
	for coding := range strings.SplitSeq(strings.ToLower(accepted), ",") {
		if name, weight, _ := strings.Cut(coding, ";"); strings.TrimSpace(name) == "gzip" {
			q, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(weight), "q="), 64)
			return err != nil || q > 0
		}
	}
	return false
}

type compressor struct {
	writer *gzip.Writer
	output bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // The level is valid.
	return &compressor{writer: writer}
}}

func (c *compressor) compress(body []byte) []byte {
	c.output.Reset()
	c.writer.Reset(&c.output)
	_, _ = c.writer.Write(body) // A buffer does not fail.
	_ = c.writer.Close()
	return c.output.Bytes()
}
