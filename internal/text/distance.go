package text

// Distance counts the edits that turn one word into another: a letter added,
// dropped or changed, or two neighbours swapped. Past limit it returns limit+1.
func Distance(a, b string, limit int) int {
	if isASCII(a) && isASCII(b) {
		return distance([]byte(a), []byte(b), limit)
	}
	return distance([]rune(a), []rune(b), limit)
}

// distance tries each edit at the first difference, which for a small limit is faster than a table.
func distance[T byte | rune](a, b []T, limit int) int {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a)-len(b) > limit {
		return limit + 1
	}
	for len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(b) == 0 {
		return len(a)
	}
	if limit == 0 {
		return 1
	}
	best := min(distance(a[1:], b[1:], limit-1), distance(a[1:], b, limit-1), distance(a, b[1:], limit-1))
	if len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		best = min(best, distance(a[2:], b[2:], limit-1))
	}
	return 1 + best
}

// CommonPrefix returns the number of bytes with which both a and b start.
func CommonPrefix[T string | []byte](a, b T) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
