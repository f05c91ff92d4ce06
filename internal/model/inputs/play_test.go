package inputs

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
)

func TestLockstepsDelayFollowsTheSlowestLink(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Lockstep, 1)
	a, b := r.join("delay=5ms"), r.join("delay=5ms")
	r.run(3 * time.Second)
	between(t, "the delay on short links", a.delay(), 10*ms, 70*ms)
	b.setLink("delay=150ms")
	r.run(6 * time.Second)
	between(t, "the near player's delay", a.delay(), 300*ms, 400*ms)
	between(t, "the far player's delay", b.delay(), 300*ms, 400*ms)
	between(t, "the stalls once it has adapted", a.over(5*time.Second).Stalls, 0, 0)
	b.setLink("delay=5ms")
	r.run(6 * time.Second)
	between(t, "the delay afterwards", a.delay(), 10*ms, 70*ms)
	if a.Stats().Rollbacks+b.Stats().Rollbacks != 0 {
		t.Error("lockstep guessed")
	}
}

func TestLockstepSlowsForASlowMachineAndRecovers(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Lockstep, 1)
	a, slow := r.join("delay=10ms"), r.join("delay=10ms")
	slow.cost = 22 * ms // so it manages 45 ticks a second
	r.run(15 * time.Second)
	got := a.over(30 * time.Second)
	between(t, "the ticks in a second", got.Included/30, 34, 46)
	between(t, "the stalls", got.Stalls, 0, got.Ticks/25)
	if !r.host.script.playing(slow.Player()).awaited {
		t.Error("the slow machine was left behind")
	}
	slow.cost = 0
	r.run(25 * time.Second)
	between(t, "the ticks in a second afterwards", a.over(5*time.Second).Included/5, 59, 61)
}

func TestUnderBucketATerribleLinkHoldsUpNobody(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Bucket, 1)
	a, b := r.join("delay=30ms"), r.join("delay=30ms")
	r.run(3 * time.Second)
	usual := a.delay()
	b.setLink("delay=500ms,jitter=150ms,loss=40%,burst=5")
	b.restive = true
	got := a.over(20 * time.Second)
	between(t, "the stalls", got.Stalls, 0, 0)
	between(t, "the ticks", got.Included, 1199, 1201)
	between(t, "the delay", a.delay(), usual, usual)
	r.settle()
}

func TestALateTapTakesTheNextTurn(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Bucket, 1)
	s := r.join("delay=20ms")
	s.setLink("loss=100%")
	s.tap()
	s.tap()
	given := s.Stats().Given
	if r.run(300 * ms); r.host.script.closed <= given || r.truth(s).Taps != 0 {
		t.Fatal("the turn should have gone by")
	}
	s.setLink("delay=20ms")
	if r.settle(); r.truth(s).Taps != 2 {
		t.Errorf("%d taps of 2", r.truth(s).Taps)
	}
}

func TestRollbacksDelayIsAutomaticOrSetMidMatch(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Rollback, 1)
	a, b := r.join("delay=2ms"), r.join("delay=2ms")
	between(t, "the delay on a short link", a.delay(), 0, 0)
	b.setLink("delay=60ms")
	r.run(4 * time.Second)
	between(t, "the delay on a longer one", a.delay(), 30*ms, 35*ms)
	for _, asked := range []time.Duration{100 * ms, -1, 50 * ms} {
		must(t, a.SetInputDelay(asked))
		taps := a.sees(a).Taps
		for range 20 {
			a.tap()
		}
		if r.run(time.Second); r.truth(a).Taps != taps+20 {
			t.Errorf("%d taps of 20 while the delay changed", r.truth(a).Taps-taps)
		}
		between(t, "the delay", a.delay(), asked-ms, asked+ms)
		r.run(time.Second)
	}
	must(t, a.SetInputDelay(0))
	a.setLink("delay=200ms")
	b.setLink("delay=200ms")
	r.run(8 * time.Second)
	between(t, "the delay on links that are longer than the window", a.delay(), 200*ms, 370*ms)
	between(t, "the stalls there", a.over(5*time.Second).Stalls, 0, 0)
	if a.SetInputDelay(time.Minute) == nil {
		t.Error("a minute's delay was taken")
	}
}

func TestUnderRollbackTheFurthestPlayerCoversTheirOwnLink(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Rollback, 1)
	a, _, far := r.join("delay=10ms"), r.join("delay=10ms"), r.join("delay=350ms")
	r.run(5 * time.Second)
	between(t, "a near player's delay", a.delay(), 0, 35*ms)
	between(t, "a near player's stalls", a.over(5*time.Second).Stalls, 0, 0)
	between(t, "the far player's stalls", far.over(5*time.Second).Stalls, 0, 0)
}

