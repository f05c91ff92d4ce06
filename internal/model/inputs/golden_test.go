package inputs

import (
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim/transcript"
)

// This short match uses every kind of entry, note and message.
func TestASessionsPacketsAreTheGoldenOnes(t *testing.T) {
	g := roamAnd(nil)
	g.TickRate = 10
	r := newRig(t, g, sametick.Rollback, 1, meshed, withHooks(meddling()))
	compare := transcript.Take(t, r.network)
	a := r.faulty("delay=20ms", on(12), func(y *yard) { y.Gift++ })
	r.run(300 * ms)
	b := r.dial("delay=20ms", session.ClientConfig{Hello: model.Hello{Name: "Ace", Companions: []string{"Two"}}})
	r.until("joining", time.Second, func() bool { return b.joined })
	b.inputs[1].Move = 1
	b.tap()
	must(t, b.view.Orders.Send(order{N: 5, Text: strings.Repeat("go", 100)}))
	r.run(time.Second)
	b.idle = true
	r.run(200 * ms)
	b.Close()
	if r.run(400 * ms); len(r.desyncs) != 1 || len(a.view.Left) != 2 || a.view.Gift != 200 {
		t.Fatalf("the match went wrong: %d desyncs, and the leavers are %v", len(r.desyncs), a.view.Left)
	}
	compare()
}
