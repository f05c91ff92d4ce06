package inputs

import (
	"slices"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// maxTick leaves room for the inputs that are given ahead of it.
const maxTick = state.MaxTick - 1<<20

// track is one player's inputs and commands. An input holds until the next
// change, less its presses, and that is also the guess for ticks past newest.
type track struct {
	layout *state.Layout
	fields int // of commands
	width  int
	ticks  []uint64 // of the changes, of which there is always one
	words  []int64
	// commands are in order of tick.
	commands []note
	// newest is the tick up to which the track is complete.
	newest  uint64
	scratch state.Record
}

func newTrack(plan *state.Plan) *track { return blankTrack(plan.Input, len(plan.Commands)) }

func blankTrack(l *state.Layout, fields int) *track {
	width := len(l.Zero().Words)
	return &track{layout: l, fields: fields, width: width, ticks: []uint64{0}, words: make([]int64, width), scratch: l.NewRecord()}
}

func (t *track) change(i int) state.Record {
	return state.Record{Words: t.words[i*t.width : (i+1)*t.width]}
}

// find returns the change that holds on a tick.
func (t *track) find(tick uint64) int {
	i, exact := slices.BinarySearch(t.ticks, tick)
	if !exact {
		i = max(i-1, 0)
	}
	return i
}

// at returns the input for a tick, until the next call.
func (t *track) at(tick uint64) state.Record {
	i := t.find(tick)
	if t.scratch.Set(t.change(i)); t.ticks[i] != tick {
		t.layout.Release(t.scratch)
	}
	return t.scratch
}

// next is the input that follows the last change, unless another is added.
func (t *track) next() state.Record { return t.at(t.ticks[len(t.ticks)-1] + 1) }

// commandsOn returns a tick's commands.
func (t *track) commandsOn(tick uint64) []note { return notesOn(t.commands, tick) }

// size is about how many bytes the track holds.
func (t *track) size() int { return 8*(len(t.ticks)+len(t.words)) + notesSize(t.commands) }

// trim forgets what no tick after keep needs.
func (t *track) trim(keep uint64) {
	t.trimInputs(keep)
	t.commands = notesAfter(t.commands, keep)
}

func (t *track) trimInputs(keep uint64) {
	if i := t.find(keep); i > len(t.ticks)/2 {
		t.ticks, t.words = slices.Delete(t.ticks, 0, i), slices.Delete(t.words, 0, i*t.width)
	}
}

// stamp writes the ticks of a tape's entries, each as a step from the last.
type stamp uint64

func (s *stamp) write(w *wire.Writer, tick uint64) {
	w.Int(int64(tick - uint64(*s)))
	*s = stamp(tick)
}

func (s *stamp) read(r *wire.Reader) uint64 {
	if *s += stamp(r.Int()); *s > state.MaxTick {
		r.Fail()
	}
	return uint64(*s)
}

// add takes the input for a tick, and keeps it if it is a change.
func (t *track) add(tick uint64, input state.Record) {
	if !input.Equal(t.next()) {
		t.ticks, t.words = append(t.ticks, tick), append(t.words, input.Words...)
	}
}

// flooded reports that more commands wait than an honest client gives.
func (t *track) flooded() bool {
	return len(t.commands) > 4*session.MaxCommands || notesSize(t.commands) > 4*session.MaxCommandBytes
}

// writeInput adds a change, and encodes it.
func (t *track) writeInput(w *wire.Writer, s *stamp, tick uint64, input state.Record) {
	s.write(w, tick)
	t.layout.WriteDelta(w, input, t.next())
	t.ticks, t.words = append(t.ticks, tick), append(t.words, input.Words...)
}

// writeCommand adds a command, and encodes it.
func (t *track) writeCommand(w *wire.Writer, s *stamp, command note) {
	s.write(w, command.tick)
	w.Uint(uint64(command.field))
	w.String(command.data)
	t.commands = append(t.commands, command)
}

// read adds an input or a command, and returns about how many bytes that took.
func (t *track) read(kind uint64, r *wire.Reader, s *stamp) int {
	tick := s.read(r)
	if kind != entryInput {
		command := note{tick: tick, kind: noteCommand, standIn: kind == entryStandIn, field: r.Within(r.Uint(), t.fields-1), data: r.String(session.MaxCommand)}
		if n := len(t.commands); tick <= t.newest || n > 0 && tick < t.commands[n-1].tick {
			r.Fail()
		}
		if r.OK() {
			t.commands = append(t.commands, command)
		}
		return command.size()
	}
	input := t.next()
	if t.layout.ReadDelta(r, input, input, input); tick <= max(t.newest, t.ticks[len(t.ticks)-1]) {
		r.Fail()
	}
	if r.OK() {
		t.ticks, t.words = append(t.ticks, tick), append(t.words, input.Words...)
	}
	return 8 + 8*t.width
}

// writeAfter encodes all that a reader needs who starts after a tick.
func (t *track) writeAfter(w *wire.Writer, tick uint64) {
	copied, s := blankTrack(t.layout, t.fields), stamp(tick)
	for i := t.find(tick); i < len(t.ticks); i++ {
		if w.Bool(true); w.Bool(t.ticks[i] > 0) {
			copied.writeInput(w, &s, t.ticks[i], t.change(i))
		}
	}
	w.Bool(false)
	for _, command := range t.commands {
		if command.tick > tick {
			w.Bool(true)
			copied.writeCommand(w, &s, command)
		}
	}
	w.Bool(false)
	s.write(w, t.newest)
}

// readAfter fills a new track with what writeAfter wrote.
func (t *track) readAfter(r *wire.Reader, tick uint64) {
	s, size := stamp(tick), 0
	for size < maxScript/MaxPlayers && r.Bool() {
		if r.Bool() {
			size += t.read(entryInput, r, &s)
		}
	}
	for size < maxScript/MaxPlayers && r.Bool() {
		size += t.read(entryCommand, r, &s)
	}
	if t.newest = s.read(r); size >= maxScript/MaxPlayers {
		r.Fail()
	}
}
