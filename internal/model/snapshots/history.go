package snapshots

import (
	"time"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/model"
)

// moment is what a player was looking at.
type moment struct {
	time   uint64 // in subticks
	newest uint64 // the tick of the newest snapshot that had arrived
	// assumed has a host take every snapshot that it sent as having arrived,
	// for a moment that it chose itself.
	assumed bool
	// still shows each row's newest sample as it is, for a View that does not move.
	still bool
}

// history is the recent snapshots that one client was sent.
type history struct {
	entries []historyEntry // by tick, in a ring
	// In subticks: the longest extrapolation, and the time in which a reckoned row converges.
	reach, converge uint64
	shapes          []*codec.Shape
}

type historyEntry struct {
	tick uint64
	// complete has a bit for each table of which no changed row had to wait:
	// so a row that the snapshot left out was at rest.
	complete uint64
	applied  uint64 // on a client, the newest input that the snapshot includes
	received bool
}

func newHistory(t timing, f *format) history {
	longest := t.Ticks(4 * time.Second)
	for _, s := range f.shapes {
		longest = max(longest, 2*t.lookback(s))
	}
	return history{
		entries: make([]historyEntry, ringFor(longest)), shapes: f.shapes,
		reach: t.subticks(maxExtrapolation), converge: max(t.subticks(convergence), subticks),
	}
}

func (h *history) entry(tick uint64) *historyEntry {
	return &h.entries[tick&uint64(len(h.entries)-1)]
}

func (h *history) received(tick uint64) bool {
	e := h.entry(tick)
	return e.tick == tick && e.received
}

// last returns the newest tick up to through, and after floor, at which a
// snapshot arrived with all the tables of mask complete. Failing that, floor.
func (h *history) last(through, floor, mask uint64, assumed bool) uint64 {
	for tick := through; tick > max(floor, model.Minus(through, uint64(len(h.entries)))); tick-- {
		if e := h.entry(tick); e.tick == tick && (e.received || assumed) && e.complete&mask == mask {
			return tick
		}
	}
	return floor
}
