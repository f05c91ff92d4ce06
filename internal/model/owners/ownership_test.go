package owners

import (
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

const far = "delay=75ms,loss=5%"

func TestAnOwnRowMovesWithinATickAndOthersAreReckonedToThePresent(t *testing.T) {
	r := newRig(t, yardOf(0, nil), 1)
	a, b := r.join(far), r.join(far)
	a.input.Move = 1
	if took := r.until("moving", func() bool { return a.pawn(a.view).X > 0 }); took > 2*frame {
		t.Errorf("the pawn moved after %v", took)
	}
	r.run(2 * time.Second)
	// Shown as last heard, it would be 10 strides behind.
	for range 60 {
		r.run(frame)
		if gap := (a.pawn(a.view).X - a.pawn(b.view).X).Abs(); gap > 2*stride {
			t.Fatalf("the other player shows the pawn %v away", gap)
		}
	}
	r.settle()
}

func TestATouchedBoxMovesAtOnceAndGoesBackAtRest(t *testing.T) {
	r := newRig(t, yardOf(3, nil), 2)
	a, b, id := r.join(far), r.join(far), r.boxes()[1]
	start := *a.view.Boxes.Get(id)
	if start != *r.state.Boxes.Get(id) {
		t.Errorf("a box at rest came as %+v", start)
	}
	a.do(touch, id)
	if took := r.until("moving", func() bool { return a.view.Boxes.Get(id).X > start.X }); took > 2*frame {
		t.Errorf("the box moved after %v", took)
	}
	r.until("the other's seeing it", func() bool { return b.view.Boxes.Owner(id) == a.me() })
	b.do(touch, id)
	r.run(2 * frame)
	if owner := b.view.Boxes.Owner(id); owner != a.me() {
		t.Errorf("a touch gave a moving box to player %d", owner)
	}
	r.settle()
	for start.Speed = 7; start.Speed >= 0.05; {
		start.X, start.Speed = start.X+start.Speed/60, start.Speed*0.9
	}
	if got := r.state.Boxes.Get(id); got.X != start.X || r.state.Boxes.Owner(id) != 0 || a.Stats().Corrections > 0 {
		t.Errorf("the box rests at %v, and on one machine would at %v", got.X, start.X)
	}
}

func TestTwoGrabsOnOneTickLeaveOneHolder(t *testing.T) {
	for seed := range uint64(6) {
		t.Run("seed "+strconv.FormatUint(seed, 10), func(t *testing.T) {
			var grabbedOn []uint64
			r := newRig(t, yardOf(1, func(_ *yard, t *tick) {
				for _, p := range t.Players() {
					if in := t.Input(p); in.Do && in.Act == grab {
						grabbedOn = append(grabbedOn, t.Number())
					}
				}
			}), seed, meshed)
			a, b, c, id := r.join(far), r.join(far), r.join(far), r.boxes()[0]
			if seed%2 == 1 { // it is then a third player's, who has to be asked
				c.do(touch, id)
				r.run(300 * time.Millisecond)
			}
			r.until("one tick", func() bool { return a.side.world.Tick == b.side.world.Tick })
			a.do(grab, id)
			b.do(grab, id)
			r.run(2 * frame)
			if len(grabbedOn) != 2 || grabbedOn[0] != grabbedOn[1] || a.view.Boxes.Owner(id) != a.me() || b.view.Boxes.Owner(id) != b.me() {
				t.Fatalf("they grabbed on the ticks %v, and did not both think that they had it", grabbedOn)
			}
			r.settle()
			holder := r.state.Boxes.Owner(id)
			if holder != a.me() && holder != b.me() || !r.state.Boxes.Get(id).Held || a.Stats().Corrections+b.Stats().Corrections != 1 {
				t.Fatalf("player %d has the box, as %+v", holder, *r.state.Boxes.Get(id))
			}
			for _, try := range []act{touch, grab} {
				c.do(try, id)
				if r.settle(); r.state.Boxes.Owner(id) != holder {
					t.Errorf("act %d took a held box", try)
				}
			}
		})
	}
}

func TestAGrabLosesToAnEarlierOneByTheOwnerThatTheHostHasNotHeardOf(t *testing.T) {
	r := newRig(t, yardOf(1, nil), 3)
	slow, quick, id := r.join("delay=120ms"), r.join("delay=5ms"), r.boxes()[0]
	slow.do(touch, id)
	r.run(400 * time.Millisecond)
	slow.do(grab, id)
	quick.do(grab, id)
	if r.settle(); r.state.Boxes.Owner(id) != slow.me() || quick.Stats().Corrections != 1 {
		t.Errorf("player %d has the box", r.state.Boxes.Owner(id))
	}
}

func TestTheEventsAndPostsOfARefusedClaimComeToNothing(t *testing.T) {
	r := newRig(t, yardOf(1, nil), 4)
	slow, quick, id := r.join("delay=100ms"), r.join("delay=5ms"), r.boxes()[0]
	slow.do(touch, id)
	quick.do(touch, id)
	r.settle()
	if len(r.sent) != 1 || len(r.took) != 1 || slow.fates(sametick.Predicted) != 1 || slow.fates(sametick.Cancelled) != 1 || quick.fates(sametick.Cancelled) != 0 {
		t.Errorf("sent %v and took %v; the loser saw %+v", r.sent, r.took, slow.events)
	}
}

func TestAHandoverIsExactAndKeepsSecrets(t *testing.T) {
	const odd = fixed.One/3 + 1
	var from, to sametick.Player
	var gift sametick.Entity
	var got pawn
	r := newRig(t, yardOf(0, func(s *yard, t *tick) {
		if p := s.Pawns.Get(gift); p != nil && t.Decides(gift) && s.Pawns.Owner(gift) == from {
			p.X, p.Knocks = odd, 99
			s.Pawns.SetOwner(gift, to)
		} else if p != nil && t.Decides(gift) {
			got = *p
		}
	}), 5)
	a, b, c := r.join(far), r.join(far), r.join(far)
	from, to, gift = a.me(), b.me(), a.id()
	r.settle()
	if got.X != odd || got.Knocks != 99 || c.view.Pawns.Get(gift).Knocks != 0 || a.view.Pawns.Get(gift).Knocks != 0 {
		t.Errorf("the new owner has %+v, and a bystander %+v", got, *c.view.Pawns.Get(gift))
	}
	for id, score := range c.view.Scores.All() {
		if mine := c.view.Scores.Owner(id) == c.me(); mine != (score.Hand == 7) {
			t.Errorf("player %d's hand shows as %d to player %d", c.view.Scores.Owner(id), score.Hand, c.me())
		}
	}
}

func TestTheHostsSetOwnerTakesAHeldRow(t *testing.T) {
	var heir sametick.Player
	r := newRig(t, yardOf(1, func(s *yard, t *tick) {
		for id := range s.Boxes.All() {
			if heir != 0 && t.Decides(global) {
				s.Boxes.SetOwner(id, heir)
			}
		}
	}), 6)
	a, b, id := r.join(far), r.join(far), r.boxes()[0]
	a.do(grab, id)
	r.settle()
	heir = b.me()
	if r.settle(); r.state.Boxes.Owner(id) != heir || a.Stats().Corrections > 0 {
		t.Errorf("player %d has the box", r.state.Boxes.Owner(id))
	}
}

func TestTheHostInheritsALeaversRowsExactly(t *testing.T) {
	var last fixed.Num
	r := newRig(t, yardOf(1, nil), 7, hooked(sametick.Hooks[yard]{Leave: leaveHook(func(s *yard, p sametick.Player) {
		_, pawn := s.Pawns.OwnedBy(p)
		last = pawn.X
	})}))
	a, b, id := r.join("delay=50ms"), r.join(far), r.boxes()[0]
	a.do(grab, id)
	a.input.Move = 1
	r.run(time.Second)
	want := a.pawn(yardIn(a.side.world.World)).X
	a.Close()
	a.err = a.Err
	if r.settle(); last != want || r.state.Boxes.Owner(id) != 0 || b.view.Pawns.Len() != 1 {
		t.Errorf("the pawn left at %v, and the hook saw %v; the box is player %d's", want, last, r.state.Boxes.Owner(id))
	}
}

func TestTheHostDecidesForOneWhoIsAwayUntilTheyReturn(t *testing.T) {
	for name, away := range map[string]func(s *seat, on bool){
		"outage":    func(s *seat, on bool) { s.setLink(map[bool]string{true: "loss=100%", false: far}[on]) },
		"frozen":    func(s *seat, on bool) { s.frozen = on },
		"idle":      func(s *seat, on bool) { s.idling = on },
		"suspended": func(s *seat, on bool) { s.SetSuspended(on) },
	} {
		t.Run(name, func(t *testing.T) {
			g := yardOf(0, nil)
			g.Suspension.Policy = sametick.SuspendBot
			r := newRig(t, g, 8)
			a, b := r.join(far), r.join(far)
			away(a, true)
			b.do(knock, a.id())
			r.run(12 * time.Second)
			if p := a.pawn(b.view); p.Sum == 0 || p.X < 0 == (name == "idle") {
				t.Errorf("while its player is away, the pawn is %+v", *p)
			}
			away(a, false)
			r.until("the pawn's return", func() bool { return a.side.decides(a.side.find(idOf(a.id()))) && r.host.present(a.Player()) != nil })
			r.settle()
			was := a.pawn(r.state).X
			a.input.Move = 1
			r.run(time.Second)
			if r.settle(); a.pawn(r.state).X < was+50*stride || a.pawn(a.view).Sum != r.sums[a.id()] || len(r.took) != 1 {
				t.Errorf("after its player's return, the pawn is %+v", *a.pawn(r.state))
			}
		})
	}
}

func TestAPauseLeavesRowsWithTheirOwners(t *testing.T) {
	g := yardOf(0, nil)
	g.Suspension.Policy = sametick.SuspendPause
	r := newRig(t, g, 9)
	a, b := r.join(far), r.join(far)
	b.input.Move = 1
	a.SetSuspended(true)
	r.run(time.Second)
	tick, x := r.host.Live.Tick, b.pawn(b.view).X
	if r.run(5 * time.Second); r.host.Live.Tick != tick || b.pawn(b.view).X != x {
		t.Fatal("the match did not stand still")
	}
	a.SetSuspended(false)
	if took := r.until("moving on", func() bool { return b.pawn(b.view).X > x+stride }); took > 600*time.Millisecond || b.Stats().Corrections > 0 {
		t.Errorf("the other player moved on after %v and %d corrections", took, b.Stats().Corrections)
	}
	r.settle()
}

func TestPlayGoesOnAfterTheHostStalls(t *testing.T) {
	for _, stall := range []time.Duration{400 * time.Millisecond, 2 * time.Second, 6 * time.Second} {
		r := newRig(t, yardOf(0, nil), 10, meshed)
		a, b := r.join(far), r.join(far)
		a.input.Move = 1
		r.due += stall
		r.run(stall + 7*time.Second)
		if lead := int64(a.side.world.Tick - r.host.Live.Tick); lead < -3 || lead > 3 || (a.pawn(a.view).X-a.pawn(b.view).X).Abs() > 3*stride {
			t.Errorf("after a stall of %v the client is %d ticks ahead, at %v and seen at %v", stall, lead, a.pawn(a.view).X, a.pawn(b.view).X)
		}
		r.settle()
	}
}
