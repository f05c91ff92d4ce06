package snapshots

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model/session"
)

func TestOwnInputShowsAtOnceAndIsNeverCorrectedOnASteadyLink(t *testing.T) {
	r := newRig(t, walkAnd(func(s *board, _ *tick) { s.Clock++ }), 1)
	s := r.dial("delay=100ms", session.ClientConfig{})
	random := rand.New(rand.NewPCG(1, 1))
	s.onFrame = func() { s.input.Move = int8(random.IntN(3) - 1) }
	r.run(10 * time.Second)
	s.onFrame, s.input.Move = nil, 0
	r.run(time.Second)
	start := s.sees(s).X
	s.input.Move = 1
	if r.run(3 * s.frame); s.sees(s).X <= start || r.truth(s).X != start {
		t.Errorf("three frames after a key, the View is at %v and the host at %v, from %v", s.sees(s).X, r.truth(s).X, start)
	}
	if n := s.Stats().Corrections; n != 0 {
		t.Errorf("%d corrections", n)
	}
}

func TestStepRerunsOnlyAfterAMismatch(t *testing.T) {
	steps := 0
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		if s.Clock++; !t.Decides(sametick.Entity{}) {
			steps++
		}
	}), 1)
	s, other := r.join("delay=100ms"), r.join("delay=100ms")
	s.input.Move, other.input.Move, steps = 1, -1, 0
	if r.run(5 * time.Second); steps > 2*302 {
		t.Errorf("two clients ran Step %d times in 300 ticks", steps)
	}
}

// shove has the host push a walking player back by two, and returns the
// largest backward move that the player sees in one frame.
func shove(t *testing.T, off sametick.Techniques) fixed.Num {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("delay=80ms")
	s.SetOff(off)
	s.input.Move = 1
	r.run(time.Second)
	last, worst := s.sees(s).X, fixed.Num(0)
	s.onFrame = func() { worst, last = max(worst, last-s.sees(s).X), s.sees(s).X }
	r.truth(s).X -= 2 * fixed.One
	r.run(time.Second)
	s.input.Move = 0
	if r.run(2 * time.Second); s.sees(s).X != r.truth(s).X {
		t.Errorf("without %q, the View ends at %v and the host at %v", off, s.sees(s).X, r.truth(s).X)
	}
	if n := s.Stats().Corrections; n == 0 || n > 1 && off&sametick.Reconcile == 0 {
		t.Errorf("without %q, one shove made %d corrections", off, n)
	}
	return worst
}

func TestACorrectionIsRerunAndSmoothed(t *testing.T) {
	if jump := shove(t, 0); jump > fixed.Half {
		t.Errorf("a smoothed correction jumps by %v", jump)
	}
	if jump := shove(t, sametick.Smooth); (jump - 2*fixed.One + stride).Abs() > stride/4 {
		t.Errorf("a plain correction jumps by %v", jump)
	}
	if jump := shove(t, sametick.Smooth|sametick.Reconcile); jump < 5*fixed.Half {
		t.Errorf("with no rerun the inputs on their way should be lost too, but the jump is %v", jump)
	}
}

// shoot spawns a predicted shell for each tap, which lasts so many ticks. The
// host also spawns rows of its own in that table, which must not shift the ids.
func shoot(life uint32) *game {
	return walkAnd(func(s *board, t *tick) {
		if t.Decides(sametick.Entity{}) {
			for _, p := range t.Players() {
				s.Shells.Remove(s.Shells.Spawn(p, mover{}))
			}
		}
		for id, m := range s.Movers.Simulated() {
			if owner := s.Movers.Owner(id); t.Input(owner).Tap {
				m.Friend = s.Shells.SpawnPredicted(owner, 0, mover{X: m.X})
			}
		}
		for id, shell := range s.Shells.Simulated() {
			if shell.Taps++; shell.Taps > life {
				s.Shells.Remove(id)
			}
		}
	})
}

func TestAPredictedSpawnShowsAtOnceUnderTheHostsID(t *testing.T) {
	r := newRig(t, shoot(120), 1)
	s := r.join("delay=100ms")
	r.tap(s)
	id := s.sees(s).Friend
	if s.view.Shells.Get(id) == nil || r.state.Shells.Len() != 0 {
		t.Fatal("the shell should be in the View and not yet on the host")
	}
	s.onFrame = func() {
		if s.view.Shells.Len() != 1 || s.view.Shells.Get(id) == nil {
			t.Fatalf("at %v the shell flickered", r.now)
		}
	}
	if r.run(time.Second); r.state.Shells.Get(id) == nil || s.Stats().Corrections != 0 {
		t.Errorf("the host lacks the shell, or there were corrections: %d", s.Stats().Corrections)
	}
}

func TestAShellThatIsGoneBeforeTheHostConfirmsItLeavesNoGhost(t *testing.T) {
	r := newRig(t, shoot(4), 1)
	s := r.join("delay=150ms")
	frames := 0
	s.onFrame = func() { frames += s.view.Shells.Len() }
	r.tap(s)
	if r.run(2 * time.Second); frames != 4 || s.Stats().Corrections != 0 {
		t.Errorf("a shell of 4 ticks showed in %d frames, with %d corrections", frames, s.Stats().Corrections)
	}
}

func TestWithoutPredictedSpawnsAShellWaitsForTheHost(t *testing.T) {
	r := newRig(t, shoot(120), 1)
	s := r.join("delay=100ms")
	s.SetOff(sametick.PredictSpawns)
	r.tap(s)
	start := r.now
	if r.until("the shell", time.Second, func() bool { return s.view.Shells.Len() == 1 }); r.now-start < 180*time.Millisecond {
		t.Errorf("it showed after %v", r.now-start)
	}
}

