package inputs

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// note is something other than an input that happens on a tick.
type note struct {
	tick   uint64
	kind   uint8
	player state.Player
	// field is the index of a command's or an event's, the reason for leaving, or
	// how many players before a joiner share their session.
	field int
	// data is an encoded value, identity or patch.
	data string
	// standIn says that a command is not the player's own.
	standIn bool
}

// What a note is. Those of a tick take effect in this order, with Step after the commands.
const (
	notePatchBefore = 0 // what hooks wrote since the last tick
	noteEventBefore = 1 // and what they emitted
	noteLeave       = 2
	noteJoin        = 3
	noteCommand     = 4
	notePatchAfter  = 5
	noteEventAfter  = 6
)

func (n note) size() int { return 48 + len(n.data) }

func notesSize(notes []note) (size int) {
	for _, n := range notes {
		size += n.size()
	}
	return size
}

// firstFrom is the index of the first of some sorted notes that is not before a tick.
func firstFrom(notes []note, tick uint64) int {
	i, _ := slices.BinarySearchFunc(notes, tick, func(n note, tick uint64) int { return cmp.Compare(n.tick, tick) })
	return i
}

func notesOn(notes []note, tick uint64) []note {
	if len(notes) == 0 {
		return nil
	}
	return notes[firstFrom(notes, tick):firstFrom(notes, tick+1)]
}

// notesAfter drops those up to a tick, in place.
func notesAfter(notes []note, tick uint64) []note {
	return slices.Delete(notes, 0, firstFrom(notes, tick+1))
}

func (n note) write(w *wire.Writer, s *stamp) {
	s.write(w, n.tick)
	w.Bits(uint64(n.kind), 3)
	w.Uint(uint64(n.player))
	w.Uint(uint64(n.field))
	w.String(n.data)
}

func readNote(r *wire.Reader, s *stamp) note {
	return note{
		tick: s.read(r), kind: uint8(r.Within(r.Bits(3), noteEventAfter)), player: state.Player(r.Within(r.Uint(), 1<<31-1)),
		field: r.Within(r.Uint(), 255), data: r.String(maxScript),
	}
}

func encodeSeat(w *wire.Writer, s state.Seat) string {
	w.Reset()
	w.String(s.Account)
	w.String(s.Name)
	w.Uint(uint64(s.Team))
	return string(w.Bytes())
}

func (n note) seat() state.Seat {
	r := wire.NewReader([]byte(n.data))
	return state.Seat{Player: n.player, Account: r.String(sametick.MaxAccount), Name: r.String(sametick.MaxName), Team: r.Within(r.Uint(), state.MaxTeam)}
}

// encodeEvent gives the data of a note for event i of a log.
func encodeEvent(w *wire.Writer, log *state.Log, i int) (string, error) {
	e, record := log.Entries[i], log.Layout.NewRecord()
	err := log.Layout.Pack(record, log.Value(i), state.Exact, record)
	w.Reset()
	model.WriteSource(w, e.Source)
	log.Layout.WriteDelta(w, record, log.Layout.Zero())
	if w.Bool(e.Private) {
		for _, p := range log.Recipients(e) {
			w.Bool(true)
			w.Bits(uint64(p), 32)
		}
		w.Bool(false)
	}
	return string(w.Bytes()), err
}

// emit adds a note's event to a World.
func (n note) emit(w *state.World) error {
	if n.field >= len(w.Events) {
		return wire.ErrMalformed
	}
	log, r, e := w.Events[n.field], wire.NewReader([]byte(n.data)), state.Entry{Tick: w.Tick, First: true}
	e.Source = model.ReadSource(&r)
	record := log.Layout.NewRecord()
	log.Layout.ReadDelta(&r, record, record, record)
	err := log.Layout.Unpack(log.Add(e), record, state.Exact)
	if r.Bool() {
		var recipients []state.Player
		for r.Bool() {
			recipients = append(recipients, state.Player(r.Bits(32)))
		}
		log.Address(recipients)
	}
	return cmp.Or(r.Err(), err)
}
