//go:build unix

package overpack_test

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/pack"
)

func TestMoreHostsThanDescriptors(t *testing.T) {
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 100, Max: usual.Max}))
	defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) }()

	r, bucket := rand.New(rand.NewPCG(1, 0)), memory(t)
	var pages []packsearch.Page
	for i := range 120 {
		pages = append(pages, randomPage(r, fmt.Sprintf("https://host%d.va.gov/", i)))
	}
	require.NoError(t, pack.New(bucket, nil).Put(t.Context(), pages...))
	require.NoError(t, packAll(t.Context(), bucket, pack.Options{}))
	requireSame(t, bucket, "va.gov", pages)
}