func TestWritesToRowsThatAreNotPredictedAreDropped(t *testing.T) {
	r := newRig(t, walkAnd(func(s *board, tk *tick) {
		if tk.Decides(sametick.Entity{}) {
			return
		}
		if s.Shells.Len() != 0 || len(tk.Players()) > 1 && s.Movers.Len() == 0 {
			t.Fatal("an earlier Step's spawn or removal is still there")
		}
		s.Shells.Spawn(0, mover{})
		own := map[sametick.Entity]bool{}
		for id := range s.Movers.Simulated() {
			own[id] = true
		}
		for id, m := range s.Movers.All() {
			if own[id] {
				continue
			}
			if m.Taps++; m.Taps > 1 {
				t.Fatal("an earlier Step's write is still there")
			}
			if tk.Number()%2 == 0 {
				s.Movers.Remove(id)
			}
		}
	}), 1)
	s, other := r.join("delay=30ms"), r.join("delay=30ms")
	if r.run(time.Second); s.sees(other).Taps != 0 || s.view.Shells.Len() != 0 || s.Stats().Corrections != 0 {
		t.Errorf("the View shows %+v and %d shells", *s.sees(other), s.view.Shells.Len())
	}
}

func TestARowChangesHandsAndASharedRowIsPredictedByAll(t *testing.T) {
	g := walkAnd(func(s *board, _ *tick) {
		for _, shell := range s.Shells.Simulated() {
			shell.X += stride
		}
	})
	var ball, cart sametick.Entity
	g.Relevance = func(_ *board, _ sametick.Player, id sametick.Entity) sametick.Relevance {
		if id == ball {
			return sametick.Relevance{Priority: 1, Predict: sametick.PredictAlways}
		}
		return sametick.Relevance{Priority: 1}
	}
	r := newRig(t, g, 1)
	a, b := r.join("delay=60ms,loss=5%"), r.join("delay=60ms,loss=5%")
	ball, cart = r.state.Shells.Spawn(0, mover{}), r.state.Shells.Spawn(a.me(), mover{Wallet: 7})
	for _, owner := range []*seat{a, b, a} {
		r.state.Shells.SetOwner(cart, owner.me())
		r.run(time.Second)
		for _, s := range []*seat{a, b} {
			ahead := func(id sametick.Entity) bool { return s.view.Shells.Get(id).X > r.state.Shells.Get(id).X }
			if !ahead(ball) || ahead(cart) != (s == owner) || (s.view.Shells.Get(cart).Wallet == 7) != (s == owner) {
				t.Fatalf("player %d, with the cart owned by %d: ball ahead %t, cart ahead %t", s.me(), owner.me(), ahead(ball), ahead(cart))
			}
		}
	}
}

func TestARestartReachesEveryClient(t *testing.T) {
	g := walkAnd(func(s *board, t *tick) {
		if s.Clock++; s.Clock == 400 {
			*s = board{Clock: 1000}
			for _, p := range t.Players() {
				s.Movers.Spawn(p, mover{X: 5 * fixed.One, Friend: s.Shells.Spawn(0, mover{Taps: 9})})
			}
		}
	})
	g.Setup = func(s *board, _ *sametick.Setup) error {
		s.Level = []uint8{1, 2, 3}
		return nil
	}
	r := newRig(t, g, 1)
	a, b := r.join("delay=50ms,loss=10%"), r.join("delay=50ms")
	r.run(5 * time.Second)
	for _, s := range []*seat{a, b} {
		m := s.sees(a)
		if friend := s.view.Shells.Get(m.Friend); s.view.Movers.Len() != 2 || m.X != 5*fixed.One || friend == nil || len(s.view.Level) != 3 {
			t.Errorf("player %d sees %d movers, %+v and the level %v", s.me(), s.view.Movers.Len(), *m, s.view.Level)
		}
	}
}

func TestAClientThatPredictsKnowsWhoIsPlaying(t *testing.T) {
	var predicted int
	r := newRig(t, walkAnd(func(_ *board, t *tick) {
		if !t.Decides(sametick.Entity{}) {
			predicted = len(t.Players())
		}
	}), 1)
	r.join("delay=20ms")
	second := r.join("delay=20ms")
	if second.asleep = true; predicted != 2 {
		t.Errorf("Step on a client counts %d of 2 players", predicted)
	}
	if r.run(11 * time.Second); predicted != 1 {
		t.Errorf("Step on a client counts %d players after one of 2 timed out", predicted)
	}
}

func TestAHandoverGlides(t *testing.T) {
	r := newRig(t, walkAnd(func(s *board, _ *tick) {
		for _, shell := range s.Shells.Simulated() {
			shell.X += stride
		}
	}), 1)
	s := r.join("delay=75ms")
	cart := r.state.Shells.Spawn(0, mover{})
	r.run(time.Second)
	last := s.view.Shells.Get(cart).X
	s.onFrame = func() {
		x := s.view.Shells.Get(cart).X
		if (x - last).Abs() > 4*stride {
			t.Errorf("the cart jumped by %v strides", (x - last).Div(stride))
		}
		last = x
	}
	for _, owner := range []sametick.Player{s.me(), 0} {
		r.state.Shells.SetOwner(cart, owner)
		r.run(time.Second)
	}
}
