// Package admin is what operators reach on a listener of its own: Prometheus metrics, profiles and status.
package admin

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/packsearch/packsearch"
	"github.com/packsearch/packsearch/internal/cluster"
)

// A Source says what a process knows of its cluster.
type Source func(context.Context) (packsearch.Status, error)

// New returns public with its requests measured, and the operators' handler. The source may be nil.
func New(public http.Handler, source Source) (measured, admin http.Handler) {
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "packsearch_request_duration_seconds", Help: "Requests, by status.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 2, 16),
	}, []string{"code"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(durations, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	if source != nil {
		registry.MustRegister(prometheus.CollectorFunc(source.collect))
		mux.HandleFunc("GET /status", source.serve)
	}
	timed := promhttp.InstrumentHandlerDuration(durations, public)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == cluster.ReportPath {
			public.ServeHTTP(w, r)
		} else {
			timed.ServeHTTP(w, r)
		}
	}), mux
}

func (s Source) serve(w http.ResponseWriter, r *http.Request) {
	status, err := s(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(status) // The client has gone.
}

func (s Source) collect(metrics chan<- prometheus.Metric) {
	status, err := s(context.Background())
	if err != nil {
		return
	}
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		description := prometheus.NewDesc("packsearch_"+name, help, nil, labels)
		if metric, err := prometheus.NewConstMetric(description, prometheus.GaugeValue, value); err == nil {
			metrics <- metric
		}
	}
	for _, server := range status.Servers {
		id, up := prometheus.Labels{"server": server.ID}, 0.0
		if server.State == "up" {
			up = 1
		}
		gauge("server_up", "Whether a server answers and is not draining.", up, id)
		gauge("server_space_bytes", "The space that a server may use.", float64(server.Space), id)
		gauge("server_used_bytes", "The space that a server's packs take.", float64(server.Used), id)
		gauge("server_files", "The packs and parts that a server holds.", float64(server.Files), id)
	}
	if status.Packs == nil {
		return
	}
	packs, lag := map[string]float64{"current": 0, "stale": 0, "unserved": 0}, time.Duration(0)
	troubled := 0.0
	for _, pack := range status.Packs {
		state := "current"
		if pack.Serving < pack.Generation {
			if state, lag = "stale", max(lag, time.Since(pack.Published)); pack.Serving == 0 {
				state = "unserved"
			}
		}
		if packs[state]++; len(pack.Problems) > 0 {
			troubled++
		}
	}
	for state, n := range packs {
		gauge("packs", "Packs, by whether their newest generation, an older one or none is served.", n, prometheus.Labels{"state": state})
	}
	gauge("packs_with_problems", "Packs for which the status names a problem.", troubled, nil)
	gauge("pack_lag_seconds", "The age of the oldest pack that is published and not yet served.", lag.Seconds(), nil)
}
