//go:build linux || darwin || freebsd

package serve

import (
	"os"

	"golang.org/x/sys/unix"
)

// lock fails if another open file has the lock.
func lock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

func freeBytes(path string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(path, &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), err //nolint:unconvert // The types differ by system.
}
