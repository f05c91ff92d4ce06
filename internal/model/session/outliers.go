package session

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

const maxStatistics, defaultSamples, maxSamples = 64, 30, 10_000

// window is the latest samples of one statistic.
type window struct {
	name    string
	samples []float64 // a ring
	taken   int       // since it was last empty
	sum     float64
}

// unattended is how long a player may be silent before their inputs are taken not to be their own.
const unattended = 400 * time.Millisecond

// Measure implements state.Referee. What a bot or a stand-in input does is not held against a player.
func (h *Host) Measure(p state.Player, s state.Statistic, sample float64) {
	g, who, _ := h.person(p)
	if g == nil || g.Suspended() || g.Conn.Silence(h.Now) > unattended || math.IsNaN(sample) || math.IsInf(sample, 0) {
		return
	}
	w := h.conductOf(who.Account).window(s)
	if w == nil {
		return
	}
	mean, full := w.add(sample)
	if !full {
		return
	}
	if h.Config.Measured != nil {
		h.Config.Measured(p, s, mean)
	}
	side, limit := "above", s.Above
	switch {
	case s.Above != 0 && mean > s.Above:
	case s.Below != 0 && mean < s.Below:
		side, limit = "below", s.Below
	default:
		return
	}
	w.taken, w.sum = 0, 0 // so that the next flag rests on other samples
	h.Report(p, sametick.ViolationOutlier, fmt.Sprintf("%s: the mean of the last %d samples is %.3g, %s the limit of %.3g", s.Name, len(w.samples), mean, side, limit))
}

// window returns nil past maxStatistics.
func (c *conduct) window(s state.Statistic) *window {
	i := slices.IndexFunc(c.statistics, func(w window) bool { return w.name == s.Name })
	if i < 0 {
		if i = len(c.statistics); i == maxStatistics {
			return nil
		}
		c.statistics = append(c.statistics, window{name: s.Name, samples: make([]float64, min(cmp.Or(max(s.Samples, 0), defaultSamples), maxSamples))})
	}
	return &c.statistics[i]
}

func (w *window) add(sample float64) (mean float64, full bool) {
	n := len(w.samples)
	slot := &w.samples[w.taken%n]
	if w.taken >= n {
		w.sum -= *slot
	}
	*slot, w.sum, w.taken = sample, w.sum+sample, w.taken+1
	if w.taken%n == 0 { // or a huge sample would leave its rounding in the sum for good
		w.sum = 0
		for _, x := range w.samples {
			w.sum += x
		}
	}
	return w.sum / float64(n), w.taken >= n
}
