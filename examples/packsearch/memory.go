package main

import (
	"os"
	"runtime/debug"
	"strings"
)

// buildMemory is a soft limit, which leaves room under 512 MB for what the runtime does not count.
const buildMemory = 400 << 20

// tuneCollector suits the garbage collector to a command, unless the environment has settings for it.
func tuneCollector(command string) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	switch name, _, _ := strings.Cut(command, " "); name {
	case "serp", "router":
		debug.SetGCPercent(800) // They keep so little that the collector would run every few dozen requests.
	case "facet":
		debug.SetGCPercent(50) // Rows fill the heap, and cost the collector nothing to scan.
	case "pack", "packer":
		debug.SetGCPercent(50) // So do postings.
		fallthrough
	case "add":
		debug.SetMemoryLimit(buildMemory)
	}
}
