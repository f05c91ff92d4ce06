package owners

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
)

// The pawn pays for each deed, and its player is cut off again and again just after a loss.
func TestATakeoverKeepsADeedAndItsCostOrNeither(t *testing.T) {
	for name, deed := range map[string]func(s *yard, from sametick.Entity){
		"post":  func(s *yard, from sametick.Entity) { s.Blows.Post(from, global, blow{1}) },
		"event": func(s *yard, from sametick.Entity) { s.Took.Emit(from, blow{1}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, yardOf(0, func(s *yard, t *tick) {
				for id, p := range s.Pawns.Simulated() {
					for i := 0; t.Input(s.Pawns.Owner(id)).Move != 0 && i < 20; i++ { // more than the stream repeats unasked
						p.Gift++
						deed(s, id)
					}
				}
			}), 1)
			a := r.join("delay=50ms")
			a.input.Move = 1
			for round := range 16 {
				r.run(time.Second)
				a.setLink("loss=100%")
				r.run(time.Duration(round/4*5) * frame)
				a.setLink("delay=50ms") // long enough for an update, but not to repair the stream
				r.run(time.Duration(1+round%4) * frame)
				a.setLink("loss=100%")
				r.until("the takeover", func() bool { return r.host.present(a.Player()) == nil })
				r.run(3 * frame)
				if paid, done := a.pawn(r.state).Gift, r.took[1]; paid != int64(done) || paid == 0 {
					t.Fatalf("after takeover %d the pawn has paid for %d, and done %d", round, paid, done)
				}
				a.setLink("delay=50ms")
				r.until("the return", func() bool { return r.host.present(a.Player()) != nil })
			}
		})
	}
}

func TestManyRowsAndAnEventEachTickStayWithinTheLimits(t *testing.T) {
	r := newRig(t, yardOf(0, func(s *yard, _ *tick) {
		for _, sp := range s.Sparks.Simulated() {
			sp.Age %= 2
		}
		for id := range s.Pawns.Simulated() {
			if s.Sent.Emit(id, blow{}); s.Sparks.Len() < 250 {
				s.Sparks.SpawnPredicted(s.Pawns.Owner(id), 0, spark{})
			}
		}
	}), 2)
	a := r.join("delay=20ms")
	r.run(12 * time.Second)
	if g := r.host.player(a.Player()); a.err != nil || g.credit < deedBurst/2 {
		t.Errorf("the client has %d bytes of credit, and the error %v", g.credit, a.err)
	}
}
