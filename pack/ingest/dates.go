package ingest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"
)

var (
	// yearLast matches 9/3/2024, 09.03.24 and 09-03-2024, with or without a time.
	yearLast = regexp.MustCompile(`^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)($|[ ,T].*)`)
	// compactDigits matches a year, 20240309, 20240309120000, and Unix seconds and milliseconds.
	compactDigits = regexp.MustCompile(`^(\d{4}|\d{8}|\d{10}|\d{13,14})$`)
)

// dateLayouts are those that dateparse lacks, and the commonest.
var dateLayouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "20060102T150405Z0700", "2-Jan-2006", "2-Jan-06",
	"January 2006", "Jan 2006", "Monday, January 2, 2006", "Monday, 2 January 2006", "2006-01-02 15:04:05 Z07:00",
}

// parseDate reads a date in any common spelling, as UTC unless it has a zone. An empty value is no date.
func parseDate(value, order string) (date time.Time, err error) {
	if value = tidy(value); value == "" {
		return date, nil
	}
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, value); err == nil {
			return date, nil
		}
	}
	spelling := value
	if parts := yearLast.FindStringSubmatch(value); parts != nil {
		month, _ := strconv.Atoi(parts[1])
		day, _ := strconv.Atoi(parts[2])
		if order == "" && month <= 12 && day <= 12 && month != day {
			return date, fmt.Errorf("the date %q is ambiguous: write it as YYYY-MM-DD, or give --date-order mdy or dmy", value)
		}
		if order == "dmy" || order == "" && month > 12 {
			month, day = day, month
		}
		spelling = fmt.Sprintf("%02d/%02d/%s %s", month, day, parts[3], strings.TrimLeft(parts[4], " ,T"))
	}
	if _, notNumber := strconv.ParseFloat(value, 64); notNumber != nil || compactDigits.MatchString(value) {
		if date, err = dateparse.ParseStrict(spelling); spelling != value {
			date, err = dateparse.ParseAny(strings.TrimSpace(spelling))
		}
	}
	if err != nil || date.Year() < 1000 || date.Year() > 9999 {
		return time.Time{}, fmt.Errorf("%.60q is not a date: write it as YYYY-MM-DD", value)
	}
	return date.UTC(), nil
}
