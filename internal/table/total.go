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
	// used holds the columns that are read.
	used []int
}

// isTotal reports whether a row adds up the earlier ones, and otherwise adds it to them.
func (t *totals) isTotal(cells []string) bool {
	if t.rows > 1 && t.addsUp(cells) {
		return true
	}
	for i, cell := range cells {
		t.sums[i] += amount(cell)
	}
	t.rows++
	return false
}

// addsUp lets a row hold a number that is no sum, such as an average, only after its label and in a column
// that is not read. Otherwise the company would be lost whenever its id is 3 and follows 1 and 2.
func (t *totals) addsUp(cells []string) bool {
	isSum := func(i int) bool { return t.sums[i] > 0 && math.Abs(amount(cells[i])-t.sums[i]) < 0.005 }
	first := 0
	for first < len(cells) && !isSum(first) {
		first++
	}
	if first == len(cells) {
		return false
	}
	label := slices.IndexFunc(cells, saysTotal)
	for i, cell := range cells {
		if amount(cell) > 0 && !isSum(i) && (first < label || slices.Contains(t.used, i)) {
			return false
		}
	}
	return label >= 0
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
