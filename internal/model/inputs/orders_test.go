package inputs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
)

func TestEachCommandRunsOnceAndInOrderUnderCommitAndReveal(t *testing.T) {
	runs := uint64(10)
	if testing.Short() {
		runs = 2
	}
	for seed := range runs {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { orderThroughMishaps(t, seed) })
	}
}

func orderThroughMishaps(t *testing.T, seed uint64) {
	random, g := rand.New(rand.NewPCG(seed, 0)), roamAnd(nil)
	g.TickRate = []int{3, 11, 25, 60, 144}[seed%5]
	sent, ran := map[sametick.Player][]int32{}, map[sametick.Player][]int32{}
	r := newRig(t, g, sametick.Lockstep, seed, with(sametick.Turns{Patience: 500 * ms}), sealing,
		func(cfg *session.HostConfig) { cfg.Mesh = seed%2 == 0 },
		withHooks(sametick.Hooks[yard]{AfterTick: func(y *yard, _ uint64) {
			for p, o := range y.Orders.All() {
				ran[p] = append(ran[p], o.N)
			}
		}}))
	for i := range 3 {
		r.joinAs(fmt.Sprintf("delay=%dms,loss=5%%", random.IntN(150)), session.ClientConfig{Hello: model.Hello{Companions: make([]string, i/2)}})
	}
	send := func(s *seat, n int32) {
		must(t, s.view.Orders.Send(order{N: n}))
		sent[s.me()] = append(sent[s.me()], n)
	}
	for n := range int32(30) {
		s := r.seats[random.IntN(3)]
		send(s, n)
		switch random.IntN(8) {
		case 0:
			s.idle = !s.idle
		case 1:
			s.asleep = true
			r.run(time.Duration(random.IntN(1500)) * ms)
			s.asleep = false
		case 2:
			s.link.Set(r.now, r.parse("loss=100%"))
			r.run(time.Duration(random.IntN(1500)) * ms)
			s.link.Set(r.now, s.spec)
		}
		r.run(time.Duration(100+random.IntN(200)) * ms)
	}
	for _, s := range r.seats {
		s.idle = false
		s.setLink("delay=30ms")
	}
	r.run(6 * time.Second)
	leaver := r.seats[seed%3]
	send(leaver, 30)
	leaver.Close()
	leaver.err = transport.ErrClosed
	r.run(3 * time.Second)
	r.settle()
	for p := range sent {
		if !slices.Equal(sent[p], ran[p]) || r.host.Counts.Violations > 0 {
			t.Errorf("player %d sent %v, and %v ran, with %d violations", p, sent[p], ran[p], r.host.Counts.Violations)
		}
	}
}
