package probe

import (
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/tally"
)

// Report is what a probe found. All but the bandwidth is of round trips.
type Report struct {
	Sent     int     `json:"sent"`
	Received int     `json:"received"`
	RTT      Trips   `json:"rtt_ms"`
	Jitter   float64 `json:"jitter_ms"` // standard deviation
	Loss     float64 `json:"loss"`
	Bursts   Bursts  `json:"loss_bursts"`
	// Up and Down include headers, and are 0 where no limit was found.
	Up   int64 `json:"up_bits_per_s"`
	Down int64 `json:"down_bits_per_s"`
	// Spec reproduces the figures. Where it needs a ping file, Plain is the nearest that does not.
	Spec  string   `json:"spec"`
	Plain string   `json:"plain_spec,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// Trips are in milliseconds, and 0 if nothing came back.
type Trips struct {
	Min  float64 `json:"min"`
	P50  float64 `json:"p50"`
	Mean float64 `json:"mean"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// Bursts are the runs of lost pings.
type Bursts struct {
	Count   int     `json:"count"`
	Mean    float64 `json:"mean"`
	Longest int     `json:"longest"`
}

func summarise(pings []exchange, b bandwidth) Report {
	r := Report{Sent: len(pings), Up: b.up, Down: b.down}
	var trips []time.Duration
	var sum float64
	run := 0
	for _, x := range pings {
		if x.answered {
			trips, sum, run = append(trips, x.trip()), sum+float64(x.trip()), 0
			continue
		}
		if run++; run == 1 {
			r.Bursts.Count++
		}
		r.Bursts.Longest = max(r.Bursts.Longest, run)
	}
	n := len(trips)
	lost := int64(r.Sent - n)
	r.Received, r.Loss, r.Bursts.Mean = n, tally.Ratio(lost, float64(r.Sent), 6), tally.Ratio(lost, float64(r.Bursts.Count), 2)
	if n == 0 {
		return r
	}
	slices.Sort(trips)
	mean, squares := sum/float64(n), 0.0
	for _, trip := range trips {
		squares += (float64(trip) - mean) * (float64(trip) - mean)
	}
	rank := func(percent int) float64 { return milliseconds(float64(trips[max(0, (n*percent+99)/100-1)])) }
	r.RTT = Trips{Min: rank(0), P50: rank(50), Mean: milliseconds(mean), P99: rank(99), Max: rank(100)}
	r.Jitter = milliseconds(math.Sqrt(squares / float64(n)))
	return r
}

func milliseconds(nanoseconds float64) float64 { return math.Round(nanoseconds/1e3) / 1e3 }
