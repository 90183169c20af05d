package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// totals recognises the row in which a spreadsheet adds up its columns.
// It checks the sum, since Total is also the name of a company.
type totals struct {
	sums []float64 // by column
	rows int
}

// isTotal reports whether a row adds up the earlier ones, and otherwise adds it to them.
func (t *totals) isTotal(cells []string) bool {
	for i, cell := range cells {
		if t.rows > 1 && t.sums[i] > 0 && math.Abs(amount(cell)-t.sums[i]) < 0.005 && slices.ContainsFunc(cells, saysTotal) {
			return true
		}
	}
	for i, cell := range cells {
		t.sums[i] += amount(cell)
	}
	t.rows++
	return false
}

func saysTotal(cell string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, Key(cell))
}

var ungroup = strings.NewReplacer(",", "", " ", "", "'", "", "\u00a0", "", "\u202f", "")

// amount is zero for a cell that is not a number.
func amount(cell string) float64 {
	if cell == "" || cell[0] < '0' || cell[0] > '9' {
		return 0
	}
	n, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		n, _ = strconv.ParseFloat(ungroup.Replace(cell), 64)
	}
	return n
}
