package owners

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/state"
)

// row is what a peer knows of one of the State's rows, beside its World.
type row struct {
	id    state.ID
	table *table
	slot  int // in outlets; zero is the global fields'

	owner  state.Player
	remote bool // the owner decides it, and not the host
	epoch  uint32
	jumps  uint8
	// value is the decider's last word, exact in form if not in fact.
	value state.Record
	// fresh says that value is from before this epoch, and so by another's clock.
	fresh bool
	// resting says that every peer has been sent value exactly.
	resting bool

	// drawn is the row as the World has it, unless stale is set.
	drawn      state.Record
	drawnJumps uint8
	stale      bool

	// What outlets send to everyone, and to those who may know more.
	public, private version

	hosted
	played
}

// version is a coarse value for outlets. Numbers count up across a roster.
type version struct {
	sample
	number uint64
}

// sample is a row as an update carries it.
type sample struct {
	state.Record
	epoch uint32
	jumps uint8
}

// hosted is the host's part of a row.
type hosted struct {
	untold  bool // it is new, or its owner has changed
	spawner state.Player
	recall  recall
	amend   *amendment // or nil
}

// recall is a row's way back from its decider to someone else.
type recall struct {
	open  bool
	to    state.Player
	claim uint64 // theirs, or zero if the host gives the row away
	void  bool   // they have since lost the right
	since time.Duration
}

// played is a client's part of a row.
type played struct {
	claim    uint64       // the number of the newest claim that awaits an answer
	grabbed  bool         // that one is a grab
	base     state.Record // what the claim started from
	recalled recall
	local    bool   // it was spawned here, and the host has not named it
	guessed  bool   // it was handed over here, and the host has not said to whom
	owed     bool   // the host is to be sent it exactly
	changed  bool   // since it was last sent exactly
	amended  uint64 // amendments that the host has yet to hear were taken

	prior      state.Record // drawn, a tick before
	priorJumps uint8
	// broken says that the row is not where its last showing led.
	broken bool
	course state.Point // of that showing, in lengths a tick
}

func (r *row) decider() state.Player {
	if r.remote {
		return r.owner
	}
	return 0
}

// setEpoch starts one, with its owner and whether they decide the row.
func (r *row) setEpoch(epoch uint32, owner state.Player, remote bool) {
	r.epoch, r.owner, r.remote = epoch, owner, remote
	r.fresh, r.stale, r.broken = true, true, true
}

// resume has Step go on from the last word.
func (r *row) resume() {
	r.drawn.Set(r.value)
	r.drawnJumps, r.stale = r.jumps, true
}

// halt keeps others from moving the row on.
func (r *row) halt() { clear(r.table.velocity(r.value)) }

// measure takes the row as Step has left it, in now, and reports whether there is anything to tell.
func (r *row) measure(now state.Record, jumps uint8, tick uint64) bool {
	t := r.table
	if t.alike(now, r.drawn) && jumps == r.drawnJumps && !t.moving(r.drawn) {
		return false
	}
	clear(t.velocity(now))
	if t.shape.Reckon > 0 && jumps == r.drawnJumps {
		t.shape.SetVelocity(now.Words, t.point(now).Plus(t.point(r.drawn), -1))
	}
	r.note(now, jumps, tick)
	return true
}

// note takes a simulated row's new value.
func (r *row) note(now state.Record, jumps uint8, tick uint64) {
	r.table.setStamp(now, tick)
	r.drawn.Set(now)
	if r.drawnJumps = jumps; r.claim == 0 {
		r.value.Set(now)
		r.jumps, r.resting, r.fresh = jumps, false, false
	}
}

// foreseen reports that a peer who has the value was would reckon its way near
// enough to the value now, and that was is less than longest ticks older.
func (t *table) foreseen(was, now state.Record, longest uint64) bool {
	stamp := t.stamp(now)
	if t.reckon == 0 || !t.moving(now) || stamp-t.stamp(was) >= longest {
		return false
	}
	place := t.layout.PlaceIn(now)
	t.layout.SetPlaceIn(now, t.layout.PlaceIn(was))
	alike := t.alike(was, now)
	t.layout.SetPlaceIn(now, place)
	there := t.shape.Reckoned(state.Sample{Record: was}, float64(stamp))
	return alike && there.Squared(t.layout.Point(place, state.Coarse)) < t.reckon*t.reckon
}

// publish makes a new version of a row in a form, unless the last will do.
// from is the row itself, and s has its tail.
func (ro *roster) publish(v *version, r *row, from state.Ref, s sample, form state.Form) {
	t := r.table
	now := t.scratch[1]
	_ = t.layout.Pack(now, from, form, v.Record) // it has just been packed exactly
	copy(t.tail(now), t.tail(s.Record))
	if v.number != 0 && v.epoch == s.epoch && v.jumps == s.jumps {
		still := t.alike(now, v.Record) && !t.moving(now) && slices.Equal(t.velocity(now), t.velocity(v.Record))
		if still || ro.simulates(r) && t.foreseen(v.Record, now, ro.timing.Ticks(refresh)) {
			return
		}
	}
	ro.versions++
	v.Set(now)
	v.epoch, v.jumps, v.number = s.epoch, s.jumps, ro.versions
}
