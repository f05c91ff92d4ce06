package panel

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
)

// verdictsKept is few enough for the share to follow a change within a fight.
const verdictsKept = 50

// Verdicts are what the host made of the player's latest predicted hits.
type Verdicts []sametick.EventStatus

// Add takes one showing of a hit. Only the second showing of a predicted one is a verdict.
func (v *Verdicts) Add(hit sametick.Event[arena.Hit]) {
	if !hit.First {
		*v = keep(*v, hit.Status, verdictsKept)
	}
}

// Confirmed counts the hits that stood.
func (v *Verdicts) Confirmed() (confirmed, of int) {
	for _, status := range *v {
		if status == sametick.Confirmed {
			confirmed++
		}
	}
	return confirmed, len(*v)
}
