package lab

import (
	"fmt"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// tooFast is how many times the honest best a cheater must reach, in fastStretches stretches.
const tooFast, fastStretches = 1.25, 3

// speed runs the cheater's clock at twice the rate. Later its client
// also ignores the host's advice, and steps twice for each tick.
func speed(c *cheater) (scheme, error) {
	o, frames := newOdometer(c), 0
	var s *speeds
	return scheme{
		look: func(*state.World) {
			// An input model would remove it, and owners take its rows away, before it had gone far.
			if frames++; !c.secondWay() || c.match.sync == sametick.Snapshots && !c.claims() {
				c.skew += c.match.frame
				c.client().Config.Lies.Unsteered = c.secondWay()
			}
		},
		step: func(_ *state.World, honest func()) {
			if honest(); c.secondWay() {
				honest()
			}
		},
		afterTick: o.record, untried: cutShort,
		rehearsal: func(*Report) (err error) {
			_, s, err = o.bodies()
			return err
		},
		verdict: func(*Report) verdict {
			if len(s.cheating) < fastStretches {
				return verdict{evidence: "the cheater had no row for long enough"}
			}
			slices.Sort(s.cheating)
			reached := s.cheating[len(s.cheating)-fastStretches]
			// Another player may be of a faster class, or have had the better luck.
			honest := s.own
			if honest == 0 || honest > s.sustained/tooFast {
				honest = s.sustained
			}
			return verdict{frames, reached > tooFast*honest, fmt.Sprintf("the cheater kept up a speed of %.3g, and the best in honest play is %.3g", reached, honest)}
		},
	}, nil
}

// claims reports that clients tell the host where some of their rows are.
func (c *cheater) claims() bool {
	return slices.ContainsFunc(c.match.host.World().Tables, func(s *state.Store) bool { return s.Policy.OwnerSpeed > 0 })
}
