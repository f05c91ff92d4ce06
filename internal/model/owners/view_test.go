package owners

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// steps runs so many of a client's frames, and gives the least and the most that it showed a pawn move in one.
func (s *seat) steps(of *seat, frames int) (least, most fixed.Num) {
	least, most = fixed.Int(1000), fixed.Int(-1000)
	for i, was := 0, fixed.Num(0); i <= frames; i++ {
		for due := s.next; s.next == due; {
			s.rig.advance()
		}
		now := of.pawn(s.view).X
		if i > 0 {
			least, most = min(least, now-was), max(most, now-was)
		}
		was = now
	}
	return least, most
}

func TestConstantSpeedLooksConstantAtAnyFrameRate(t *testing.T) {
	for _, rate := range []int{24, 60, 144} {
		r := newRig(t, yardOf(0, nil), 1)
		a, b := r.join(far), r.join(far)
		a.input.Move, a.pace, b.pace = 1, time.Second/time.Duration(rate), time.Second/time.Duration(rate)
		r.run(3 * time.Second)
		want := stride * 60 / fixed.Num(rate)
		for _, s := range []*seat{a, b} {
			if least, most := s.steps(a, 2*rate); least < want*9/10 || most > want*11/10 {
				t.Errorf("at %d Hz player %d saw steps from %v to %v, and should of %v", rate, s.me(), least, most, want)
			}
		}
	}
}

func TestAWrongGuessIsSmoothedAway(t *testing.T) {
	worst := func(off sametick.Techniques) fixed.Num {
		r := newRig(t, yardOf(0, nil), 2)
		a, b := r.join("delay=75ms"), r.join("delay=75ms")
		b.SetOff(off)
		a.input.Move = 1
		r.run(time.Second)
		a.input.Move = 0
		least, _ := b.steps(a, 60)
		r.settle()
		return -least
	}
	if smooth, abrupt := worst(0), worst(sametick.Smooth); smooth > 3*stride || abrupt < 8*stride {
		t.Errorf("a pawn that had stopped came back by %v in a frame, and by %v without smoothing", smooth, abrupt)
	}
}

func TestAPawnDoesNotLeapOnJoining(t *testing.T) {
	r := newRig(t, yardOf(0, nil), 3)
	a := r.dial("delay=75ms", "")
	a.input.Move = 1
	r.until("joining", func() bool { return a.joined })
	if _, most := a.steps(a, 30); most > 2*stride || a.pawn(a.view).X > 33*stride {
		t.Errorf("in 30 frames it went %v, and %v in one", a.pawn(a.view).X, most)
	}
}
