package snapshots

import (
	"time"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// stamp is what goes with an input.
type stamp struct {
	tick uint64 // that the player gave it for
	saw  moment
	// On a host, at is when the input arrived. On a client, it is the clock's
	// offset when the input was given.
	at time.Duration
}

// inputRing holds inputs by tick.
type inputRing struct {
	stamps  []stamp
	records state.Records
}

func newInputRing(l *state.Layout, size int) inputRing {
	return inputRing{make([]stamp, size), l.NewRecords(size)}
}

// slot returns the place of a tick, which holds it if the stamp says so.
func (r *inputRing) slot(tick uint64) (*stamp, state.Record) {
	i := int(tick & uint64(len(r.stamps)-1))
	return &r.stamps[i], r.records.At(i)
}

// writeMoment encodes what a player saw at a tick, given the tick before.
func writeMoment(w *wire.Writer, s, previous stamp) {
	if previous.tick == 0 {
		w.Delta(int64(s.tick*subticks - s.saw.time))
		w.Delta(int64(s.tick - s.saw.newest))
		return
	}
	w.Int(int64(s.saw.time - previous.saw.time - subticks))
	w.Uint(s.saw.newest - previous.saw.newest)
}

func readMoment(r *wire.Reader, tick uint64, previous stamp) moment {
	if previous.tick == 0 {
		return moment{time: tick*subticks - uint64(r.Delta()), newest: tick - uint64(r.Delta())}
	}
	return moment{time: previous.saw.time + subticks + uint64(r.Int()), newest: previous.saw.newest + r.Uint()}
}
