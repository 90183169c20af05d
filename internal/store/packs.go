package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
	"time"

	"github.com/packsearch/packsearch"
)

const packs = "packs/"

// Nobody is the alias of a group or a domain that no longer exists.
const Nobody = "~"

// The kinds of pack.
const (
	Host   = "host"
	Domain = "domain"
	Group  = "group"
	Facet  = "facet"
)

// An ID names a series of packs.
type ID struct{ Kind, Name string }

func (id ID) String() string { return id.Kind + "/" + Segment(id.Name) }

// A Pack is one generation of a site or a facet set. Its parts' keys say all of this:
//
//	packs/KIND/NAME/GENERATION-FINGERPRINT-BUILD/PART-PARTS-PAGES-SIZE-SHA256.sqlite
//	packs/KIND/NAME/GENERATION-FINGERPRINT-BUILD/parts-PARTS
//	packs/KIND/NAME/GENERATION-FINGERPRINT-BUILD/is-HOST
//
// PARTS is zero in all but the last object, whose arrival publishes the pack.
type Pack struct {
	ID
	Generation int64
	// Fingerprint is a hash of the inputs.
	Fingerprint string
	// Alias is set, in place of Parts, when the site is just this one host.
	Alias     string
	Parts     []Part
	Published time.Time

	cut   bool   // a part is not as long as its key says
	build string // tells racing builders apart
}

// A Part is one file of a pack.
type Part struct {
	Key    string
	Pages  int
	Size   int64
	SHA256 string
}

// NewPack starts the generation after head, which may be nil. Call it before listing the inputs.
func NewPack(id ID, head *Pack) *Pack { return NewPackAt(id, head, time.Now()) }

// NewPackAt is NewPack for inputs whose listing began at a time.
func NewPackAt(id ID, head *Pack, listed time.Time) *Pack {
	p := &Pack{ID: id, Generation: listed.UnixMicro(), build: strings.ToLower(rand.Text()[:6])}
	if head != nil {
		p.Generation = max(p.Generation, head.Generation+1)
	}
	return p
}

// Prefix is common to the keys of the pack's parts, and no others. Later generations sort later.
func (p *Pack) Prefix() string {
	return fmt.Sprintf("%s%s/%019d-%s-%s/", packs, p.ID, p.Generation, p.Fingerprint, p.build)
}

// Info describes the pack.
func (p *Pack) Info() packsearch.PackInfo {
	info := packsearch.PackInfo{Kind: p.Kind, Name: p.Name, Generation: p.Generation, Parts: len(p.Parts)}
	for _, part := range p.Parts {
		info.Pages, info.Bytes = info.Pages+part.Pages, info.Bytes+part.Size
	}
	return info
}

// A Fingerprint hashes a pack's inputs.
type Fingerprint struct {
	hash hash.Hash
	line []byte
}

// NewFingerprint starts with the versions of what builds the pack.
func NewFingerprint(versions string) *Fingerprint {
	f := &Fingerprint{hash: sha256.New()}
	f.Add("versions", versions)
	return f
}

// Add includes an input.
func (f *Fingerprint) Add(name, stamp string) {
	f.line = append(append(append(append(f.line[:0], name...), 0), stamp...), 0)
	f.hash.Write(f.line)
}

func (f *Fingerprint) String() string { return hex.EncodeToString(f.hash.Sum(nil)[:8]) }
