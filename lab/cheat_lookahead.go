package lab

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/inputs"
	"github.com/sametick/sametick/internal/state"
)

// needLockstep refuses a match under another model, or with no inputs to cheat with.
func (c *cheater) needLockstep() error {
	if c.match.sync != sametick.Lockstep {
		return fmt.Errorf("it is a cheat on lockstep, and this match is under %v; use lockstep", c.match.sync)
	}
	if len(c.match.rules.Plan.Input.Zero().Words) == 0 {
		return errors.New("it cheats with inputs, and the game's Input is empty")
	}
	return nil
}

// lockstep is the model's side of the cheater's present client.
func (c *cheater) lockstep() *inputs.Client { return c.client().Side().(*inputs.Client) }

// played is the input that a World's last Step had from a player, if it had one.
func played(w *state.World, p state.Player) (state.Record, bool) {
	seat := w.Seat(p)
	if seat == nil || seat.Input == (state.Ref{}) || seat.InputTick != w.Tick {
		return state.Record{}, false
	}
	r := w.Plan.Input.NewRecord()
	w.Plan.Input.PackInput(r, seat.Input)
	return r, true
}

// mimic gives no input for a tick until it has every rival's, and then copies the first rival's.
type mimic struct {
	*cheater
	// chosen has, by tick, the inputs that it chose knowing the others'.
	chosen map[uint64]state.Record
	// recent are the last that it gave, one of which a host may stand in for a late one.
	recent          []state.Record
	informed, timed int
}

// recallTime is how long a mimic remembers its inputs, which is longer than any is late by.
const recallTime = 3 * time.Second

func lookAhead(c *cheater) (scheme, error) {
	m := &mimic{cheater: c, chosen: map[uint64]state.Record{}}
	return scheme{
		play: func(state.Ref) { c.lockstep().Foul.Hold, c.lockstep().Foul.Choose = m.hold, m.choose },
		afterTick: func(w *state.World) {
			if chosen, ok := m.chosen[w.Tick]; ok {
				if input, ok := played(w, c.seat(w)); ok && input.Equal(chosen) {
					m.timed++
				}
				delete(m.chosen, w.Tick)
			}
		},
		verdict: func(*Report) verdict {
			if m.informed == 0 {
				return verdict{evidence: "the cheater never saw a new input of the others', so it had nothing to act on; " +
					"if the match waited for it throughout, use a lower patience"}
			}
			return verdict{m.informed, m.timed > 0,
				fmt.Sprintf("the cheater chose %d new inputs knowing the others' for the same tick, and %d were played on that tick", m.informed, m.timed)}
		},
	}, c.needLockstep()
}

// foresee returns the first rival's input for a tick, if the cheater has every rival's.
func (m *mimic) foresee(tick uint64) (first state.Record, known bool) {
	for _, p := range m.client().View().Players {
		if p == m.client().Player() {
			continue
		}
		input, ok := m.lockstep().Heard(p, tick)
		if !ok {
			return first, false
		}
		if !known {
			first, known = input, true
		}
	}
	return first, known
}

func (m *mimic) hold(through uint64) uint64 {
	given := m.client().Stats().Given
	for ; m.cheating() && through > given; through-- {
		if _, known := m.foresee(through); known {
			break
		}
	}
	return through
}

// choose notes only inputs that are new, as any other might be played on its tick by chance.
func (m *mimic) choose(tick uint64, input state.Record) {
	theirs, known := m.foresee(tick)
	if known = known && m.cheating(); known {
		input.Set(theirs)
	}
	layout, recall := m.match.rules.Plan.Input, int(state.Ticks(recallTime, m.match.host.TickLength()))
	given, held := layout.NewRecord(), layout.NewRecord()
	given.Set(input)
	held.Set(input)
	layout.Release(held)
	// Until it has given as many as it remembers, some that it gave before it began to cheat may yet stand in.
	if known && len(m.recent) == recall && !held.Equal(layout.Zero()) && !slices.ContainsFunc(m.recent, held.Equal) {
		m.chosen[tick] = given
		m.informed++
	}
	m.recent = append(m.recent[max(len(m.recent)+1-recall, 0):], held)
}
