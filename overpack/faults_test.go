package overpack_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/settings"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/internal/store/faulty"
	"github.com/packsearch/packsearch/overpack"
	"github.com/packsearch/packsearch/pack"
	"github.com/packsearch/packsearch/pack/hint"
)

func page(place, title string) packsearch.Page {
	return packsearch.Page{URL: "https://" + place, Title: title}
}

// Each test starts from before, packed, and most end with after.
var (
	before = []packsearch.Page{page("va.gov/1", "tide"), page("alice.va.gov/1", "harbor"), page("alice.va.gov/2", "ferry"), page("bob.va.gov/1", "permit")}
	after  = []packsearch.Page{before[0], before[1], page("alice.va.gov/2", "permit"), page("new.va.gov/1", "harbor")}
)

func packed(t *testing.T) *blob.Bucket {
	bucket := memory(t)
	require.NoError(t, pack.New(bucket, nil).Put(t.Context(), before...))
	require.NoError(t, settings.Save(t.Context(), store.New(bucket), "friends", []byte("members: [alice.va.gov, bob.va.gov]")))
	require.NoError(t, packAll(t.Context(), bucket, pack.Options{}))
	return bucket
}

func change(ctx context.Context, packer *pack.Packer) error {
	return errors.Join(packer.Put(ctx, after...), packer.Delete(ctx, "https://bob.va.gov/1"))
}

func requireChanged(t *testing.T, bucket *blob.Bucket) {
	requireSame(t, bucket, "va.gov", after)
	requireSame(t, bucket, "friends", after[1:3])
}

func run(t *testing.T, loops ...interface{ Run(context.Context) error }) {
	for _, loop := range loops {
		go func() { assert.NoError(t, loop.Run(t.Context())) }()
	}
	time.Sleep(time.Minute) // The first sweep ends.
}

func TestHintsThatAreDroppedDoubledOrReordered(t *testing.T) {
	for name, broker := range map[string]struct {
		poll   time.Duration
		delays func(n int) []time.Duration
	}{
		"dropped":   {0, func(int) []time.Duration { return nil }},
		"doubled":   {time.Hour, func(int) []time.Duration { return []time.Duration{0, 0, 4 * time.Second} }},
		"reordered": {time.Hour, func(n int) []time.Duration { return []time.Duration{time.Minute / time.Duration(n)} }},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				bucket, writer, hosts, sites := packed(t), hint.Local(), hint.Local(), hint.Local()
				for from, to := range map[*hint.Bus]*hint.Bus{writer: hosts, hosts: sites} {
					var sent atomic.Int32
					from.Listen(func(h hint.Hint) {
						for _, delay := range broker.delays(int(sent.Add(1))) {
							time.AfterFunc(delay, func() { to.Send(h) })
						}
					})
				}
				run(t, pack.New(bucket, &pack.Options{Hints: hosts, Poll: broker.poll}), overpack.New(bucket, &overpack.Options{Hints: sites, Poll: broker.poll}))
				require.NoError(t, change(t.Context(), pack.New(bucket, &pack.Options{Hints: writer})))
				time.Sleep(3 * time.Minute)
				requireChanged(t, bucket)
			})
		})
	}
}

func TestDeathAfterAnyWrite(t *testing.T) {
	for writes, died := int32(0), true; died; writes++ {
		bucket := packed(t)
		var done atomic.Int32
		dying := faulty.Wrap(bucket, func(op faulty.Op, _ string) error {
			if (op == faulty.Write || op == faulty.Delete) && done.Add(1) > writes || done.Load() > writes {
				return faulty.ErrFault
			}
			return nil
		})
		unacknowledged := change(t.Context(), pack.New(dying, nil))
		_ = packAll(t.Context(), dying, pack.Options{Grace: -1})
		died = done.Load() > writes
		if unacknowledged != nil {
			require.NoError(t, change(t.Context(), pack.New(bucket, nil)))
		}
		assert.Equal(t, 4, resolve(t, bucket, "va.gov").Info().Pages, "before and after have as many")
		require.NoError(t, packAll(t.Context(), bucket, pack.Options{}))
		requireChanged(t, bucket)
		require.True(t, died || writes > 15, "only %d writes", writes)
	}
}

