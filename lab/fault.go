package lab

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Fault is a mishap that strikes once, in the middle of a run. The
// zero Fault is none.
type Fault string

// A run that is too short for its fault is made longer.
const (
	// Outage lets nothing through for 15 s, which outlasts the connections.
	Outage Fault = "outage"
	// AddressChange gives each player a new address, as on leaving Wi-Fi.
	AddressChange Fault = "address-change"
	// Desync changes one number in the last player's State, under an input model.
	Desync Fault = "desync"
)

const (
	outageLength = 15 * time.Second
	// Joining needs some time before a fault, and resuming some after it.
	beforeFault = 5 * time.Second
	afterFault  = 5 * time.Second
)

// cue is something that happens at a time.
type cue struct {
	at time.Duration
	do func(*match)
}

func onEachPath(do func(*path)) func(*match) {
	return func(m *match) {
		for _, p := range m.paths {
			do(p)
		}
	}
}

// cues returns when the fault strikes and ends, and how long the run must then be.
func (f Fault) cues(run time.Duration) ([]cue, time.Duration, error) {
	switch f {
	case "":
		return nil, run, nil
	case Outage:
		start := max((run-outageLength)/2, beforeFault)
		end := start + outageLength
		return []cue{{start, onEachPath(func(p *path) { p.setDown(true) })}, {end, onEachPath(func(p *path) { p.setDown(false) })}}, max(run, end+afterFault), nil
	case AddressChange:
		at := max(run/2, beforeFault)
		return []cue{{at, onEachPath((*path).move)}}, max(run, at+afterFault), nil
	case Desync:
		at := max(run/2, beforeFault)
		return []cue{{at, (*match).plantDesync}}, max(run, at+afterFault), nil
	}
	return nil, run, fmt.Errorf("unknown fault %q; use %s, %s or %s", f, Outage, AddressChange, Desync)
}

// script puts the changes of link among a fault's cues.
func (l links) script(cues []cue) []cue {
	for _, change := range l.changes {
		cues = append(cues, cue{change.at, onEachPath(func(p *path) {
			if !p.own {
				p.set(change.spec)
			}
		})})
	}
	slices.SortStableFunc(cues, func(a, b cue) int { return cmp.Compare(a.at, b.at) })
	return cues
}
