package placement_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/placement"
	"github.com/packsearch/packsearch/internal/placement/simulation"
)

func TestThreeThousandSitesOnFiftyServers(t *testing.T) {
	outcome, err := simulation.Run(simulation.Setting{Seed: 1, Sites: 3000, Servers: 50, Replicas: 2, Events: 8, Fill: 0.6})
	require.NoError(t, err)
	assert.Zero(t, outcome.Unserved)
	assert.Zero(t, outcome.Short)
	assert.Zero(t, outcome.Moves["traffic"]+outcome.Moves["death"])
	assert.Positive(t, outcome.Moves["join"])
}

func TestCrowdedClustersKeepThePromises(t *testing.T) {
	for seed := range uint64(21) {
		_, err := simulation.Run(simulation.Setting{
			Seed: seed, Sites: 60, Servers: 3 + int(seed%4), Replicas: 1 + int(seed%3), Events: 20, Fill: 0.5 + float64(seed%7)/10,
		})
		require.NoError(t, err)
	}
}

func file(name string, bytes int64) cluster.File {
	return cluster.File{Slot: cluster.Slot{Kind: "host", Name: name}, Pack: name, Parts: 1, Bytes: bytes}
}

func server(id string, space int64, holds ...cluster.File) placement.Server {
	report := &cluster.Report{ID: id, Space: space, Holds: holds}
	for _, f := range holds {
		report.Used += f.Bytes
	}
	return placement.Server{Report: report}
}

// planOf reads "A:ab B:b", in which each lower-case letter is a pack. written is its inverse.
func planOf(text string) *cluster.Plan {
	if text == "" {
		return nil
	}
	plan := &cluster.Plan{Servers: map[string][]cluster.Slot{}}
	for entry := range strings.FieldsSeq(text) {
		id, names, _ := strings.Cut(entry, ":")
		plan.Servers[id] = nil
		for _, name := range names {
			plan.Servers[id] = append(plan.Servers[id], file(string(name), 0).Slot)
		}
	}
	return plan
}

func written(plan *cluster.Plan) string {
	var entries []string
	for id, slots := range plan.Servers {
		entry := id + ":"
		for _, slot := range slots {
			entry += slot.Name
		}
		entries = append(entries, entry)
	}
	slices.Sort(entries)
	return strings.Join(entries, " ")
}

func TestNext(t *testing.T) {
	a, b, c := file("a", 30), file("b", 20), file("c", 10)
	busy, away, draining, broken := server("A", 101), server("A", 100, a), server("A", 100, a), server("A", 100)
	busy.Traffic, away.Unreachable, draining.Draining = 50, true, true
	broken.Failures = []cluster.Failure{{File: a, Local: true}}
	type files = []cluster.File
	type servers = []placement.Server
	for _, test := range []struct {
		name       string
		files      files
		servers    servers
		replicas   int
		last, want string
		shortfall  string
	}{
		{"largest first, onto most room", files{c, b, a}, servers{server("A", 100), server("B", 100)}, 1, "", "A:a B:bc", ""},
		{"equal room goes by traffic", files{a}, servers{busy, server("B", 100)}, 1, "", "A: B:a", ""},
		{"a holder is preferred", files{a}, servers{server("A", 900), server("B", 100, a)}, 1, "", "A: B:a", ""},
		{"one server makes one copy", files{a}, servers{server("A", 100)}, 2, "", "A:a", ""},
		{"an uneven plan stays", files{a, b}, servers{server("A", 100, a, b), server("B", 100)}, 1, "A:ab B:", "A:ab B:", ""},
		{"a new server takes load", files{a, b}, servers{server("A", 100, a, b), server("B", 100)}, 1, "A:ab", "A:a B:b", ""},
		{"an unreachable server gets no more", files{a, b}, servers{away, server("B", 50)}, 1, "A:a B:", "A:a B:b", ""},
		{"a draining server gives all up", files{a}, servers{draining, server("B", 100)}, 1, "A:a B:", "B:a", ""},
		{"a failing disk is no copy", files{a}, servers{broken, server("B", 100)}, 1, "A:a B:", "A:a B:a", ""},
		{"fewer replicas keep a holder", files{a}, servers{server("A", 900), server("B", 100, a)}, 1, "A:a B:a", "A: B:a", ""},
		{"growth moves the smallest", files{a, b, c}, servers{server("A", 85, a, b, c), server("B", 100)}, 1, "A:abc B:", "A:ab B:c", ""},
		{"a second copy yields to a first", files{a, b}, servers{server("A", 60, b), server("B", 50, b)}, 2, "A:b B:b", "A:a B:b", "1 of 2 copies"},
		{"a first copy may take the room to swap", files{a}, servers{server("A", 40)}, 1, "", "A:a", "no room to swap"},
		{"and is then swapped by moving", files{a}, servers{server("A", 40, file("a", 29)), server("B", 40)}, 1, "A:a B:", "A: B:a", "no room to swap"},
		{"too large", files{a}, servers{server("A", 20)}, 1, "", "A:", "no server has room"},
	} {
		t.Run(test.name, func(t *testing.T) {
			plan := placement.Next(test.files, test.servers, planOf(test.last), test.replicas)
			assert.Equal(t, test.want, written(plan))
			if test.shortfall == "" {
				assert.Empty(t, plan.Shortfalls)
			} else if assert.NotEmpty(t, plan.Shortfalls) {
				assert.Contains(t, plan.Shortfalls[0].Cause, test.shortfall)
			}
			assert.Same(t, plan, placement.Next(test.files, test.servers, plan, test.replicas))
		})
	}
}
