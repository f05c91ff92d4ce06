package traffic

import (
	"math"
	"net/netip"
)

// A Report describes a capture. docs/network-tools.md defines its figures.
type Report struct {
	Frames    int64      `json:"frames"`
	Packets   int64      `json:"packets"`
	Duration  float64    `json:"duration_s"`
	Truncated bool       `json:"truncated"`
	Warnings  []string   `json:"warnings"`
	Flows     []Flow     `json:"flows"` // most packets first
	Likeness  []Likeness `json:"likeness"`

	Names map[netip.Addr]string `json:"names,omitempty"`
}

// A Flow is what one address and port sent to another.
type Flow struct {
	Protocol     string         `json:"protocol"`
	Src          netip.AddrPort `json:"src"`
	Dst          netip.AddrPort `json:"dst"`
	Packets      int64          `json:"packets"`
	PayloadBytes int64          `json:"payload_bytes"`
	Start        float64        `json:"start_s"`
	Duration     float64        `json:"duration_s"`
	MedianGap    float64        `json:"median_interarrival_ms"` // 0 for a lone packet
	Bitrate      float64        `json:"bits_per_s"`             // from the IP header on

	*Shape // nil beyond the MaxShapes busiest
}

// A Shape is how a flow's packets vary in size and time.
type Shape struct {
	Sizes       Distribution `json:"size_bytes"`
	Gaps        Distribution `json:"interarrival_ms"`
	Bursts      Bursts       `json:"bursts"`
	PeakBitrate float64      `json:"peak_bits_per_s"`
	TickRate    float64      `json:"tick_rate_hz"` // 0 if there is no steady beat
	Regularity  float64      `json:"regularity"`

	// Timeline is the bits per second in each Interval seconds from the capture's start.
	Timeline []float64 `json:"-"`
	Interval float64   `json:"-"`
}

// A Distribution sums up sizes or gaps.
type Distribution struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	P10  float64 `json:"p10"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`

	// Percentiles holds the 1st to the 100th, or nothing if there were no values.
	Percentiles []float64 `json:"-"`
}

// Bursts are runs of two packets or more, each less than 2 ms after the last.
type Bursts struct {
	Count      int64 `json:"count"`
	Packets    int64 `json:"packets"`
	MaxPackets int64 `json:"max_packets"`
	MaxBytes   int64 `json:"max_payload_bytes"`
}

// Likeness compares two clients of a server in one direction, from 0 to 1.
type Likeness struct {
	Protocol  string         `json:"protocol"`
	Server    netip.AddrPort `json:"server"`
	Direction string         `json:"direction"` // "up" is to the server
	A         netip.AddrPort `json:"a"`
	B         netip.AddrPort `json:"b"`
	Size      float64        `json:"size"`
	Gap       float64        `json:"interarrival"`
}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e9 }

func round(x float64, places int) float64 {
	return math.Round(x*math.Pow10(places)) / math.Pow10(places)
}
