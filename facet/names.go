package facet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/sqlfile"
	"github.com/packsearch/packsearch/internal/text"
)

// A grade says how well a text matches an entity. Less is better.
type grade uint8

const (
	byID grade = iota
	whole
	atStart
	atWord
	inside
	noMatch
)

const (
	gramBytes = 3
	// An entry of a gram's list is an entity, then the gram's grade in its name, less one.
	gradeBits = 2
)

// words folds a text. Matching runs the words together, so spaces and punctuation play no part.
func words(s string) []string {
	return strings.FieldsFunc(text.Key(s), func(r rune) bool { return r == ' ' || r == '+' || r == '#' })
}

func fold(s string) string { return strings.Join(words(s), "") }

func gramKey(gram string) uint64 {
	key := uint64(0)
	for i := range len(gram) {
		key = key<<8 | uint64(gram[i])
	}
	return key
}

// gradeAt grades a match of n bytes at an offset in a name.
func (k *kind) gradeAt(name span, offset, n int) grade {
	switch {
	case n == name.len():
		return whole
	case offset == 0:
		return atStart
	case k.isWord.has(name.start + uint32(offset)):
		return atWord
	}
	return inside
}

// grade returns the best match of a folded text in an entity's name.
func (k *kind) grade(e uint32, typed string) grade {
	name, best := spanAt(k.names.ends, int(e)), noMatch
	for offset := 0; best > atWord; offset++ {
		i := strings.Index(k.names.all[int(name.start)+offset:name.end], typed)
		if i < 0 {
			break
		}
		offset += i
		best = k.gradeAt(name, offset, len(typed))
	}
	return best
}

// index fills in the lists that describe and find entities, and returns the grams stream.
func (k *kind) index(entities []Entity) []uint32 {
	k.records = joinTexts(len(entities), func(b []byte, e int) []byte { return appendRecord(b, entities[e]) })
	var starts []uint32
	k.names = joinTexts(len(entities), func(b []byte, e int) []byte {
		for _, word := range words(entities[e].Label) {
			starts, b = append(starts, uint32(len(b))), append(b, word...)
		}
		return b
	})
	k.isWord = newBitSet(len(k.names.all))
	for _, start := range starts {
		k.isWord.add(start)
	}
	sorted := func(compare func(a, b uint32) int) []uint32 {
		return slices.SortedFunc(slices.Values(count(len(entities))[1:]), compare)
	}
	compareIDs := func(a, b uint32) int { return strings.Compare(entities[a].ID, entities[b].ID) }
	k.byID, k.rank = sorted(compareIDs), make([]uint32, len(entities))
	for rank, e := range sorted(func(a, b uint32) int {
		return cmp.Or(strings.Compare(k.names.at(int(a)), k.names.at(int(b))), compareIDs(a, b))
	}) {
		k.rank[e] = uint32(rank)
	}
	k.largest = sorted(func(a, b uint32) int {
		return cmp.Or(cmp.Compare(k.total[b], k.total[a]), cmp.Compare(k.rank[a], k.rank[b]))
	})
	k.largest = k.largest[:min(len(k.largest), packsearch.MaxOffset+packsearch.MaxLimit)]
	k.indexCodes(entities)
	return k.indexGrams()
}

func (k *kind) indexCodes(entities []Entity) {
	type code struct {
		text   string
		entity uint32
	}
	var codes []code
	for e, entity := range entities {
		for _, written := range append([]string{entity.ID}, entity.Aliases...) {
			if folded := fold(written); folded != "" && folded != k.names.at(e) {
				codes = append(codes, code{folded, uint32(e)})
			}
		}
	}
	slices.SortFunc(codes, func(a, b code) int { return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.entity, b.entity)) })
	k.codes = joinTexts(len(codes), func(b []byte, i int) []byte {
		k.codeOf = append(k.codeOf, codes[i].entity)
		return append(b, codes[i].text...)
	})
}

func (k *kind) indexGrams() (entries []uint32) {
	lists := map[uint64]*[]uint32{}
	for e := range k.parent {
		name, place := k.names.at(e), spanAt(k.names.ends, e)
		for offset := range len(name) {
			for n := 1; n <= min(gramBytes, len(name)-offset); n++ {
				key := gramKey(name[offset : offset+n])
				list := lists[key]
				if list == nil {
					list = new([]uint32)
					lists[key] = list
				}
				entry := uint32(e)<<gradeBits | uint32(k.gradeAt(place, offset, n)-whole)
				if last := len(*list) - 1; last >= 0 && (*list)[last]>>gradeBits == uint32(e) {
					(*list)[last] = min((*list)[last], entry)
				} else {
					*list = append(*list, entry)
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		entries = append(entries, *lists[key]...)
		k.gramIndex.add(key, len(entries))
	}
	return entries
}

func appendRecord(b []byte, e Entity) []byte {
	b = sqlfile.AppendText(sqlfile.AppendText(b, e.ID), e.Label)
	for _, name := range slices.Sorted(maps.Keys(e.Attributes)) {
		b = sqlfile.AppendText(sqlfile.AppendText(b, name), e.Attributes[name])
	}
	return b
}

// record returns an entity's id and label, and what follows them.
func (k *kind) record(e uint32) (id, label string, attributes sqlfile.Decoder[string]) {
	attributes.Rest = k.records.at(int(e))
	id, label = attributes.Text(), attributes.Text()
	return id, label, attributes
}

// find takes either encoding of an id's accents, as a [Builder] does.
func (k *kind) find(id string) (uint32, bool) {
	e, ok := k.findExactly(id)
	for _, form := range [...]norm.Form{norm.NFC, norm.NFD} {
		if !ok && !form.IsNormalString(id) {
			e, ok = k.findExactly(form.String(id))
		}
	}
	return e, ok
}

func (k *kind) findExactly(id string) (uint32, bool) {
	i, ok := slices.BinarySearchFunc(k.byID, id, func(e uint32, id string) int {
		other, _, _ := k.record(e)
		return strings.Compare(other, id)
	})
	if !ok {
		return 0, false
	}
	return k.byID[i], true
}

func (k *kind) value(e uint32, count uint64) packsearch.FacetValue {
	id, label, attributes := k.record(e)
	value := packsearch.FacetValue{ID: id, Label: label, Count: int64(count)}
	if attributes.Rest != "" {
		value.Attributes = map[string]string{}
	}
	for attributes.Rest != "" {
		name := attributes.Text()
		value.Attributes[name] = attributes.Text()
	}
	value.Parent, _, _ = k.record(k.parent[e])
	for e = k.parent[e]; e != 0; e = k.parent[e] {
		_, label, _ := k.record(e)
		value.Within = append(value.Within, label)
	}
	return value
}
