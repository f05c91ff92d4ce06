package playability

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/lab"
)

// A grade is how a run played. The greater is the worse.
type grade int

const (
	good grade = iota
	fair
	poor
)

func (g grade) String() string { return [...]string{"good", "fair", "poor"}[g] }

// enough is the fewest events of a kind from which a share is worth showing,
// and plenty the fewest from which it is judged.
const enough, plenty = 30, 100

// A limit is the most of something that a good run has, and a fair one.
type limit struct {
	name, unit string
	good, fair float64
	// of gives NaN if the run cannot be judged on it, and may name the event that it means.
	of func(Run) (value float64, event string)
}

var limits = []limit{
	{"input delay", "ms", 60, 150, worstPlayer(func(e lab.Experience) float64 { return e.InputDelay.P50 })},
	{"view age", "ms", 150, 300, worstPlayer(func(e lab.Experience) float64 { return e.ViewAge.P50 })},
	{"stalls", "%", 1, 5, worstPlayer(func(e lab.Experience) float64 { return 100 * e.Stalled })},
	{"of predicted events taken back", "%", 10, 25, worstEvent(func(r Run, event string) float64 {
		return measured(r.Events[event].Predicted >= plenty, 100-confirmed(r.Events[event]))
	})},
	{"fewer events than on the mildest link", "%", 25, 50, worstEvent(func(r Run, event string) float64 {
		return measured(r.mildest.Happened[event] >= plenty, 100-r.kept(event))
	})},
}

// worstPlayer keeps one player's bad link from hiding among the others' good ones.
func worstPlayer(of func(lab.Experience) float64) func(Run) (float64, string) {
	return func(r Run) (worst float64, _ string) {
		for _, p := range r.Players {
			worst = max(worst, of(p.Experience))
		}
		return worst, ""
	}
}

func worstEvent(of func(r Run, event string) float64) func(Run) (float64, string) {
	return func(r Run) (worst float64, name string) {
		worst = math.NaN()
		for _, event := range r.events() {
			if v := of(r, event); v > worst || math.IsNaN(worst) {
				worst, name = v, event
			}
		}
		return worst, name
	}
}

// judge grades a run by the worst of its figures, and gives those that are so bad.
func (r Run) judge() (worst grade, why []string) {
	find := func(g grade, reason string) {
		if g > worst {
			worst, why = g, nil
		}
		if g == worst {
			why = append(why, reason)
		}
	}
	if r.Disconnects > 0 {
		find(poor, fmt.Sprintf("%d of %d players disconnected", r.Disconnects, len(r.Players)))
	} else if !r.Converged {
		find(poor, "the players never came to agree with the host")
	}
	if slices.ContainsFunc(r.Players, func(p lab.PlayerReport) bool { return !joined(p) }) {
		find(poor, "a player was never sent the game")
	}
	if r.Desyncs > 0 {
		find(poor, fmt.Sprintf("desyncs %d", r.Desyncs))
	}
	for _, l := range limits {
		v, event := l.of(r)
		reason := l.name + " " + amount(v, l.unit)
		if event != "" {
			reason = amount(v, l.unit) + " " + strings.Replace(l.name, "events", event, 1)
		}
		if v > l.fair {
			find(poor, reason)
		} else if v > l.good {
			find(fair, reason)
		}
	}
	if worst > good && r.Oversize != nil {
		why = append(why, r.Oversize.String())
	}
	return worst, why
}

// verdict sums up one model's runs. A grade holds only as far as every milder link has it too.
func (s *Study) verdict(runs []Run) chart.Card {
	card := chart.Card{Title: runs[0].Sync.String()}
	var parts []string
	worst := good
	for i, r := range runs {
		g, why := r.judge()
		label := s.Sweep.label(r.Step)
		if !s.swept() {
			worst, parts, card.Notes = g, []string{g.String() + " on this link"}, why
			break
		}
		if i == 0 || g > worst {
			worst, parts = g, append(parts, "")
			if g > good {
				card.Notes = append(card.Notes, fmt.Sprintf("At %s: %s", label, strings.Join(why, "; ")))
			}
		}
		last := &parts[len(parts)-1]
		if worst == poor {
			*last = "poor from " + label
			break
		}
		if *last == "" {
			*last = worst.String() + " at " + label
		} else {
			*last = worst.String() + " up to " + label
		}
	}
	if codec := runs[0].Codec; codec != "" {
		card.Notes = append(card.Notes, "The pictures were encoded as "+strings.ToUpper(codec))
	}
	text := strings.Join(parts, ", ")
	card.Text, card.Tone = strings.ToUpper(text[:1])+text[1:], [...]chart.Tone{chart.Good, chart.Fair, chart.Bad}[worst]
	return card
}

func thresholds() chart.Table {
	t := chart.Table{Columns: []string{"Figure", "Good up to", "Fair up to"}}
	for _, l := range limits {
		t.Rows = append(t.Rows, []string{strings.TrimPrefix(l.name, "of "), amount(l.good, l.unit), amount(l.fair, l.unit)})
	}
	return t
}
