//go:build !(linux || darwin || freebsd || windows)

package serve

import (
	"errors"
	"os"
)

func lock(*os.File) error { return errors.ErrUnsupported }

func freeBytes(string) (int64, error) { return 0, errors.ErrUnsupported }
