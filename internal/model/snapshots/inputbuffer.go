package snapshots

import (
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// maxLatePresses bounds the presses that missed their tick and wait for another.
const maxLatePresses = 8

// inputBuffer holds one player's inputs on the host, and gives Step exactly one
// on each tick, however many or few the client sends.
type inputBuffer struct {
	layout  *state.Layout
	timing  timing
	moments bool

	waiting  inputRing
	received uint64 // the newest tick so far
	run      uint64 // the low bits of the client's count of fresh starts
	decoded  state.Record

	// last is the newest input that is not in the future, without its presses.
	last       stamp
	lastRecord state.Record
	lastUsed   uint64 // the host's tick when it became so

	late            inputRing // a queue, not by tick
	lateIn, lateOut uint64

	used stamp // of the input that Step has

	// An input counts as coming later by handicap, and waits at least hold ticks.
	handicap time.Duration
	hold     uint64

	// The input with the least time to spare since the last snapshot, if any.
	tightest uint64
	slack    time.Duration
}

func newInputBuffer(p *state.Plan, f *format, t timing) inputBuffer {
	l := p.Input
	return inputBuffer{
		layout: l, timing: t, moments: f.moments, waiting: newInputRing(l, t.ring(maxPrediction)),
		decoded: l.NewRecord(), lastRecord: l.NewRecord(), late: newInputRing(l, maxLatePresses),
	}
}

// read takes a run of inputs that arrived at the time at, which is early by so
// much for the tick next. It returns the newest one's tick, and whether the
// client has taken back its earlier ones.
func (b *inputBuffer) read(r *wire.Reader, next uint64, at, early time.Duration) (newest uint64, afresh bool) {
	if run := r.Bits(runBits); run != b.run {
		clear(b.waiting.stamps)
		b.run, b.received, b.tightest, afresh = run, min(b.received, next-1), 0, true
	}
	newest = conn.Expand(r.Bits(tickBits), tickBits, next)
	count := uint64(r.Within(r.Uint(), int(min(b.timing.Ticks(inputLife), newest))))
	b.decoded.Clear()
	var s stamp
	for tick := newest + 1 - count; tick <= newest; tick++ {
		b.layout.ReadDelta(r, b.decoded, b.decoded, b.decoded)
		saw := moment{time: tick * subticks, newest: tick}
		if b.moments {
			saw = readMoment(r, tick, s)
		}
		s = stamp{tick, saw, at}
		if !r.OK() || tick <= b.received {
			continue
		}
		if slack := time.Duration(int64(tick-next))*b.timing.Tick + early - b.handicap; b.tightest == 0 || slack < b.slack {
			b.tightest, b.slack = tick, slack
		}
		if tick < next+uint64(len(b.waiting.stamps)) {
			b.received = tick
			b.keep(s, next)
		}
	}
	return newest, afresh
}

func (b *inputBuffer) keep(s stamp, next uint64) {
	if b.hold > 0 {
		s.tick = max(s.tick, next+b.hold)
	}
	// Inputs that are held back can fall on one tick. A press keeps its place, and another takes the next.
	for ; s.tick >= next; s.tick++ {
		if slot, record := b.waiting.slot(s.tick); slot.tick != s.tick || !b.layout.Pressed(record) {
			*slot = s
			record.Set(b.decoded)
			return
		}
		if !b.layout.Pressed(b.decoded) || s.tick >= next+b.hold+maxLatePresses {
			return
		}
	}
	if b.layout.Pressed(b.decoded) && next-s.tick <= b.timing.Ticks(inputLife) && b.lateIn-b.lateOut < maxLatePresses {
		slot, record := b.late.slot(b.lateIn)
		*slot = s
		record.Set(b.decoded)
		b.lateIn++
	}
	b.remember(s, b.decoded, next)
}

func (b *inputBuffer) remember(s stamp, record state.Record, tick uint64) {
	b.last, b.lastUsed = s, tick
	b.lastRecord.Set(record)
	b.layout.Release(b.lastRecord)
}

// apply gives the seat its input for tick: the one meant for it, or a press
// that came late, or a stand-in.
func (b *inputBuffer) apply(tick uint64, seat *state.Seat) {
	slot, record := b.waiting.slot(tick)
	b.used = *slot
	if slot.tick == tick {
		b.remember(*slot, record, tick)
	} else {
		b.used = stamp{tick, moment{time: b.last.saw.time + (tick-b.last.tick)*subticks, newest: tick}, b.last.at}
		if record = b.lastRecord; tick-b.lastUsed > b.timing.Ticks(model.InputHold) {
			record = b.layout.Zero()
		}
	}
	if b.lateOut < b.lateIn && !b.layout.Pressed(record) {
		slot, record = b.late.slot(b.lateOut)
		b.used = *slot
		b.lateOut++
	}
	seat.InputTick = b.used.tick
	b.layout.UnpackInput(seat.Input, record)
}

// report tells how the client's inputs have been arriving since the last snapshot, if any have.
func (b *inputBuffer) report(tick uint64) (report, bool) {
	return report{int64(b.tightest - tick), int64(b.slack / slackUnit)}, b.tightest != 0
}
