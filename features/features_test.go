package features

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/cucumber/godog"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/memblob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/route/api"
)

// A world is the state of one scenario. Steps fail it through T, as testify does.
type world struct {
	T        godog.TestingT
	ctx      context.Context
	dir      func() string
	cleanups []func()

	bucket *blob.Bucket
	// backend answers queries. Unless a step sets it, it is a server with all that the bucket holds.
	backend api.Backend
	query   packsearch.Query
	answer  packsearch.Results
	err     error
}

// steps holds a function from each file of steps, which registers them for one scenario.
var steps []func(*godog.ScenarioContext, *world)

func TestFeatures(t *testing.T) {
	runFeatures(t, "~@broker", func(*world) *blob.Bucket { return memblob.OpenBucket(nil) })
}

// runFeatures runs the scenarios that have the tags, each on a new bucket.
func runFeatures(t *testing.T, tags string, newBucket func(*world) *blob.Bucket) {
	require.Zero(t, newSuite(t, strings.TrimSuffix("~@clock && "+tags, " && "), newBucket).Run())
}

func newSuite(t *testing.T, tags string, newBucket func(*world) *blob.Bucket) godog.TestSuite {
	return godog.TestSuite{
		Options: &godog.Options{Format: "progress", Paths: []string{"."}, Tags: tags, Strict: true, TestingT: t, NoColors: true},
		ScenarioInitializer: func(scenario *godog.ScenarioContext) {
			w := &world{ctx: t.Context(), dir: t.TempDir}
			scenario.Before(func(ctx context.Context, _ *godog.Scenario) (context.Context, error) {
				w.T = godog.T(ctx)
				w.bucket = newBucket(w)
				return ctx, nil
			})
			scenario.After(func(ctx context.Context, _ *godog.Scenario, _ error) (context.Context, error) {
				for _, cleanup := range slices.Backward(w.cleanups) {
					cleanup()
				}
				return ctx, w.bucket.Close()
			})
			for _, register := range steps {
				register(scenario, w)
			}
		},
	}
}

func (w *world) cleanup(f func()) { w.cleanups = append(w.cleanups, f) }
