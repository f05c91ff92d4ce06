//go:build !js

package relay

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Why a request or a packet was refused.
const (
	badCredentials     = "credentials"
	tooManyAllocations = "allocations"
	noFreePort         = "ports"
	forbiddenAddress   = "address"
	tooManyBytes       = "bytes"
	tooManyRequests    = "requests"
)

type metrics struct {
	allocations prometheus.Gauge
	bytes       prometheus.Counter
	refusals    *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	const prefix = "sametick_lobby_relay_"
	add := promauto.With(registry)
	return &metrics{
		allocations: add.NewGauge(prometheus.GaugeOpts{Name: prefix + "allocations", Help: "Relayed ports that are open."}),
		bytes:       add.NewCounter(prometheus.CounterOpts{Name: prefix + "bytes_total", Help: "Payload that relayed ports sent and received."}),
		refusals:    add.NewCounterVec(prometheus.CounterOpts{Name: prefix + "refusals_total", Help: "Requests and packets that were refused."}, []string{"reason"}),
	}
}

func (m *metrics) refuse(reason string) { m.refusals.WithLabelValues(reason).Inc() }
