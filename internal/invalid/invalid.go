// Package invalid makes the errors of input that is refused.
package invalid

import (
	"fmt"

	"github.com/packsearch/packsearch"
)

// Errorf returns a [packsearch.ErrInvalid] with its cause.
func Errorf(format string, values ...any) error {
	return fmt.Errorf("%w: %w", packsearch.ErrInvalid, fmt.Errorf(format, values...))
}
