package inputs

import (
	"errors"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// crowded is a game with so many more movers.
func crowded(n int) *game {
	g := roamAnd(nil)
	g.Setup = func(s *yard, _ *sametick.Setup) error {
		for range n {
			s.Movers.Spawn(0, mover{X: fixed.One * 13 / 4})
		}
		return nil
	}
	return g
}

// faulty joins a client whose Step also does this, on the ticks that when picks.
func (r *rig) faulty(link string, when func(tick uint64) bool, do func(*yard)) *seat {
	s := r.dial(link, session.ClientConfig{Tamper: func(w *state.World) {
		if when(w.Tick) {
			do(state.As[yard](w.Root()))
		}
	}})
	s.trusting = true
	return s
}

func on(tick uint64) func(uint64) bool { return func(t uint64) bool { return t == tick } }

func shove(y *yard) {
	i := 0
	for _, m := range y.Movers.All() {
		if i++; i == 42 {
			m.X += fixed.One / 4
		}
	}
}

func TestADesyncIsTracedToItsTickAndFieldAndMended(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		// The larger State is kept on few ticks, so the host has to rebuild the one that it needs.
		for _, movers := range []int{50, 6000} {
			r := newRig(t, crowded(movers), m, 1)
			a := r.join("delay=10ms")
			at := r.host.script.closed + 307
			s := r.faulty("delay=50ms,jitter=10ms,loss=5%", on(at), shove)
			a.restive, s.restive = true, true
			r.until("the fault", time.Minute, func() bool { return s.View().Tick >= at })
			r.until("catching it", 300*ms, func() bool { return s.Stats().Desyncs > 0 })
			r.until("explaining it", time.Minute, func() bool { return len(r.desyncs) > 0 })
			d, own := r.desyncs[0], model.TypedDesync[yard](s.Desync)
			if d.Tick != at || d.Player != s.me() || d.Text != "Movers[41].X: 3.25 here, 3.5 on player 2" || own.Text != "Movers[41].X: 3.5 here, 3.25 on the host" {
				t.Fatalf("on tick %d of %d: %q and %q", d.Tick, at, d.Text, own.Text)
			}
			if shove(d.Host); d.Host.Mix != d.Client.Mix || own.Host.Movers.Len() != movers+2 {
				t.Error("the States that were kept are not those")
			}
			r.settle()
			taps := 0
			for _, e := range s.events {
				if e.Status == sametick.Confirmed && s.view.Movers.Owner(e.Source) == s.me() {
					taps++
				}
			}
			if s.Stats().Desyncs != 1 || taps != int(r.truth(s).Taps) {
				t.Errorf("%d desyncs, and %d events for %d taps", s.Stats().Desyncs, taps, r.truth(s).Taps)
			}
			if testing.Short() {
				break
			}
		}
	})
}

func TestADesyncThatHealsByItselfIsStillCaught(t *testing.T) {
	r := newRig(t, roamAnd(func(s *yard, _ *tick) { s.Gift = 0 }), sametick.Lockstep, 1)
	r.faulty("delay=200ms", on(200), func(y *yard) { y.Gift = 5 })
	if r.run(8 * time.Second); len(r.desyncs) != 1 || r.desyncs[0].Tick != 200 || r.desyncs[0].Path != "Gift" {
		t.Errorf("got %+v", r.desyncs)
	}
}

func TestADesyncThatIsReportedLateIsExplainedOnALaterTick(t *testing.T) {
	r := newRig(t, crowded(50), sametick.Bucket, 1)
	s := r.faulty("delay=20ms", on(200), shove)
	r.until("the tick before", time.Minute, func() bool { return r.host.script.closed == 198 })
	s.setLink("loss=100%")
	r.run(8 * time.Second)
	s.setLink("delay=20ms")
	if r.run(8 * time.Second); len(r.desyncs) != 1 || r.desyncs[0].Tick <= 200 || r.desyncs[0].Path != "Movers[41].X" {
		t.Errorf("got %+v", r.desyncs)
	}
	r.settle()
}

func TestAClientThatAlwaysDesyncsCostsLittle(t *testing.T) {
	r := newRig(t, crowded(50), sametick.Rollback, 1)
	a := r.join("delay=20ms")
	s := r.faulty("delay=20ms", func(uint64) bool { return true }, shove)
	r.run(3 * time.Second)
	between(t, "the other's stalls", a.over(time.Minute).Stalls, 0, 0)
	between(t, "the desyncs that were looked into", len(r.desyncs), 4, 9)
	for _, d := range r.desyncs {
		if d.Path != "Movers[41].X" || s.err != nil {
			t.Errorf("%q, %v", d.Text, s.err)
		}
	}
}

func TestADesyncedClientCanBeDropped(t *testing.T) {
	r := newRig(t, crowded(50), sametick.Lockstep, 1, with(sametick.Turns{DropDesynced: true}))
	s := r.faulty("delay=20ms", on(100), shove)
	if r.run(4 * time.Second); !errors.Is(s.err, model.ErrDesynced) || s.Desync == nil || len(r.desyncs) != 1 || r.state.Left[0].Why != uint8(sametick.Desynced) {
		t.Errorf("%v, and the leavers are %v", s.err, r.state.Left)
	}
}

func TestAnEndThatOnlyOneClientReachesIsADesync(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1)
		s := r.dial("delay=150ms", session.ClientConfig{Tamper: func(w *state.World) { w.Ended = w.Tick == 200 }})
		s.trusting, s.restive = true, true
		if r.run(8 * time.Second); len(r.desyncs) != 1 || r.desyncs[0].Text != "Tick.End: not called here, called on player 1" {
			t.Errorf("got %+v", r.desyncs)
		}
		r.settle()
	})
}

func TestADesyncOnTheLastTickIsKnownToTheClient(t *testing.T) {
	r := newRig(t, roamAnd(func(_ *yard, t *tick) {
		if t.Number() == 200 {
			t.End()
		}
	}), sametick.Lockstep, 1)
	s := r.faulty("delay=50ms", on(200), func(y *yard) { y.Gift++ })
	if r.run(5 * time.Second); !errors.Is(s.err, model.ErrEnded) || s.Stats().Desyncs != 1 || s.Desync.Tick != 200 || s.Desync.Host != nil {
		t.Errorf("%v, %+v", s.err, s.Desync)
	}
}
