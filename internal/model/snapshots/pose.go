package snapshots

import (
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// pose is how a row looked at a moment.
type pose struct {
	meta state.Meta
	// time is what the row stands at, in subticks. It falls behind the moment
	// once news of the row stops.
	time     uint64
	track    *track
	from, to int       // samples
	share    fixed.Num // of the way between them; past one when extrapolating

	reckoned bool // at replaces the position
	at       state.Point
}

func (p *pose) write(l *state.Layout, dst state.Ref) (err error) {
	switch from := p.track.sample(p.from); {
	case p.share == 0:
		err = l.Unpack(dst, from.Record, from.Form)
	case p.share < fixed.One:
		err = l.Blend(dst, from, p.track.sample(p.to), p.share)
	default:
		err = l.Extrapolate(dst, from, p.track.sample(p.to), p.share)
	}
	if p.reckoned {
		l.SetPoint(dst, p.at)
	}
	return err
}

// pose sets p to how a row looked at m, and reports whether it was there.
func (h *history) pose(p *pose, t *track, table int, m moment) bool {
	// The samples at or before the moment, and just after it.
	last := t.through(m.newest)
	at := last
	for at >= 0 && t.heading(at).tick*subticks > m.time {
		at--
	}
	if at < 0 || t.heading(at).presence != present {
		return false
	}
	*p = pose{meta: t.meta(at), time: m.time, track: t, from: at}
	switch s := h.shapes[table]; {
	case m.still:
		p.reckoned = s.Reckon > 0 && !t.heading(at).form.Exact()
		if p.reckoned {
			p.at = s.Reckoned(t.sample(at), inTicks(m.time))
		}
	case !s.Stamped() || t.heading(at).form.Exact():
		h.blend(p, at, last, table, m)
	case s.Reckon > 0:
		h.blend(p, at, last, table, m)
		h.reckon(p, s, at, m)
	default:
		p.follow(s, at, last, m)
	}
	return true
}

func inTicks(time uint64) float64 { return float64(time) / subticks }

// blend puts a pose between the samples on either side of the moment, or past the last two.
func (h *history) blend(p *pose, at, last, table int, m moment) {
	t, next, mask := p.track, at+1, uint64(1)<<table
	if at == last || !t.joins(at, next) {
		through := m.newest
		if at < last {
			through = t.heading(next).tick - 1
		}
		rested := h.last(through, t.heading(at).tick, mask, m.assumed)
		p.time = min(m.time, rested*subticks+h.reach)
		if rested > t.heading(at).tick || !t.joins(at-1, at) {
			return
		}
		at, next = at-1, at
	}
	// The row began to move only after the last snapshot that found it at rest.
	end := t.heading(next).tick
	start := h.last(end-1, t.heading(at).tick, mask, m.assumed)
	p.from, p.to, p.share = at, next, shareOf(model.Minus(p.time, start*subticks), end-start)
}

// shareOf is so many subticks as a share of so many ticks.
func shareOf(part, ticks uint64) fixed.Num {
	if ticks == 1 {
		return fixed.Num(part) * (fixed.One / subticks)
	}
	return fixed.Ratio(int(part), int(ticks)*subticks)
}

// follow poses a row that has an update interval: it takes that long to go from
// one value to the next, starting at the tick of the newer.
func (p *pose) follow(s *codec.Shape, at, last int, m moment) {
	t := p.track
	// A value may have waited some ticks for a snapshot.
	for at < last && t.joins(at, at+1) && s.Stamp(t.words(at+1))*subticks <= m.time {
		at++
	}
	stamp, from := s.Stamp(t.words(at)), at
	for from >= 0 && s.Stamp(t.words(from)) == stamp && t.joins(from-1, from) {
		from--
	}
	p.meta, p.from, p.time = t.meta(at), at, model.Minus(m.time, s.Interval*subticks)
	if share := shareOf(model.Minus(m.time, stamp*subticks), s.Interval); share < fixed.One && from != at {
		p.from, p.to, p.share = from, at, share
	}
}

// reckon moves a row along its newest line. Each time that it was given another,
// the gap between the two closes smoothly.
func (h *history) reckon(p *pose, s *codec.Shape, at int, m moment) {
	t := p.track
	p.time = min(m.time, m.newest*subticks+h.reach)
	p.reckoned, p.at = true, s.Reckoned(t.sample(at), inTicks(p.time))
	for i := at; t.joins(i-1, i) && !t.heading(i-1).form.Exact(); i-- {
		tick := t.heading(i).tick
		done := float64(model.Minus(p.time, tick*subticks)) / float64(h.converge)
		// After an outage the old line leads where the row was never shown.
		if done >= 1 || tick-h.last(tick-1, t.heading(i-1).tick, 0, m.assumed) > 3*h.converge/subticks {
			break
		}
		gap := s.Reckoned(t.sample(i-1), float64(tick)).Plus(s.Reckoned(t.sample(i), float64(tick)), -1)
		p.at = p.at.Plus(gap, 1-float64(float64(done*done)*(3-float64(2*done))))
	}
}

// joins reports whether the row moved from sample a to sample b without a jump.
func (t *track) joins(a, b int) bool {
	if a < 0 {
		return false
	}
	from, to := t.heading(a), t.heading(b)
	return from.Jumps == to.Jumps && from.presence == present && to.presence == present
}
