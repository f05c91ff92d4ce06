//go:build !js

package server

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sametick/sametick"
)

// maxScrapes is how many requests for the metrics are served at once.
const maxScrapes = 4

// metrics has no label that a match or a player can add a value to. Those that are not
// fields here are summed when they are asked for.
type metrics struct {
	server *Server
	ticks  prometheus.Histogram
	panics prometheus.Counter

	charges, flagged *prometheus.CounterVec
}

func newMetrics(s *Server) *metrics {
	return &metrics{
		server: s,
		ticks: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "sametick_tick_duration_seconds", Help: "Time that one tick of one match took, sockets included.",
			Buckets: prometheus.ExponentialBuckets(125e-6, 2, 13),
		}),
		panics:  prometheus.NewCounter(prometheus.CounterOpts{Name: "sametick_panics_total", Help: "Panics in games and hooks."}),
		charges: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "sametick_charges_total", Help: "Violations that were for the lobby: bans, and those of cases."}, []string{"outcome"}),
		flagged: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "sametick_flagged_replays_total", Help: "Replays of flagged matches."}, []string{"outcome"}),
	}
}

func (m *metrics) handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.ticks, m.panics, m.charges, m.flagged, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(m, out) }

// Collect implements prometheus.Collector.
func (m *metrics) Collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("sametick_"+name, help, nil, labels), kind, value)
	}
	gauge := func(name, help string, value int) { emit(prometheus.GaugeValue, name, help, float64(value), nil) }
	counter := func(name, help string, value int64, labels prometheus.Labels) {
		emit(prometheus.CounterValue, name+"_total", help, float64(value), labels)
	}
	c, draining := m.server.census(), 0
	if isClosed(m.server.draining) {
		draining = 1
	}
	gauge("draining", "1 once the server takes no new players.", draining)
	gauge("matches", "Matches running.", c.matches)
	gauge("stalled_matches", "Matches that have not ticked for 5 s.", c.stalled)
	gauge("players", "Seats taken, those that await a resume included.", c.players)
	counter("joins", "Players who took a seat.", c.host.Joins, nil)
	counter("resumes", "Connections that carried on in an earlier one's seat.", c.host.Resumes, nil)
	counter("desyncs", "Times that a client reported a State unlike the host's.", c.host.Desyncs, nil)
	counter("violations", "Signs of cheating that a policy has heard of.", c.host.Violations, nil)
	for reason := sametick.Quit; int(reason) < len(c.host.Leaves); reason++ {
		labels := prometheus.Labels{"reason": strings.ReplaceAll(reason.String(), " ", "_")}
		counter("leaves", "Players who lost or gave up a seat.", c.host.Leaves[reason], labels)
	}
	counter("sent_bytes", "Bytes sent to players, headers included.", c.host.BytesSent, nil)
	counter("received_bytes", "Bytes received from players, headers included.", c.host.BytesReceived, nil)
	counter("sent_packets", "Packets sent to players.", c.host.PacketsSent, nil)
	counter("lost_packets", "Packets sent to players and never acknowledged.", c.host.PacketsLost, nil)
	counter("limited_token_requests", "Token requests turned away by a limit.", int64(m.server.ports.issuer.Limited()), nil)
	for cause, count := range c.drops.Causes {
		counter("dropped_datagrams", "Datagrams discarded on the native UDP port.", int64(count), prometheus.Labels{"cause": cause})
	}
}
