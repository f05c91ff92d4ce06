package lab

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// verdict is what a judge saw.
type verdict struct {
	// attempts is how often the cheat was tried. With none, evidence says why.
	attempts int
	// gained says that the cheater got what it was after.
	gained   bool
	evidence string
}

// judge shows a scheme the host's ticks while the bots play.
type judge struct {
	model.Recorder
	cheater *cheater
}

func (j judge) BeforeStep(w *state.World) {
	if c := j.cheater; c.beforeStep != nil && c.match.playing {
		c.beforeStep(w)
	}
	j.Recorder.BeforeStep(w)
}

func (j judge) AfterTick(w *state.World) {
	j.Recorder.AfterTick(w)
	if c := j.cheater; c.afterTick != nil && c.match.playing {
		c.afterTick(w)
	}
}

// Poll shows the judge what the door takes from the cheater.
func (d *door) Poll(now time.Duration) []transport.Event {
	events := d.Server.Poll(now)
	for i := 0; d.cheater != nil && d.cheater.taken != nil && i < len(events); i++ {
		if e := events[i]; e.Kind == transport.Packet && d.callers[d.Remote(e.Peer)] == d.cheater.player.number {
			d.cheater.taken(e.Data)
		}
	}
	return events
}

func (c *cheater) report(r *Report) (*CheatReport, error) {
	v := c.verdict(r)
	if v.attempts == 0 {
		why := v.evidence
		if !c.played {
			why = fmt.Sprint("the cheater could not join: ", cmp.Or(c.player.err, transport.ErrTimedOut))
		}
		return nil, fmt.Errorf("the cheat %s was never tried, so it has no outcome: %s", c.name, why)
	}
	// One who is banned has been stopped from trying the rest.
	if c.untried != nil && c.untried(r) != "" && !v.gained && !errors.Is(c.player.err, model.ErrBanned) {
		return nil, fmt.Errorf("the cheat %s was only partly tried, so it has no outcome: %s", c.name, c.untried(r))
	}
	report := &CheatReport{Name: c.name, Outcome: Prevented, Evidence: v.evidence, HonestFlagged: r.Flagged, Removals: c.removals}
	if sign := c.match.fairness.telltale(c.player.number); v.gained && sign != "" {
		report.Outcome, report.Evidence = Detected, fmt.Sprintf("%s; only the cheater had the violation %q", v.evidence, sign)
	} else if v.gained {
		report.Outcome = Succeeded
	}
	return report, nil
}
