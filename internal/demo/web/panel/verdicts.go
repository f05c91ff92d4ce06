package panel

import "github.com/sametick/sametick"

// verdictsKept is few enough for the share to follow a change within a fight.
const verdictsKept = 50

// Verdicts are what the host made of the player's latest predicted hits.
type Verdicts []sametick.EventStatus

// Add takes one showing of a hit. Only the second showing of a predicted one is a verdict.
func (v *Verdicts) Add(status sametick.EventStatus, first bool) {
	if !first {
		*v = keep(*v, status, verdictsKept)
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
