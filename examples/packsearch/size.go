package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// A spaceSize is a flag such as 5GiB or 500MB.
type spaceSize int64

func (s *spaceSize) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return fmt.Errorf("%q is not a size such as 5GiB or 500MB", text)
	}
	*s = spaceSize(bytes)
	return nil
}
