package site

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"
)

// A dateOrder is what a file's dates show of it: 7/24/2025 is month first, and 24/7/2025 day first.
type dateOrder struct{ monthFirst, dayFirst bool }

var yearLast = regexp.MustCompile(`^(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?((?:\d{4}|\d\d)(?:$|[ ,T].*))`)

// cutNumbers returns the two numbers that a date such as 7/4/2025 starts with, and the rest. For any other, the rest is "".
func cutNumbers(date string) (first, second int, rest string) {
	if parts := yearLast.FindStringSubmatch(date); parts != nil {
		first, _ = strconv.Atoi(parts[1])
		second, _ = strconv.Atoi(parts[2])
		rest = parts[3]
	}
	return first, second, rest
}

func dateOrderOf(rows [][]string) (order dateOrder) {
	for _, row := range rows {
		for _, date := range row[3:5] {
			first, second, _ := cutNumbers(date)
			order.monthFirst, order.dayFirst = order.monthFirst || second > 12, order.dayFirst || first > 12
		}
	}
	return order
}

// read returns a date as the settings have it, or else what it must be. An empty cell is no date.
func (order dateOrder) read(cell string) (date, want string) {
	if cell == "" {
		return "", ""
	}
	cell, _, _ = strings.Cut(cell, ", 00:00") // As exports have it: April 2nd 2019, 00:00:00.000
	if month, day, rest := cutNumbers(cell); rest != "" {
		switch {
		case month > 12, day <= 12 && order.dayFirst && !order.monthFirst:
			month, day = day, month
		case day <= 12 && day != month && order.dayFirst == order.monthFirst:
			return "", "written as YYYY-MM-DD, since it is ambiguous: the day or the month could be first"
		}
		cell = fmt.Sprintf("%02d/%02d/%s", month, day, rest)
	}
	t, err := dateparse.ParseAny(cell)
	if err != nil || t.Year() < 1970 || !strings.ContainsAny(cell, "-/ ") {
		return "", "a date such as 2025-07-04 or 4-Jul-25"
	}
	return t.Format(time.DateOnly), ""
}