func TestRacingPackersWithSlowRequests(t *testing.T) {
	for seed := range *seeds {
		synctest.Test(t, func(t *testing.T) {
			bucket, r := packed(t), rand.New(rand.NewPCG(uint64(seed), 0))
			var mu sync.Mutex
			delay := func() time.Duration {
				mu.Lock()
				defer mu.Unlock()
				return time.Duration(r.Int64N(int64(4 * time.Second)))
			}
			ctx, stop := context.WithCancel(t.Context())
			var loops sync.WaitGroup
			for range 2 {
				slow := faulty.Wrap(bucket, func(op faulty.Op, _ string) error {
					if op != faulty.Entry {
						time.Sleep(delay())
					}
					return nil
				})
				loops.Go(func() { assert.NoError(t, pack.New(slow, nil).Run(ctx)) })
				loops.Go(func() { assert.NoError(t, overpack.New(slow, nil).Run(ctx)) })
			}
			writer := pack.New(bucket, nil)
			for i := range 5 {
				require.NoError(t, writer.Put(ctx, page("alice.va.gov/2", fmt.Sprint(i))))
				time.Sleep(3 * delay())
			}
			require.NoError(t, change(ctx, writer))
			time.Sleep(5 * time.Minute)
			stop()
			loops.Wait()
			requireChanged(t, bucket)
		})
	}
}

func TestAfterARestartOnePingKeepsEveryHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket, bus := packed(t), hint.Local()
		run(t, overpack.New(bucket, &overpack.Options{Hints: bus, Poll: time.Hour}))
		packer, added := pack.New(bucket, &pack.Options{Hints: bus}), page("bob.va.gov/2", "tide")
		require.NoError(t, packer.Put(t.Context(), added))
		_, err := packer.Pack(t.Context(), "bob.va.gov")
		require.NoError(t, err)
		time.Sleep(4 * time.Second)
		requireSame(t, bucket, "va.gov", append(slices.Clone(before), added))
	})
}

func TestAFaultNeverShrinksAnOverpack(t *testing.T) {
	for name, fault := range map[string]faulty.Fault{
		"listings fail":             faulty.Fail(faulty.List, "", faulty.ErrFault),
		"nothing is listed":         faulty.Fail(faulty.Entry, "", faulty.ErrFault),
		"no host is listed":         faulty.Fail(faulty.Entry, "packs/host/", faulty.ErrFault),
		"one host is not listed":    faulty.Fail(faulty.Entry, "packs/host/bob", faulty.ErrFault),
		"no settings are listed":    faulty.Fail(faulty.Entry, "sites/", faulty.ErrFault),
		"settings are not found":    faulty.Fail(faulty.Read, "sites/", fs.ErrNotExist),
		"one host is not found":     faulty.Fail(faulty.Read, "packs/host/bob", fs.ErrNotExist),
		"one host cannot be read":   faulty.Fail(faulty.Read, "packs/host/bob", faulty.ErrFault),
		"overpacks cannot be saved": faulty.Fail(faulty.Write, "", faulty.ErrFault),
	} {
		t.Run(name, func(t *testing.T) {
			bucket := packed(t)
			packer := pack.New(bucket, nil)
			require.NoError(t, packer.Put(t.Context(), after[2]))
			_, err := packer.PackAll(t.Context())
			require.NoError(t, err)
			_, err = overpack.New(fault.In(bucket), nil).OverPack(t.Context(), "friends")
			require.Error(t, err)
			requireSame(t, bucket, "friends", before[1:])
		})
	}
}

func TestADamagedHostIsPackedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bucket := packed(t)
		part := resolve(t, bucket, "bob.va.gov").Parts[0]
		require.NoError(t, bucket.WriteAll(t.Context(), part.Key, make([]byte, part.Size), nil))
		packer := pack.New(bucket, nil)
		require.NoError(t, packer.Put(t.Context(), after[2]))
		run(t, packer, overpack.New(bucket, nil))
		requireSame(t, bucket, "friends", []packsearch.Page{before[1], after[2], before[3]})
	})
}

func TestBrokenSettingsLeaveAGroupAsItWas(t *testing.T) {
	bucket := packed(t)
	require.NoError(t, settings.Save(t.Context(), store.New(bucket), "friends", []byte("members: [")))
	require.NoError(t, packAll(t.Context(), bucket, pack.Options{}))
	requireSame(t, bucket, "friends", before[1:])
}

func TestAnOverrideMovesHostsBetweenDomains(t *testing.T) {
	bucket := packed(t)
	_, err := overpack.New(bucket, &overpack.Options{Domains: []string{"*.va.gov"}}).OverPackAll(t.Context())
	require.NoError(t, err)
	requireSame(t, bucket, "va.gov", before[:1])
	require.NoError(t, packAll(t.Context(), bucket, pack.Options{}))
	requireSame(t, bucket, "va.gov", before)
	requireSame(t, bucket, "alice.va.gov", before[1:3])
}