func TestTheMatchWaitsOnlySoLongForASilentPlayer(t *testing.T) {
	for _, m := range []sametick.Model{sametick.Lockstep, sametick.Rollback} {
		r := newRig(t, roamAnd(nil), m, 1, with(sametick.Turns{Patience: 2 * time.Second}))
		a, b := r.join("delay=20ms"), r.join("delay=20ms")
		b.inputs[0].Move = 1
		r.run(time.Second)
		b.asleep = true
		between(t, "the stalls", a.over(6*time.Second).Stalls, 120, 145)
		stood := r.truth(b).X
		if r.run(time.Second); r.truth(b).X != stood {
			t.Error("the silent player still moves")
		}
		b.asleep = false
		r.run(3 * time.Second)
		between(t, "the delay on returning", b.delay(), 0, 120*ms)
		// Coming back for a moment does not buy the time again.
		stalls := int64(0)
		for range 10 {
			b.asleep = true
			stalls += a.over(1500 * ms).Stalls
			b.asleep = false
			stalls += a.over(500 * ms).Stalls
		}
		between(t, "the stalls from a player who comes and goes", stalls, 1, 1200/5)
		r.settle()
	}
}

func TestALoopThatBlocksHoldsUpNobodyAndResumesAtThePresent(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1)
		a, b := r.join("delay=20ms"), r.join("delay=20ms")
		a.restive, b.idle = true, true
		between(t, "the stalls", a.over(20*time.Second).Stalls, 0, 3)
		b.idle = false
		b.oneFrame()
		between(t, "the tick in the View", b.View().Tick, r.host.script.closed-10, r.host.script.closed+10)
		if r.settle(); len(b.events) == 0 || int(r.truth(a).Taps) != len(slices.DeleteFunc(b.events, func(e sametick.Event[bang]) bool { return e.Status != sametick.Confirmed })) {
			t.Error("events were lost")
		}
	})
}

func TestAnyFrameRateKeepsSpeedConstantAndTapsWhole(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		for _, rate := range []time.Duration{24, 144} {
			r := newRig(t, roamAnd(nil), m, 1)
			s := r.dial("delay=20ms", session.ClientConfig{})
			s.frame, s.inputs[0].Move = time.Second/rate, 1
			r.run(8 * time.Second)
			last, want := s.sees(s).X, stride.Float()*60/float64(rate)
			s.onFrame = func() {
				between(t, "a frame's move", (s.sees(s).X - last).Float(), want*0.9, want*1.1)
				last = s.sees(s).X
			}
			for range 30 {
				s.tap()
				r.run(40 * ms)
			}
			if r.run(time.Second); r.truth(s).Taps != 30 {
				t.Errorf("%d taps of 30 at %d frames a second", r.truth(s).Taps, rate)
			}
		}
	})
}

func TestACorrectionGlides(t *testing.T) {
	jump := func(off sametick.Techniques) (largest float64) {
		r := newRig(t, roamAnd(nil), sametick.Rollback, 1)
		a, b := r.joinAs("delay=40ms", session.ClientConfig{Off: off}), r.joinAs("delay=40ms", undelayed)
		last := a.sees(b).X
		a.onFrame = func() { largest, last = max(largest, (a.sees(b).X-last).Float()), a.sees(b).X }
		b.inputs[0].Move = 1
		r.run(time.Second)
		r.settle()
		return largest / stride.Float()
	}
	between(t, "the largest step in strides, without smoothing", jump(sametick.Smooth), 4, 8)
	between(t, "the largest step in strides", jump(0), 1, 2.2)
}

func TestEachEventHasOneFate(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		// Whether a tap is heard depends on the other player, so guesses go wrong.
		r := newRig(t, roamAnd(func(s *yard, t *tick) {
			for id := range s.Movers.All() {
				if p := s.Movers.Owner(id); t.Input(p).Tap && t.Input(3-p).Move == 0 {
					s.Bangs.EmitTo(id, bang{-int64(p)}, p)
					s.Bangs.Emit(sametick.Entity{}, bang{})
				}
			}
		}), m, 1)
		a, b := r.joinAs("delay=60ms,loss=10%", undelayed), r.joinAs("delay=60ms,loss=10%", undelayed)
		a.restive, b.restive = true, true
		r.run(30 * time.Second)
		r.settle()
		open, counts, public := map[uint64]bool{}, map[sametick.EventStatus]int{}, uint32(0)
		for _, e := range a.events {
			if e.First == open[e.ID] || e.Value.N == -2 || e.Value.N == 0 && e.Status != sametick.Confirmed {
				t.Fatalf("%+v is out of place", e)
			}
			if open[e.ID], counts[e.Status] = e.Status == sametick.Predicted, counts[e.Status]+1; e.Status == sametick.Confirmed && e.Value.N > 0 {
				public++
			}
		}
		for id, still := range open {
			if still {
				t.Errorf("event %d never met its fate", id)
			}
		}
		if guesses := m == sametick.Rollback; public != r.truth(a).Taps+r.truth(b).Taps || (counts[sametick.Cancelled] > 0) != guesses || (counts[sametick.Predicted] > 0) != guesses {
			t.Errorf("%v, and %d of %d taps", counts, public, r.truth(a).Taps+r.truth(b).Taps)
		}
	})
}

