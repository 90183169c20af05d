package table

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/packsearch/packsearch/internal/invalid"
)

var (
	// One dot before three digits, as in 1.000, is left out: it is a thousand in some countries and one in others.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+(\.00?)?|(\.\d{3}){2,}|(\.\d{3})+,00?|([ '’\x{a0}\x{202f}]\d{3})+([.,]00?)?)$`)
	zeros   = regexp.MustCompile(`[.,](0|00)$`)
	decimal = regexp.MustCompile(`^\+?\d{1,30}([.,]\d{1,30})?([eE]\+?\d{1,2})?$`)
	unclear = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
)

// Count reads a whole number that is not negative, as spreadsheets write them: 1200, 1,200, 1 200, 1200.00 or 1.2e3.
func Count(column, cell string) (int64, error) {
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil && n >= 0 {
		return n, nil
	}
	plain := cell
	if grouped.MatchString(cell) {
		plain = strings.Join(strings.FieldsFunc(zeros.ReplaceAllString(cell, ""), func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	if unclear.MatchString(plain) {
		return 0, invalid.Errorf("%s is %q, which could be a fraction or thousands: write it without the dot", column, cell)
	}
	if decimal.MatchString(plain) {
		if n, ok := new(big.Rat).SetString(strings.Replace(plain, ",", ".", 1)); ok && n.IsInt() && n.Num().IsInt64() {
			return n.Num().Int64(), nil
		}
	}
	return 0, invalid.Errorf("%s is %.40q, and must be a whole number from 0 to 2^63-1", column, cell)
}
