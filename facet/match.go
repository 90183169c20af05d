package facet

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/packsearch/packsearch/internal/text"
)

const (
	maxLooseWords = 8
	// A text of this many letters may have one typo, and a text of twice as many may have two.
	lettersPerTypo = 4
	maxTypos       = 2
)

// A matcher finds the best entities for a text. Each is used by one query at a time, and then reused.
type matcher struct {
	*kind
	sums    []uint64
	open    bitSet // the entities that have data and have not matched yet
	entries [batchRows]uint32

	total, keep int
	best        []match
	worst       match // of those kept, once there are enough
}

type match struct {
	count        uint64
	rank, entity uint32
	grade        grade
}

func compareMatches(a, b match) int {
	switch {
	case a.grade != b.grade:
		return cmp.Compare(a.grade, b.grade)
	case a.count != b.count:
		return cmp.Compare(b.count, a.count)
	}
	return cmp.Compare(a.rank, b.rank)
}

// search matches the open entities, and leaves the best of them in order.
func (m *matcher) search(typed string, keep int) {
	m.total, m.keep, m.best, m.worst = 0, keep, m.best[:0], match{grade: noMatch}
	defer m.trim()
	if strings.TrimSpace(typed) == "" {
		for e := range m.open.all() {
			m.offer(e, whole)
		}
		return
	}
	if e, ok := m.find(typed); ok {
		m.offer(e, byID)
	}
	parts := words(typed)
	if typed = strings.Join(parts, ""); typed == "" {
		return
	}
	first := sort.Search(len(m.codeOf), func(i int) bool { return m.codes.at(i) >= typed })
	for i := first; i < len(m.codeOf) && m.codes.at(i) == typed; i++ {
		m.offer(m.codeOf[i], whole)
	}
	if m.named(typed, nil); m.total > 0 {
		return
	}
	m.partlyCoded(typed, first)
	m.looselyNamed(parts)
	for typos := 1; m.total == 0 && typos <= min(utf8.RuneCountInString(typed)/lettersPerTypo, maxTypos); typos++ {
		m.misspelt(typed, typos)
	}
}

// offer counts an entity if it is open, and keeps it if it may be among the best.
func (m *matcher) offer(e uint32, g grade) {
	if !m.open.has(e) {
		return
	}
	m.open.remove(e)
	m.total++
	if g > m.worst.grade || g == m.worst.grade && m.sums[e] < m.worst.count {
		return
	}
	if found := (match{m.sums[e], m.rank[e], e, g}); compareMatches(found, m.worst) < 0 {
		if m.best = append(m.best, found); len(m.best) >= 2*m.keep {
			m.trim()
		}
	}
}

func (m *matcher) trim() {
	if slices.SortFunc(m.best, compareMatches); len(m.best) >= m.keep {
		m.best, m.worst = m.best[:m.keep], m.best[m.keep-1]
	}
}

// named offers the entities whose names contain a text, and that pass a test if there is one.
func (m *matcher) named(typed string, passes func(uint32, grade) bool) {
	rarest := span{0, ^uint32(0)}
	for i := range max(len(typed)-gramBytes+1, 1) {
		if list, _ := m.gramIndex.find(gramKey(typed[i:min(i+gramBytes, len(typed))])); list.end-list.start < rarest.end-rarest.start {
			rarest = list
		}
	}
	consider := func(e uint32, g grade) {
		if g != noMatch && (passes == nil || passes(e, g)) {
			m.offer(e, g)
		}
	}
	const entriesPerName = 16 // Reading a name costs about as much as skipping this many entries.
	if rarest.len() > len(m.open) && m.open.count()*entriesPerName < rarest.len() {
		for e := range m.open.all() {
			consider(e, m.grade(e, typed))
		}
		return
	}
	for rarest.start < rarest.end {
		entries := m.grams.read(m.entries[:], rarest)
		rarest.start += uint32(len(entries))
		for _, entry := range entries {
			switch e := entry >> gradeBits; {
			case !m.open.has(e):
			case len(typed) <= gramBytes:
				consider(e, whole+grade(entry%(1<<gradeBits)))
			default:
				consider(e, m.grade(e, typed))
			}
		}
	}
}

// partlyCoded offers the entities whose codes start with a text or, if it is a number, contain it.
func (m *matcher) partlyCoded(typed string, first int) {
	for i := first; i < len(m.codeOf) && strings.HasPrefix(m.codes.at(i), typed); i++ {
		m.offer(m.codeOf[i], atStart)
	}
	if digits(typed) != typed {
		return
	}
	for i, e := range m.codeOf {
		if !m.open.has(e) {
			continue
		}
		if code := m.codes.at(i); strings.Contains(code, typed) {
			if digits(code) == typed {
				m.offer(e, whole)
			} else {
				m.offer(e, inside)
			}
		}
	}
}

// looselyNamed finds "Level 3 Parent" by "parent level", and one Portland by "portland oregon".
func (m *matcher) looselyNamed(parts []string) {
	if len(parts) < 2 || len(parts) > maxLooseWords {
		return
	}
	m.named(parts[0], func(e uint32, g grade) bool {
		return g <= atWord && !slices.ContainsFunc(parts[1:], func(word string) bool {
			within := e
			for within != 0 && m.grade(within, word) > atWord {
				within = m.parent[within]
			}
			return within == 0
		})
	})
}

// misspelt offers the entities whose names, from some word on, start nearly as typed.
func (m *matcher) misspelt(typed string, typos int) {
	wanted := letterSet(typed)
	for e := range m.open.all() {
		if bits.OnesCount64(wanted&^m.letters[e]) > typos {
			continue
		}
		name := spanAt(m.names.ends, int(e))
		for start := name.start; start < name.end; start++ {
			if !m.isWord.has(start) {
				continue
			}
			if n := nearPrefix(m.names.all[start:name.end], typed, wanted, typos); n > 0 {
				m.offer(e, m.gradeAt(name, int(start-name.start), n))
				break
			}
		}
	}
}

// nearPrefix returns the length of the longest start of a name that is within
// some typos of a text, or zero. A wrong digit is another number, not a typo.
func nearPrefix(name, typed string, wanted uint64, typos int) (longest int) {
	surplus, found := -utf8.RuneCountInString(typed), uint64(0)
	for i, r := range name {
		if surplus++; surplus > typos {
			break
		}
		if found |= letterBit(r); surplus < -typos || bits.OnesCount64(wanted&^found) > typos {
			continue
		}
		if prefix := name[:i+utf8.RuneLen(r)]; text.Distance(prefix, typed, typos) <= typos && digits(prefix) == digits(typed) {
			longest = len(prefix)
		}
	}
	return longest
}

func digits(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, s)
}

// letterSet has a bit for each letter of a name. A typo adds at most one.
func letterSet(name string) (set uint64) {
	for _, r := range name {
		set |= letterBit(r)
	}
	return set
}

func letterBit(r rune) uint64 { return 1 << (uint32(r) % 61) }
