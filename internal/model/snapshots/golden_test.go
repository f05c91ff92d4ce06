package snapshots

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim/transcript"
)

// TestASessionsPacketsAreTheGoldenOnes plays a short session that uses every
// kind of packet, item and message, and compares each payload with its record.
func TestASessionsPacketsAreTheGoldenOnes(t *testing.T) {
	ending := false
	g := busy()
	g.TickRate = 10
	g.Setup = func(s *board, _ *sametick.Setup) error {
		s.Level = []uint8{1, 2, 3}
		return nil
	}
	g.Step = func(s *board, t *tick) {
		if busyStep(s, t); ending {
			t.End(sametick.Result{Player: 1, Rank: 1, Score: 7})
		}
	}
	r := newRig(t, g, 1, postOffice)
	compare := transcript.Take(t, r.network)
	s := r.dial("delay=20ms", session.ClientConfig{Hello: model.Hello{Name: "Ace", Credential: "open"}, Limits: session.Limits{Bits: 72000}})
	r.until("joining", time.Second, func() bool { return s.joined })
	box := s.inbox()
	s.input.Move = 1
	r.tap(s)
	must(t, s.view.Orders.Send(order{N: 5, Text: "go"}))
	must(t, s.Send(message{Channel: 2, Data: make([]byte, 2000)}))
	must(t, s.Send(message{Delivery: sametick.Newest, Data: []byte("hi")}))
	must(t, s.Send(message{To: 9}))
	r.state.Map[100] = 9
	r.run(600 * time.Millisecond)
	r.cut(s, 0, "delay=20ms")
	r.run(2 * time.Second)
	ending = true
	r.run(time.Second)
	if len(*box) != 3 || s.Stats().Resumes != 1 || s.sees(s).Taps != 1 || s.view.Map[100] != 9 || len(s.Results()) != 1 {
		t.Fatalf("the session went wrong: %d messages, %+v, %v", len(*box), s.Stats(), s.err)
	}
	compare()
}
