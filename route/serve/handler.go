package serve

import (
	"context"
	"crypto/subtle"
	"encoding/gob"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
	"github.com/packsearch/packsearch/internal/invalid"
	"github.com/packsearch/packsearch/internal/query"
	"github.com/packsearch/packsearch/internal/store"
	"github.com/packsearch/packsearch/route/api"
)

// Handler serves the API and, to routers, the server's report and the parts of split sites.
// Those endpoints pass over a site's settings, so they need a token that is only in the bucket.
func (s *Server) Handler() http.Handler {
	public := api.NewHandler(s, &api.Options{Ready: s.Ready, Logger: s.options.Logger})
	token := []byte(s.report.Load().Token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch given := r.Header.Get(cluster.TokenHeader); {
		case given == "":
			public.ServeHTTP(w, r)
		case subtle.ConstantTimeCompare([]byte(given), token) == 0:
			http.Error(w, "the token is not this server's", http.StatusForbidden)
		case r.URL.Path == cluster.ReportPath:
			s.serveReport(w, r)
		case r.URL.Path == cluster.AskPath:
			if err := s.serveAsk(w, r); err != nil {
				api.WriteError(w, err)
			}
		default:
			kind, name, _ := strings.Cut(r.Header.Get(cluster.PackHeader), "/")
			public.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), chosenPack{}, store.ID{Kind: kind, Name: store.Name(name)})))
		}
	})
}

func (s *Server) serveReport(w http.ResponseWriter, r *http.Request) {
	values := r.URL.Query()
	if values.Has("changed") {
		s.wake()
	}
	if age, err := time.ParseDuration(values.Get("age")); err == nil {
		if looked := time.Now().Add(-age); looked.After(*s.vouched.Load()) {
			s.vouched.Store(&looked)
		}
	}
	report := s.report.Load()
	if values.Get("version") == strconv.FormatInt(report.Version, 10) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	_ = json.NewEncoder(w).Encode(report) // The router has gone.
}

func (s *Server) serveAsk(w http.ResponseWriter, r *http.Request) error {
	var request query.Request
	if err := gob.NewDecoder(http.MaxBytesReader(w, r.Body, cluster.MaxRequestBytes)).Decode(&request); err != nil {
		return invalid.Errorf("%w", err)
	}
	values := r.URL.Query()
	part, _ := strconv.Atoi(values.Get("part"))
	reply, err := s.ask(r.Context(), values.Get("pack"), part, &request)
	if err != nil {
		return err
	}
	return gob.NewEncoder(w).Encode(reply)
}

func (s *Server) ask(ctx context.Context, pack string, part int, request *query.Request) (*query.Reply, error) {
	t := s.borrow()
	defer t.users.Done()
	files := t.parts[pack]
	if part < 0 || part >= len(files) || files[part] == nil || files[part].part == nil {
		return nil, fmt.Errorf("%w: this server does not hold the part", packsearch.ErrUnavailable)
	}
	reply, err := files[part].part.Ask(ctx, request)
	if err != nil && ctx.Err() == nil {
		s.options.Logger.Error("a part failed to answer", "pack", pack, "part", part, "error", err)
	}
	return reply, err
}
