package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2/search"
)

// A peer is another engine with the pages loaded. A query of up to four words
// needs them all, a longer one any; quotes make a phrase, and a final star a prefix.
// Each answers over HTTP with the top ten and an exact total.
type peer struct {
	Name   string
	Build  time.Duration
	Size   int64
	WarmUp time.Duration
	// Ask answers with snippets, and Bare, if the peer has it, without.
	Ask, Bare ask
	// URL, for a peer in this process, takes more parameters and then q.
	URL   string
	Close func() error
}

// eachWay measures a peer without snippets, if it has that way, and then with.
func (p *peer) eachWay(measure func(name string, send ask, warmUp time.Duration) error) error {
	warmUp := p.WarmUp
	if p.Bare != nil {
		if err := measure(p.Name+", no snippets", p.Bare, warmUp); err != nil {
			return err
		}
		warmUp /= 4
	}
	return measure(p.Name, p.Ask, warmUp)
}

func isQuestion(q string) bool { return strings.Count(q, " ") >= 4 }
func isPhrase(q string) bool   { return strings.HasPrefix(q, `"`) }

type peerHit struct{ URL, Title, Snippet string }

type peerAnswer struct {
	Total  int
	Hits   []peerHit
	Counts search.FacetResults `json:",omitempty"`
}

// serveOver puts a peer that runs in this process behind HTTP.
func (p *peer) serveOver(answerTo func(ctx context.Context, params url.Values) (peerAnswer, error), closeIndex func() error) *peer {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := answerTo(r.Context(), r.URL.Query())
		if err == nil {
			err = json.NewEncoder(w).Encode(answer)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
	p.WarmUp, p.URL, p.Ask = 5*time.Second, server.URL+"/?", getter(server.URL+"/?q=")
	p.Close = func() error {
		server.Close()
		return closeIndex()
	}
	return p
}
