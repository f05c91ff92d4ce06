package playability

import (
	"maps"
	"math"
	"slices"

	"github.com/sametick/sametick/lab"
)

// A figure is something to plot. It is NaN for a run that did not measure it.
type figure struct {
	title, column, unit, note string
	of                        func(*lab.Report) float64
}

var figures = []figure{
	{"Input delay", "input", "ms", "From a key to the first frame that shows it; median", inputDelay},
	{"View age", "view age", "ms", "How far behind the host the rows of others are shown; median", viewAge},
	{"Corrections", "corrections", "/s", "Predictions that proved wrong, for each player", func(r *lab.Report) float64 {
		return rate(r, r.Corrections)
	}},
	{"Error of remote rows", "error", "units", "From where a row was shown to where it truly was; 99th percentile", func(r *lab.Report) float64 {
		return measured(r.PositionError.Samples > 0, r.PositionError.P99)
	}},
	{"Predicted events confirmed", "confirmed", "%", "Of all events that were shown before the host had spoken", func(r *lab.Report) float64 {
		var all lab.EventCounts
		for _, e := range r.Events {
			all.Predicted, all.Confirmed = all.Predicted+e.Predicted, all.Confirmed+e.Confirmed
		}
		return confirmed(all)
	}},
	{"Stalls", "stalled", "%", "Ticks that a client could not run when due, or time that video froze", stalled},
	{"Bandwidth down", "down", "KB/s", "For the mean player, headers included", func(r *lab.Report) float64 { return r.Down / 1000 }},
	{"Bandwidth up", "up", "KB/s", "For the mean player, headers included", func(r *lab.Report) float64 { return r.Up / 1000 }},
	{"Score", "score", "/min", "Points for each bot", func(r *lab.Report) float64 {
		if r.Score == nil {
			return math.NaN()
		}
		return 60 * rate(r, *r.Score)
	}},
}

func measured(ok bool, v float64) float64 {
	if !ok {
		return math.NaN()
	}
	return v
}

// played reports that somebody got into the match. A Report has zeros where nobody did.
func played(r *lab.Report) bool { return slices.ContainsFunc(r.Players, joined) }

// met reports that two players got in, and so had others' rows to see.
func met(r *lab.Report) bool {
	first := slices.IndexFunc(r.Players, joined)
	return slices.ContainsFunc(r.Players[first+1:], joined)
}

func joined(p lab.PlayerReport) bool { return p.Updates > 0 }

func inputDelay(r *lab.Report) float64 { return measured(played(r), r.InputDelay.P50) }
func viewAge(r *lab.Report) float64    { return measured(met(r), r.ViewAge.P50) }
func stalled(r *lab.Report) float64    { return measured(played(r), 100*r.Stalled) }

// rate is a count for each player and second.
func rate(r *lab.Report, count int64) float64 {
	return measured(played(r), float64(count)/r.Seconds/float64(len(r.Players)))
}

func confirmed(e lab.EventCounts) float64 {
	return measured(e.Predicted > 0, 100*float64(e.Confirmed)/float64(e.Predicted))
}

// kept is how often an event happened, in percent of how often it did on the mildest link.
func (r Run) kept(event string) float64 {
	return measured(r.mildest.Happened[event] >= enough, 100*rate(r.Report, r.Happened[event])/rate(r.mildest, r.mildest.Happened[event]))
}

// events names the game's Events fields.
func (r Run) events() []string { return slices.Sorted(maps.Keys(r.Events)) }
