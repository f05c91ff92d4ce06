package inputs

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// cue is all that one tick's Step is given, as far as it is known or guessed.
type cue struct {
	players []state.Player
	inputs  []int64 // theirs, one after another
	notes   []note  // but for commands
	// commands are in order of player.
	commands []note
	highest  state.Player
}

// hearsay has what players have said that the host has yet to repeat: a
// client's own inputs, and those that come straight from its peers.
type hearsay map[state.Player]*track

// fill makes c the cue for a tick.
func (c *cue) fill(s *script, heard hearsay, tick uint64) {
	clear(c.notes)
	clear(c.commands)
	*c = cue{c.players[:0], c.inputs[:0], append(c.notes[:0], notesOn(s.notes, tick)...), c.commands[:0], s.highest}
	for _, p := range s.parts {
		if tick < p.from {
			break
		}
		if c.highest = max(c.highest, p.player); tick >= p.until {
			continue
		}
		source := p.told
		if tick > source.newest {
			if other := heard[p.player]; other != nil && other.newest > source.newest {
				source = other
			}
		}
		c.players, c.inputs = append(c.players, p.player), append(c.inputs, source.at(tick).Words...)
		for _, command := range source.commandsOn(tick) {
			command.player = p.player
			c.commands = append(c.commands, command)
		}
	}
}

func (c *cue) equal(o *cue) bool {
	return slices.Equal(c.inputs, o.inputs) && slices.Equal(c.players, o.players) &&
		slices.Equal(c.notes, o.notes) && slices.Equal(c.commands, o.commands)
}

// stage runs cues.
type stage struct {
	rules    *model.Rules
	inputs   []state.Ref
	commands []state.Record // by field
	// refused, if set, hears of a command that breaks its tags. Every peer leaves it out.
	refused func(p state.Player, err error)
	// tamper, if set, follows each Step.
	tamper func(w *state.World)
}

func newStage(rules *model.Rules) stage {
	return stage{rules: rules, commands: model.NewRecords(rules.Plan.Commands)}
}

// run takes a World, which has ended the tick before, through a cue's.
func (s *stage) run(w *model.World, c *cue) error {
	if err := replayHooks(w.World, c, notePatchBefore, noteEventBefore); err != nil {
		return err
	}
	s.set(w.World, c)
	if w.Step(); s.tamper != nil {
		s.tamper(w.World)
	}
	return replayHooks(w.World, c, notePatchAfter, noteEventAfter)
}

// rerun takes a World through the closed ticks up to one.
func (s *stage) rerun(w *model.World, script *script, through uint64) error {
	var c cue
	for w.Tick < through {
		tick := w.Tick + 1
		c.fill(script, nil, tick)
		if err := s.run(w, &c); err != nil || w.Tick != tick {
			return cmp.Or(err, wire.ErrMalformed)
		}
		w.EndTick()
	}
	return nil
}

// replayHooks does what the host's hooks did on one side of Step.
func replayHooks(w *state.World, c *cue, patch, event uint8) (err error) {
	for i := 0; i < len(c.notes) && err == nil; i++ {
		switch n := c.notes[i]; n.kind {
		case patch:
			r := wire.NewReader([]byte(n.data))
			err = cmp.Or(w.ReadState(&r), r.Err())
		case event:
			err = n.emit(w)
		}
	}
	return err
}

// set readies a World for Step.
func (s *stage) set(w *state.World, c *cue) {
	w.Tick++
	for _, n := range c.notes {
		switch {
		case n.kind == noteLeave:
			w.Leave(n.player, uint8(n.field))
		case n.kind == noteJoin && w.Seat(n.player) == nil:
			w.Enter(n.seat())
		}
	}
	layout := w.Plan.Input
	width := len(layout.Zero().Words)
	for i, p := range c.players {
		if i == len(s.inputs) {
			s.inputs = append(s.inputs, s.rules.NewInput())
		}
		layout.UnpackInput(s.inputs[i], state.Record{Words: c.inputs[i*width : (i+1)*width]})
		layout.ForgetPlayersAbove(s.inputs[i], c.highest)
		if seat := w.Seat(p); seat != nil {
			seat.Input, seat.InputTick = s.inputs[i], w.Tick
		}
	}
	for _, n := range c.commands {
		log := w.Commands[n.field]
		if err := session.Deliver(log, s.commands[n.field], n.player, c.highest, []byte(n.data)); err == nil {
			log.Entries[len(log.Entries)-1].Foreseen = n.standIn
		} else if s.refused != nil && !n.standIn {
			s.refused(n.player, err)
		}
	}
}