func TestCommandsArePendingUntilTheyRunOnceInOrder(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1, meshed)
		r.join("delay=10ms")
		s := r.join("delay=80ms,loss=20%")
		var shown []sametick.Sent[order]
		s.onFrame = func() { shown = slices.AppendSeq(shown, s.view.Orders.Sent()) }
		want := int64(0)
		for n := range 12 {
			o := order{N: int32(n), Text: strings.Repeat("x", n%3/2*45000)}
			must(t, s.view.Orders.Send(o))
			want = want*3 + int64(o.N) + int64(len(o.Text))
		}
		if s.oneFrame(); len(shown) != 12 || !shown[11].First || shown[11].Status != sametick.CommandPending || shown[11].Value.N != 11 {
			t.Fatalf("the next frame shows %d", len(shown))
		}
		r.until("the last command", time.Minute, func() bool { return r.truth(s).Orders == want })
		r.settle()
		ran := slices.DeleteFunc(shown, func(c sametick.Sent[order]) bool { return c.Status == sametick.CommandPending })
		for n, c := range ran {
			if c.Status != sametick.CommandRan || int(c.Value.N) != n || c.First || len(ran) != 12 {
				t.Fatalf("fate %d of %d is %v", n, len(ran), c.Status)
			}
		}
		must(t, s.view.Orders.Send(order{}))
		r.host.Stop()
		shown = nil
		if r.run(3 * time.Second); shown[len(shown)-1].Status != sametick.CommandDropped {
			t.Errorf("at the end: %+v", shown[len(shown)-1])
		}
	})
}

func TestCommandsSentJustBeforeLeavingRun(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		heard := 0
		r := newRig(t, roamAnd(nil), m, 1, withHooks(sametick.Hooks[yard]{AfterTick: func(s *yard, _ uint64) {
			for range s.Orders.All() {
				heard++
			}
		}}))
		s := r.join("delay=20ms")
		must(t, errors.Join(s.view.Orders.Send(order{}), s.view.Orders.Send(order{})))
		s.Close()
		if r.run(time.Second); heard != 2 || len(r.state.Left) != 1 {
			t.Errorf("%d of 2 ran, and the leavers are %v", heard, r.state.Left)
		}
	})
}

func TestTheEndComesOnlyWhenItIsFinal(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(func(_ *yard, t *tick) {
			if t.Input(1).Tap && t.Input(2).Move == 0 {
				t.End(sametick.Result{Player: 1, Rank: 1})
			}
		}), m, 1)
		a, b := r.joinAs("delay=50ms", undelayed), r.joinAs("delay=50ms", undelayed)
		b.inputs[0].Move = 1
		r.run(40 * ms)
		a.tap()
		if r.run(2 * time.Second); a.err != nil || r.host.Ended() || a.View().Ended {
			t.Fatalf("a guess ended the match: %v", a.err)
		}
		b.inputs[0].Move = 0
		r.run(time.Second)
		a.tap()
		r.run(2 * time.Second)
		for _, s := range r.seats {
			if !errors.Is(s.err, model.ErrEnded) || len(s.Results()) != 1 || s.View().Hash() != r.host.World().Hash() || !r.host.Done() {
				t.Errorf("player %d: %v, %v", s.Player(), s.err, s.Results())
			}
		}
	})
}

func TestNothingAllocatesOnceRunning(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1, meshed, withHooks(sametick.Hooks[yard]{AfterTick: func(*yard, uint64) {}}))
		for range 3 {
			r.join("delay=40ms,jitter=5ms,loss=5%").restive = true
		}
		r.hashes = nil
		r.run(2 * time.Minute)
		// Now and then one of the hundreds of Worlds still meets a new high-water mark.
		between(t, "the allocations in 600 ticks", testing.AllocsPerRun(1, func() { r.run(10 * time.Second) }), 0, 100)
	})
}

func TestNothingIsQueuedOnlyOnceTheCommandsHaveRun(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1)
		s := r.join("delay=30ms,loss=20%")
		for _, s.idle = range []bool{false, true} {
			was := r.truth(s).Orders
			must(t, s.view.Orders.Send(order{N: 1}))
			if r.until("the queue emptying", 5*time.Second, func() bool { return s.Stats().Queued == 0 }); r.truth(s).Orders == was {
				t.Errorf("the command has not run (idle: %t)", s.idle)
			}
		}
	})
}

func TestATapInALongOutageIsNoSurpriseAfterIt(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1)
		s := r.join("delay=30ms")
		s.setLink("loss=100%")
		r.run(4 * time.Second)
		s.tap()
		r.run(4 * time.Second)
		s.setLink("delay=30ms")
		r.run(7 * time.Second)
		if r.settle(); r.truth(s).Taps != 0 {
			t.Error("it ran")
		}
	})
}
