package lab

import (
	"slices"
	"strings"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// listedViolations is how many a Report has.
const listedViolations = 1000

// Violation is one of a run's, with what the policy did about it.
type Violation struct {
	// Player counts from 1, as in LinkFor. Seat is who they were to Step and in the
	// replay, which goes by the order of joining.
	Player   int             `json:"player"`
	Seat     sametick.Player `json:"seat"`
	Tick     uint64          `json:"tick"`
	Kind     string          `json:"kind"`
	Evidence string          `json:"evidence"`
	// Action is log, review, kick or ban: the gravest that was taken.
	Action string `json:"action"`
}

// Range is the lowest and the highest of some numbers.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func (r Range) with(x float64) Range { return Range{min(r.Low, x), max(r.High, x)} }

// fairness is what a run's hosts have said of fair play.
type fairness struct {
	violations []Violation
	signs      map[int][]string // by player: the kinds that they have had, and for an outlier its statistic too
	// The means of each statistic.
	honest, cheating map[string]Range
}

func (m *match) watchFairness(cfg *session.HostConfig) {
	f := &m.fairness
	f.signs, f.honest, f.cheating = map[int][]string{}, map[string]Range{}, map[string]Range{}
	cfg.Sanctioned = func(v sametick.Violation) {
		if m.recorder != nil {
			m.recorder.Violation(v)
		}
		number := 1 + slices.IndexFunc(m.players, func(p *player) bool { return p.account == v.Who.Account })
		sign := v.Kind
		if statistic, _, found := strings.Cut(v.Evidence, ": the mean"); found && v.Kind == sametick.ViolationOutlier {
			sign += ": " + statistic
		}
		if !slices.Contains(f.signs[number], sign) {
			f.signs[number] = append(f.signs[number], sign)
		}
		if len(f.violations) < listedViolations {
			f.violations = append(f.violations, Violation{number, v.Player, v.Tick, v.Kind, v.Evidence, model.Gravest(v.Sanction)})
		}
	}
	cfg.Measured = func(p state.Player, s state.Statistic, mean float64) {
		means := f.honest
		if m.cheater != nil && m.cheater.is(m.host.World(), p) {
			means = f.cheating
		}
		if r, known := means[s.Name]; known {
			means[s.Name] = r.with(mean)
		} else {
			means[s.Name] = Range{mean, mean}
		}
	}
}

func (m *match) reportFairness(r *Report) {
	f := &m.fairness
	r.Violations, r.Statistics = append([]Violation{}, f.violations...), f.honest
	for _, p := range m.players {
		if !p.cheats() && len(f.signs[p.number]) > 0 {
			r.Flagged++
		}
	}
}

// defenceKinds go with defences. To have one is not to be caught, if the cheat worked all the same.
var defenceKinds = map[string]bool{
	sametick.ViolationProtocol: true, sametick.ViolationCommand: true, sametick.ViolationFlood: true,
	sametick.ViolationRate: true, sametick.ViolationSpeed: true, sametick.ViolationMovement: true,
}

// telltale returns a sign that one player has had and no other, or nothing.
func (f *fairness) telltale(number int) string {
	for _, sign := range f.signs[number] {
		shared := defenceKinds[sign]
		for other, signs := range f.signs {
			shared = shared || other != number && slices.Contains(signs, sign)
		}
		if !shared {
			return sign
		}
	}
	return ""
}
