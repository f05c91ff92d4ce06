package state

import "github.com/sametick/sametick/internal/wire"

// Player is a seat in a match. Zero is nobody.
type Player uint32

// ID names a row. From the top bit down it holds:
//
//	1   provisional: spawned in a table that no World holds yet
//	35  the tick of the spawn, so that ids sort roughly by age
//	6   the table
//	1   predicted
//	21  a count of the tick's spawns, or for a predicted id the owner's slot and the key
type ID uint64

const (
	countBits     = 21
	keyBits       = 8
	tableShift    = countBits + 1
	tickShift     = tableShift + 6
	predictedID   = ID(1) << countBits
	provisionalID = ID(1) << 63
	maxCount      = 1<<countBits - 1

	// MaxTick is the last tick that an id can hold: 18 years at 60 Hz.
	MaxTick = 1<<(63-tickShift) - 1
	// maxFields is the most Table fields in a State, and likewise the most
	// Events fields and the most Commands fields.
	maxFields = 64
	// Slots bounds the players in a match at one time. No two of them may be
	// equal modulo Slots, since a predicted id keeps no more of its owner.
	Slots = 1 << (countBits - keyBits)
)

func makeID(tick uint64, table int, low ID) ID {
	return ID(tick)<<tickShift | ID(table)<<tableShift | low
}

func (id ID) tick() uint64 { return uint64(id&^provisionalID) >> tickShift }
func (id ID) table() int   { return int(id>>tableShift) & (maxFields - 1) }

// Predicted reports whether a client could work out the id before the host.
func (id ID) Predicted() bool { return id&(predictedID|provisionalID) == predictedID }

// Key is a number for the row that is the same on every peer.
func (id ID) Key() uint64 {
	if id&provisionalID != 0 {
		return uint64(id & maxCount) // the rest is an address
	}
	return uint64(id)
}

// Write encodes id in about half of its 64 bits.
func (id ID) Write(w *wire.Writer) {
	w.Wide(id.tick())
	w.Uint(uint64(id.table()))
	id.writeLow(w)
}

func (id ID) writeLow(w *wire.Writer) {
	count := uint64(id & maxCount)
	switch {
	case w.Bool(id&predictedID != 0):
		w.Uint(count & (1<<keyBits - 1))
		w.Wide(count >> keyBits)
	case w.Bool(count < 16):
		w.Uint(count)
	default:
		w.Wide(count)
	}
}

// ReadID decodes what ID.Write wrote.
func ReadID(r *wire.Reader) ID {
	tick := r.Wide()
	return readLow(r, tick, r.Within(r.Uint(), maxFields-1))
}

func readLow(r *wire.Reader, tick uint64, table int) ID {
	if tick > MaxTick {
		r.Fail()
		return 0
	}
	if predicted := r.Bool(); predicted {
		key := r.Within(r.Uint(), 1<<keyBits-1)
		slot := r.Within(r.Wide(), Slots-1)
		return makeID(tick, table, predictedID|ID(slot<<keyBits|key))
	}
	if small := r.Bool(); small {
		return makeID(tick, table, ID(r.Within(r.Uint(), maxCount)))
	}
	return makeID(tick, table, ID(r.Within(r.Wide(), maxCount)))
}

// WriteNear is Write for a row of a table that the reader knows. It is shorter
// for a row spawned just before a tick that the reader also knows.
func (id ID) WriteNear(w *wire.Writer, tick uint64) {
	const recent = 32
	if age := tick - id.tick(); w.Bool(age < recent) {
		w.Uint(age)
	} else {
		w.Delta(int64(id.tick()))
	}
	id.writeLow(w)
}

// ReadNearID decodes what ID.WriteNear wrote.
func ReadNearID(r *wire.Reader, tick uint64, table int) ID {
	if r.Bool() {
		return readLow(r, tick-r.Uint(), table)
	}
	return readLow(r, uint64(r.Delta()), table)
}
