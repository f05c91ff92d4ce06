package snapshots

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

func TestNoTapIsLostOrDoubledAtAnyFrameRate(t *testing.T) {
	for _, fps := range []int{24, 60, 144} {
		for _, link := range []string{"delay=30ms", "delay=80ms,jitter=30ms,loss=30%,burst=3,dup=5%,reorder=5%"} {
			r := newRig(t, walkAnd(nil), uint64(fps))
			s := r.join(link)
			s.frame = state.TickLength(fps)
			for i := range 100 {
				if i%2 == 0 { // held for several frames and ticks
					s.input.Tap = true
					r.run(100 * time.Millisecond)
				}
				r.tap(s)
				r.run(100 * time.Millisecond)
			}
			if r.run(3 * time.Second); r.truth(s).Taps != 100 || s.sees(s).Taps != 100 {
				t.Errorf("%d fps on %s: of 100 taps the host has %d and the View %d", fps, link, r.truth(s).Taps, s.sees(s).Taps)
			}
		}
	}
}

func TestConstantSpeedLooksConstantAtAnyFrameRate(t *testing.T) {
	for _, fps := range []int{24, 60, 144} {
		r := newRig(t, walkAnd(nil), 1)
		s, other := r.join("delay=40ms"), r.join("delay=40ms")
		s.frame, s.input.Move, other.input.Move = state.TickLength(fps), 1, 1
		r.run(8 * time.Second)
		want, last := stride*60/fixed.Num(fps), [2]fixed.Num{s.sees(s).X, s.sees(other).X}
		s.onFrame = func() {
			for i, x := range [2]fixed.Num{s.sees(s).X, s.sees(other).X} {
				// A centimetre of precision is a quarter of a frame's move at 144 Hz.
				if step := x - last[i]; (step - want).Abs() > want/12 {
					t.Fatalf("%d fps: row %d moved by %v in a frame, not %v", fps, i, step, want)
				}
				last[i] = x
			}
		}
		r.run(5 * time.Second)
	}
}

// lead is how long before its tick the newest input reached the host.
func (r *rig) lead(s *seat) time.Duration {
	return time.Duration(int64(r.host.player(s.Player()).inputs.received-r.host.World().Tick)) * r.host.TickLength()
}

func TestInputsKeepArrivingJustInTimeWhenClocksDisagree(t *testing.T) {
	for _, drift := range []time.Duration{5, -5} { // in thousandths
		r := newRig(t, walkAnd(nil), 1)
		s := r.join("delay=50ms,jitter=2ms")
		s.onFrame = func() { s.input.Move = int8(r.now/s.frame%3) - 1 } // so that any late input shows
		for range 60 * 60 * 3 {
			// The host's ticks come sooner or later than the client's clock expects.
			r.nextTick += r.host.TickLength() * drift / 1000
			ticks := r.host.World().Tick
			r.until("a tick", time.Second, func() bool { return r.host.World().Tick > ticks })
			if lead := r.lead(s); lead > 70*time.Millisecond {
				t.Fatalf("drift %d: at %v inputs come %v early", drift, r.now, lead)
			}
		}
		if n := s.Stats().Corrections; n > 2 {
			t.Errorf("drift %d: %d inputs came late", drift, n)
		}
	}
}

func TestTheClockFollowsAChangeOfDelay(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("delay=10ms")
	s.onFrame = func() { s.input.Move = int8(r.now/s.frame%3) - 1 }
	for _, link := range []string{"delay=250ms", "delay=10ms", "delay=60ms"} {
		s.link.Set(r.now, r.spec(link))
		r.run(5 * time.Second)
		before := s.Stats().Corrections
		if r.run(2 * time.Second); s.Stats().Corrections != before || r.lead(s) > 100*time.Millisecond {
			t.Errorf("5 s after the link became %s: %d corrections, and inputs %v early", link, s.Stats().Corrections-before, r.lead(s))
		}
	}
}

func TestRepeatingInputsHidesLoss(t *testing.T) {
	corrections := func(off sametick.Techniques) int64 {
		r := newRig(t, walkAnd(nil), 1)
		s := r.join("delay=50ms,loss=10%")
		s.SetOff(off)
		s.onFrame = func() { s.input.Move = int8(r.now/s.frame%3) - 1 }
		r.run(20 * time.Second)
		return s.Stats().Corrections
	}
	if with, without := corrections(0), corrections(sametick.RepeatInputs); with > 10 || without < 60 {
		t.Errorf("%d corrections with repeats and %d without", with, without)
	}
}

func TestAMissingInputIsStoodInForOnlyBriefly(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("delay=20ms")
	s.input.Move = 1
	r.run(time.Second)
	s.asleep = true
	start := r.truth(s).X
	if r.run(4 * time.Second); r.truth(s).X-start < 28*stride || r.truth(s).X-start > 36*stride {
		t.Errorf("a silent player walked on for %d ticks", (r.truth(s).X-start)/stride)
	}
	s.asleep, start = false, r.truth(s).X
	if r.run(time.Second); s.err != nil || r.truth(s).X-start < 50*stride || r.truth(s).X-start > 60*stride {
		t.Errorf("in the second after waking, the player walked for %d ticks (%v)", (r.truth(s).X-start)/stride, s.err)
	}
}

func TestAFastClockGainsNoSpeed(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("delay=20ms")
	s.input.Move = 1
	s.onFrame = func() { s.inputs.offset += s.frame }
	start, ticks := r.truth(s).X, r.host.World().Tick
	if r.run(10 * time.Second); r.truth(s).X-start > fixed.Num(r.host.World().Tick-ticks)*stride {
		t.Errorf("the player made %d steps in %d ticks", (r.truth(s).X-start)/stride, r.host.World().Tick-ticks)
	}
}

func TestPlayGoesOnAfterTheHostStalls(t *testing.T) {
	for _, stall := range []time.Duration{time.Second, 6 * time.Second} {
		r := newRig(t, walkAnd(nil), 1)
		s, other := r.join("delay=20ms"), r.join("delay=20ms")
		r.nextTick += stall
		r.run(stall + 500*time.Millisecond)
		s.input.Move = 1
		if r.run(50 * time.Millisecond); s.sees(s).X == 0 {
			t.Errorf("after a stall of %v, a move is not predicted", stall)
		}
		if r.run(200 * time.Millisecond); s.err != nil || other.sees(s).X == 0 {
			t.Errorf("after a stall of %v, a move has not reached the other player in 250 ms (%v)", stall, s.err)
		}
	}
}

func TestTickCountersWrapOnTheWireOnly(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	r.host.World().Tick = 5<<tickBits - 400
	s, other := r.join("delay=40ms"), r.join("delay=40ms")
	s.input.Move = 1
	r.run(5 * time.Second)
	s.input.Move = 0
	if r.run(time.Second); (other.sees(s).X-30*fixed.One).Abs() > 2*stride || s.Stats().Corrections != 0 {
		t.Errorf("the mover is at %v after %d corrections", other.sees(s).X, s.Stats().Corrections)
	}
}
