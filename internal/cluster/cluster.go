// Package cluster is what servers and routers tell each other. In the bucket that is:
//
//	cluster/servers/ID         a server's [Report]
//	cluster/routers/ID         an empty object, rewritten while a router that plans is alive
//	cluster/plans/GENERATION   an immutable [Plan]; the greatest key is in force
//	cluster/news               see [News]
//
// Over HTTP it is the protocol in wire.go.
package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch/internal/store"
)

const (
	root          = "cluster/"
	serversPrefix = root + "servers/"
	routersPrefix = root + "routers/"
	plansPrefix   = root + "plans/"
)

// News is announced when a process comes or goes, and for a new plan. A lease is renewed without it.
const News store.News = root + "news"

// Each process rewrites its object once a beat, and is taken for gone after a lease without one.
const (
	ServerBeat  = time.Minute
	ServerLease = 5 * time.Minute
	RouterBeat  = 3 * time.Second
	RouterLease = 10 * time.Second
)

// BucketTimeout bounds one round of reading or writing the bucket's small objects.
const BucketTimeout = 30 * time.Second

// A Roster is one listing of the cluster's objects.
type Roster struct {
	// Servers and Routers are by ID.
	Servers, Routers map[string]store.Object

	bucket *store.Store
	plans  []store.Object
}

// List reads the roster, with one request for up to a thousand processes.
func List(ctx context.Context, bucket *store.Store) (*Roster, error) {
	objects, err := bucket.List(ctx, root)
	if err != nil {
		return nil, err
	}
	r := &Roster{Servers: map[string]store.Object{}, Routers: map[string]store.Object{}, bucket: bucket}
	for _, o := range objects {
		if id, ok := strings.CutPrefix(o.Key, serversPrefix); ok {
			r.Servers[store.Name(id)] = o
		} else if id, ok := strings.CutPrefix(o.Key, routersPrefix); ok {
			r.Routers[store.Name(id)] = o
		} else if strings.HasPrefix(o.Key, plansPrefix) {
			r.plans = append(r.plans, o)
		}
	}
	return r, nil
}

// Planner returns the live router with the lowest ID, or "".
func (r *Roster) Planner() (lowest string) {
	for id, o := range r.Routers {
		if time.Since(o.ModTime) < RouterLease && (lowest == "" || id < lowest) {
			lowest = id
		}
	}
	return lowest
}

// Tidy deletes all but the newest plans, and what processes that are long gone left behind.
func (r *Roster) Tidy(ctx context.Context) (err error) {
	const keptPlans, longGone = 3, time.Hour
	for _, o := range r.plans[:max(0, len(r.plans)-keptPlans)] {
		err = errors.Join(err, r.bucket.Delete(ctx, o.Key))
	}
	for _, objects := range [...]map[string]store.Object{r.Servers, r.Routers} {
		for _, o := range objects {
			if time.Since(o.ModTime) > longGone {
				err = errors.Join(err, r.bucket.Delete(ctx, o.Key))
			}
		}
	}
	return err
}

// IsEmpty is true of a new bucket, and of a folder that has gone. A write would make that folder again.
func (r *Roster) IsEmpty() bool { return len(r.Servers)+len(r.Routers)+len(r.plans) == 0 }

// Beat says that a router is alive and will plan, unless it said so a moment ago.
func (r *Roster) Beat(ctx context.Context, router string) error {
	age := time.Since(r.Routers[router].ModTime)
	if age >= 0 && age < RouterBeat {
		return nil
	}
	o := store.Object{Key: routersPrefix + store.Segment(router), ModTime: time.Now()}
	if err := r.bucket.Write(ctx, o.Key, strings.NewReader("")); err != nil {
		return err
	}
	if r.Routers[router] = o; age >= RouterLease {
		r.bucket.Announce(ctx, News)
	}
	return nil
}

// Resign lets the next router plan without waiting for the lease to end.
func Resign(ctx context.Context, bucket *store.Store, router string) error {
	defer bucket.Announce(ctx, News)
	return bucket.Delete(ctx, routersPrefix+store.Segment(router))
}

var errMalformed = errors.New("malformed")

func read[T any](ctx context.Context, bucket *store.Store, key string) (*T, error) {
	object, err := bucket.Read(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	value := new(T)
	if err := json.Unmarshal(object, value); err != nil {
		return nil, fmt.Errorf("%s is %w: %w", key, errMalformed, err)
	}
	return value, nil
}

func write[T any](ctx context.Context, bucket *store.Store, key string, value *T) error {
	object, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Write(ctx, key, bytes.NewReader(object))
}
