package cluster

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/internal/web"
)

// A Report is what a server says of itself. It is not changed once it is shared.
type Report struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// Token admits its bearer to the server's cluster endpoints, so only those who can read the bucket reach them.
	Token string `json:"token"`
	// Version grows with each report that has the same token.
	Version int64 `json:"version"`
	// Space is the bytes that the server may use, or less if its disk is short.
	Space int64 `json:"space"`
	Used  int64 `json:"used"`
	// Traffic is in requests a minute.
	Traffic  int64 `json:"traffic"`
	Draining bool  `json:"draining,omitempty"`
	// Plan is the generation of the plan that the server follows.
	Plan     int64     `json:"plan"`
	Holds    []File    `json:"holds"`
	Failures []Failure `json:"failures,omitempty"`
}

// CheckServer refuses an ID that cannot be a key, or a URL that routers cannot call.
func CheckServer(id, address string) error {
	if len(id) > 64 || strings.Trim(id, ".") == "" || strings.HasSuffix(id, ".tmp") || strings.HasSuffix(id, ".attrs") {
		return invalid.Errorf("a server's ID is a name of up to 64 bytes, and %.70q cannot be one", id)
	}
	if !web.IsURL(address) {
		return invalid.Errorf("the server's URL is %q, and must be like http://10.0.0.5:8081", address)
	}
	return nil
}

// A File is one part of one generation of a pack.
type File struct {
	Slot
	// Pack is the generation's [store.Pack.Prefix]. Later generations sort later.
	Pack       string `json:"pack"`
	Generation int64  `json:"generation"`
	Parts      int    `json:"parts"`
	Bytes      int64  `json:"bytes"`
}

// Files returns a pack's parts.
func Files(pack *store.Pack) []File {
	files, prefix := make([]File, len(pack.Parts)), pack.Prefix()
	for i, part := range pack.Parts {
		files[i] = File{Slot{pack.Kind, pack.Name, i}, prefix, pack.Generation, len(pack.Parts), part.Size}
	}
	return files
}

// A Failure is a file that a server should hold and could not load.
type Failure struct {
	File
	Cause string `json:"cause"`
	// Local is set when the fault is this machine's, so that another server may do better.
	Local bool `json:"local,omitempty"`
}

// Status is the report as operators see it.
func (r *Report) Status() packsearch.ServerStatus {
	status := packsearch.ServerStatus{ID: r.ID, URL: r.URL, State: "up", Space: r.Space, Used: r.Used, Files: len(r.Holds), Traffic: r.Traffic}
	if r.Draining {
		status.State = "draining"
	}
	return status
}

// Publish writes the report to the bucket.
func (r *Report) Publish(ctx context.Context, bucket *store.Store) error {
	return write(ctx, bucket, serversPrefix+store.Segment(r.ID), r)
}

// Withdraw deletes the report of a server that has stopped.
func Withdraw(ctx context.Context, bucket *store.Store, server string) error {
	defer bucket.Announce(ctx, News)
	return bucket.Delete(ctx, serversPrefix+store.Segment(server))
}

// Report reads a server's report. It is nil if the lease has ended, or the object is gone or is no report.
func (r *Roster) Report(ctx context.Context, server string) (*Report, error) {
	o, ok := r.Servers[server]
	if !ok || time.Since(o.ModTime) > ServerLease {
		return nil, nil
	}
	report, err := read[Report](ctx, r.bucket, o.Key)
	if store.IsNotFound(err) || errors.Is(err, errMalformed) || err == nil && report.ID != server {
		return nil, nil
	}
	return report, err
}

// Reports reads the reports of all live servers.
func (r *Roster) Reports(ctx context.Context) (reports []*Report, err error) {
	for id := range r.Servers {
		report, err := r.Report(ctx, id)
		if err != nil {
			return nil, err
		}
		if report != nil {
			reports = append(reports, report)
		}
	}
	return reports, nil
}

// Held returns the [store.Pack.Prefix] of each pack that a live server holds any part of.
func Held(ctx context.Context, bucket *store.Store) (map[string]bool, error) {
	roster, err := List(ctx, bucket)
	if err != nil {
		return nil, err
	}
	reports, err := roster.Reports(ctx)
	held := map[string]bool{}
	for _, report := range reports {
		for _, file := range report.Holds {
			held[file.Pack] = true
		}
	}
	return held, err
}
