package snapshots

import (
	"time"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// moment is what a player was looking at.
type moment struct {
	time   uint64 // in subticks
	newest uint64 // the tick of the newest snapshot that had arrived
	// assumed has a host take every snapshot that it sent as having arrived,
	// for a moment that it chose itself.
	assumed bool
}

// history is the recent snapshots that one client was sent.
type history struct {
	entries []historyEntry // by tick, in a ring
	reach   uint64         // the longest extrapolation, in subticks
	// samples is the most that a track keeps. A host uses no older baseline,
	// so the client, which has no more samples than it, still has that one.
	samples int
}

type historyEntry struct {
	tick uint64
	// complete has a bit for each table of which no changed row had to wait:
	// so a row that the snapshot left out was at rest.
	complete uint64
	applied  uint64 // on a client, the newest input that the snapshot includes
	received bool
}

func newHistory(t timing) history {
	return history{
		entries: make([]historyEntry, t.ring(4*time.Second)),
		reach:   t.subticks(maxExtrapolation),
		samples: t.ring(2*time.Second) - 1,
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
	for tick := through; tick > max(floor, before(through, uint64(len(h.entries)))); tick-- {
		if e := h.entry(tick); e.tick == tick && (e.received || assumed) && e.complete&mask == mask {
			return tick
		}
	}
	return floor
}

// pose is how a row looked at a moment.
type pose struct {
	meta state.Meta
	// time is what the row stands at, in subticks. It falls behind the moment
	// once news of the row stops.
	time     uint64
	from, to state.Sample
	share    fixed.Num // of the way between them; past one when extrapolating
}

func (p *pose) write(l *state.Layout, dst state.Ref) error {
	switch {
	case p.share == 0:
		return l.Unpack(dst, p.from.Record, p.from.Form)
	case p.share < fixed.One:
		return l.Blend(dst, p.from, p.to, p.share)
	}
	return l.Extrapolate(dst, p.from, p.to, p.share)
}

// pose works out how a row looked at m, if it was there.
func (h *history) pose(t *track, table int, m moment) (pose, bool) {
	// The samples just after the moment, at or before it, and before that.
	next, at, previous := -1, -1, -1
	for i := t.count - 1; i >= 0 && previous < 0; i-- {
		switch s := t.heading(i); {
		case s.tick > m.newest || !m.assumed && !s.received && !h.received(s.tick):
		case s.tick*subticks > m.time:
			next = i
		case at < 0:
			at = i
		default:
			previous = i
		}
	}
	if at < 0 || t.heading(at).presence != present {
		return pose{}, false
	}
	p, mask := pose{meta: t.meta(at), time: m.time, from: t.sample(at)}, uint64(1)<<table
	if !t.joins(at, next) {
		through := m.newest
		if next >= 0 {
			through = t.heading(next).tick - 1
		}
		rested := h.last(through, t.heading(at).tick, mask, m.assumed)
		p.time = min(m.time, rested*subticks+h.reach)
		if rested > t.heading(at).tick || !t.joins(previous, at) {
			return p, true
		}
		at, next = previous, at
	}
	// The row began to move only after the last snapshot that found it at rest.
	end := t.heading(next).tick
	start := h.last(end-1, t.heading(at).tick, mask, m.assumed)
	p.from, p.to = t.sample(at), t.sample(next)
	p.share = fixed.Ratio(int(before(p.time, start*subticks)), int(end-start)*subticks)
	return p, true
}

// joins reports whether the row moved from sample a to sample b without a jump.
func (t *track) joins(a, b int) bool {
	if a < 0 || b < 0 {
		return false
	}
	from, to := t.heading(a), t.heading(b)
	return from.jumps == to.jumps && from.presence == present && to.presence == present
}
