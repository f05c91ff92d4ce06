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
	// Suspend has the last player's game say that it is suspended, and then freezes it for 8 s.
	Suspend Fault = "suspend"

	// HostLoss crashes the hosting player's machine, and HostExit has them leave.
	HostLoss Fault = "host-loss"
	HostExit Fault = "host-exit"
	// HostSuspend is Suspend for the hosting player.
	HostSuspend Fault = "host-suspend"
)

const (
	outageLength = 15 * time.Second
	// A game that is suspended runs on for a moment before it is frozen.
	suspendNotice, suspendLength = 100 * time.Millisecond, 8 * time.Second
	// Joining needs some time before a fault, and resuming some after it.
	beforeFault = 5 * time.Second
	afterFault  = 5 * time.Second
)

// cue is something that happens at a time.
type cue struct {
	at time.Duration
	do func(*match)
	// needsHeir puts it off, and all that follows, until everyone has joined and there is one.
	needsHeir bool
	// strikes says that it starts the fault.
	strikes bool
}

func onEachPath(do func(*path)) func(*match) {
	return func(m *match) {
		do(&m.weather)
		for _, p := range m.paths {
			do(p)
		}
	}
}

// cues returns when the fault strikes and ends, and how long the run must then be.
func (f Fault) cues(run time.Duration) ([]cue, time.Duration, error) {
	at := max(run/2, beforeFault)
	switch f {
	case "":
		return nil, run, nil
	case Outage:
		start := max((run-outageLength)/2, beforeFault)
		end := start + outageLength
		return []cue{{at: start, do: onEachPath(func(p *path) { p.setDown(true) })}, {at: end, do: onEachPath(func(p *path) { p.setDown(false) })}}, max(run, end+afterFault), nil
	case AddressChange:
		return []cue{{at: at, do: onEachPath((*path).move)}}, max(run, at+afterFault), nil
	case Desync:
		return []cue{{at: at, do: (*match).plantDesync}}, max(run, at+afterFault), nil
	case HostLoss:
		return []cue{{at: at, needsHeir: true, do: func(m *match) { m.handover.strike(m).crash() }}}, max(run, at+afterFault), nil
	case HostExit:
		return []cue{{at: at, needsHeir: true, do: func(m *match) { m.handover.strike(m).exit() }}}, max(run, at+afterFault), nil
	case Suspend, HostSuspend:
		var p *player
		start := max((run-suspendLength)/2, beforeFault)
		end := start + suspendLength
		return []cue{
			{at: start, needsHeir: f == HostSuspend, do: func(m *match) {
				if p = m.players[len(m.players)-1]; f == HostSuspend {
					p = m.handover.strike(m)
				}
				p.client.SetSuspended(true)
			}},
			{at: start + suspendNotice, do: func(*match) { p.freeze(true) }},
			{at: end, do: func(*match) {
				p.freeze(false)
				p.client.SetSuspended(false)
			}},
		}, max(run, end+afterFault), nil
	}
	return nil, run, fmt.Errorf("unknown fault %q; use %s, %s, %s, %s, %s, %s or %s", f, Outage, AddressChange, Desync, Suspend, HostLoss, HostExit, HostSuspend)
}

func (f Fault) strikesHost() bool { return f == HostLoss || f == HostExit || f == HostSuspend }

// freeze stops a player's machine, or lets it go on. What comes for it meanwhile is lost.
func (p *player) freeze(frozen bool) {
	p.frozen, p.tendAt = frozen, p.match.now
	for _, way := range p.match.paths {
		way.apply()
	}
}

func (p *player) crash() {
	p.vanish()
	p.freeze(true)
}

// exit closes the player's session, whose last packets still leave.
func (p *player) exit() {
	p.node.Close()
	p.err = p.client.Err
	p.vanish()
}

// script puts the changes of link among a fault's cues.
func (l links) script(cues []cue) []cue {
	for _, change := range l.changes {
		cues = append(cues, cue{at: change.at, do: onEachPath(func(p *path) {
			if !p.own {
				p.set(change.spec)
			}
		})})
	}
	slices.SortStableFunc(cues, func(a, b cue) int { return cmp.Compare(a.at, b.at) })
	return cues
}
