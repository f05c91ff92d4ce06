//go:build !js

package lobby

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label that a client can add a value to.
type metrics struct {
	registry                   *prometheus.Registry
	handler                    http.Handler
	requests                   *prometheus.CounterVec
	matches, results           prometheus.Counter
	migrations, signals        prometheus.Counter
	watchers, tickets, waiting prometheus.Gauge

	bans, verdicts, replays *prometheus.CounterVec
	lifts, cases, votes     prometheus.Counter
	openCases, stored       prometheus.Gauge
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	named := func(name, help string) prometheus.Opts {
		return prometheus.Opts{Name: "sametick_lobby_" + name, Help: help}
	}
	return &metrics{
		registry:   registry,
		handler:    promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		requests:   add.NewCounterVec(prometheus.CounterOpts(named("requests_total", "Requests answered.")), []string{"route", "status"}),
		matches:    add.NewCounter(prometheus.CounterOpts(named("matches_total", "Matches that this replica made."))),
		results:    add.NewCounter(prometheus.CounterOpts(named("results_total", "Results that this replica counted."))),
		migrations: add.NewCounter(prometheus.CounterOpts(named("migrations_total", "Heirs' claims that this replica granted."))),
		signals:    add.NewCounter(prometheus.CounterOpts(named("signals_total", "Signals between players that this replica took."))),
		watchers:   add.NewGauge(prometheus.GaugeOpts(named("watchers", "Open WebSockets."))),
		tickets:    add.NewGauge(prometheus.GaugeOpts(named("tickets", "Tickets in all queues, on the replica that makes matches."))),
		waiting:    add.NewGauge(prometheus.GaugeOpts(named("waiting_matches", "Matches with no server, likewise."))),
		bans:       add.NewCounterVec(prometheus.CounterOpts(named("bans_total", "Bans that this replica made, by who asked.")), []string{"by"}),
		lifts:      add.NewCounter(prometheus.CounterOpts(named("lifted_bans_total", "Bans that operators lifted on this replica."))),
		cases:      add.NewCounter(prometheus.CounterOpts(named("cases_total", "Cases that this replica opened."))),
		votes:      add.NewCounter(prometheus.CounterOpts(named("votes_total", "Reviewers' votes that this replica took."))),
		verdicts:   add.NewCounterVec(prometheus.CounterOpts(named("verdicts_total", "Cases that this replica closed.")), []string{"verdict"}),
		replays:    add.NewCounterVec(prometheus.CounterOpts(named("replays_total", "Replays that this replica stored, refused or dropped.")), []string{"outcome"}),
		openCases:  add.NewGauge(prometheus.GaugeOpts(named("open_cases", "Cases with no verdict."))),
		stored:     add.NewGauge(prometheus.GaugeOpts(named("replay_bytes", "Bytes of replays in the database."))),
	}
}
