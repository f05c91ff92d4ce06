package replay

import (
	"fmt"
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// These fill in the sections of the tick that a Recorder has open.

func (r *Recorder) encode(t *state.Transcoder, v state.Ref) []byte {
	var err error
	r.value, err = t.Append(r.value[:0], v)
	r.fail(err)
	return r.value
}

func (r *Recorder) noteWrites(w *state.World, section int) {
	r.fail(r.spare.capture(w, &r.types))
	r.tick.sections[section] = appendPatch(r.tick.sections[section], &r.state, &r.spare)
	r.state, r.spare = r.spare, r.state
}

func (r *Recorder) noteSeats(w *state.World) {
	m := &r.spareSeats
	m.reset()
	for _, s := range w.Seated() {
		var flags uint32
		var input []byte
		if _, plays := slices.BinarySearch(w.Players, s.Player); plays {
			flags = seatPlays
		}
		if s.Input != (state.Ref{}) {
			flags, input = flags|seatHasInput, r.encode(r.types.Input, s.Input)
		}
		m.data = appendSeat(m.data, w, s, flags, input)
		m.endRow(row{id: state.ID(s.Player)})
	}
	if m.endTable(); m.size() > maxSeats {
		r.fail(fmt.Errorf("the players and their inputs are past the limit of %d MiB", maxSeats>>20))
	}
	r.tick.sections[seatsSection] = appendPatch(r.tick.sections[seatsSection], &r.seats, m)
	r.seats, r.spareSeats = r.spareSeats, r.seats
}

func (r *Recorder) countEvents(w *state.World, phase int) {
	r.emitted[phase] = r.emitted[phase][:0]
	for _, log := range w.Events {
		r.emitted[phase] = append(r.emitted[phase], len(log.Entries))
	}
}

func (r *Recorder) noteEvents(w *state.World) {
	section := &r.tick.sections[eventsSection]
	for field, log := range w.Events {
		for i, e := range log.Entries {
			r.recipients = r.recipients[:0]
			for _, p := range log.Recipients(e) {
				r.recipients = appendNumbers(r.recipients, uint64(p))
			}
			phase := bit(i >= r.emitted[beforeStep][field]) + bit(i >= r.emitted[duringStep][field])
			*section = event{field, phase, e.Source, e.Private, r.recipients, r.encode(r.types.Events[field], log.Value(i))}.append(*section)
		}
	}
}

func (r *Recorder) noteLists(w *state.World) {
	t := &r.tick
	t.sections[comingsSection] = appendComings(t.sections[comingsSection], w)
	for field, log := range w.Commands {
		for i, e := range log.Entries {
			t.sections[commandsSection] = command{field, e.Player, r.encode(r.types.Commands[field], log.Value(i))}.append(t.sections[commandsSection])
		}
	}
	for i, store := range w.Tables {
		if count := store.SpawnsInTick(); count > 0 {
			t.sections[spawnsSection] = appendNumbers(t.sections[spawnsSection], uint64(i), count)
		}
	}
}
