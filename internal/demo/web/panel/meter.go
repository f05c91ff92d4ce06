package panel

import (
	"slices"
	"time"

	"github.com/sametick/sametick/client"
)

const (
	samplePeriod = 250 * time.Millisecond
	// rateSamples is how many periods a rate is averaged over.
	rateSamples = 4
	// seriesLength makes a graph 20 s wide.
	seriesLength = 80
)

// Series is a figure's recent values, oldest first.
type Series []float64

// Last is the present value, or zero.
func (s Series) Last() float64 {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1]
}

// keep appends v, and drops the oldest values beyond most.
//
//go:noinline
func keep[S ~[]T, T any](s S, v T, most int) S {
	return append(slices.Delete(s, 0, max(len(s)+1-most, 0)), v)
}

// Meter turns one session's running totals into series. The zero value is ready.
type Meter struct {
	RTT               Series // in milliseconds
	Up, Down          Series // in kbit/s
	Corrections, Rows Series // a second
	Updates           Series // a second; under video, pictures

	// These are of the input models.
	InputDelay                    Series // in milliseconds
	Stalls, Rollbacks, RerunTicks Series // a second

	recent []sample
}

type sample struct {
	client.Stats
	time time.Duration
}

// Observe takes a frame's Stats, and reports whether the series grew.
func (m *Meter) Observe(stats client.Stats, now time.Duration) bool {
	if n := len(m.recent); n > 0 && now-m.recent[n-1].time < samplePeriod {
		return false
	}
	if m.recent = keep(m.recent, sample{stats, now}, rateSamples+1); len(m.recent) == 1 {
		return false
	}
	first := m.recent[0]
	rate := func(count int64) float64 { return float64(count) / (now - first.time).Seconds() }
	m.RTT = keep(m.RTT, stats.RTT.Seconds()*1000, seriesLength)
	m.Up = keep(m.Up, rate(stats.BytesSent-first.BytesSent)*8/1000, seriesLength)
	m.Down = keep(m.Down, rate(stats.BytesReceived-first.BytesReceived)*8/1000, seriesLength)
	m.Corrections = keep(m.Corrections, rate(stats.Corrections-first.Corrections), seriesLength)
	m.Rows = keep(m.Rows, rate(stats.Rows-first.Rows), seriesLength)
	m.Updates = keep(m.Updates, rate(stats.Updates-first.Updates), seriesLength)
	m.InputDelay = keep(m.InputDelay, stats.InputDelay.Seconds()*1000, seriesLength)
	m.Stalls = keep(m.Stalls, rate(stats.Stalls-first.Stalls), seriesLength)
	m.Rollbacks = keep(m.Rollbacks, rate(stats.Rollbacks-first.Rollbacks), seriesLength)
	m.RerunTicks = keep(m.RerunTicks, rate(stats.RerunTicks-first.RerunTicks), seriesLength)
	return true
}
