package inputs

import (
	"errors"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
)

func TestANewProcessTakesOverItsPlayer(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		// The old process may live on, or have died a while ago. At first the new one runs the match from tick zero.
		for seed, dead := range []time.Duration{0, 0, 200 * time.Millisecond, 8 * time.Second} {
			g := roamAnd(nil)
			g.PureSetup, g.Setup = true, func(s *yard, _ *sametick.Setup) error {
				for i := 0; seed == 0 && i < 1000; i++ {
					s.Movers.Spawn(0, mover{})
				}
				return nil
			}
			r, holder := newRig(t, g, m, uint64(seed), sessiontest.AnyPass), session.ClientConfig{Hello: model.Hello{Pass: "a"}}
			old, other := r.joinAs("delay=40ms,loss=5%", holder), r.join("delay=20ms")
			old.restive, other.restive = true, true
			r.run(time.Second)
			old.asleep = dead > 0
			r.run(dead)
			if seed == 0 && !r.host.recipe.offered(r.host) {
				t.Fatal("the match is too old for the recipe")
			}
			fresh := r.joinAs("delay=60ms,loss=5%", holder)
			if fresh.me() != old.me() || dead == 0 && !errors.Is(old.err, model.ErrReplaced) {
				t.Fatalf("seed %d: player %d became %d, and got %v", seed, old.me(), fresh.me(), old.err)
			}
			old.err, old.asleep = nil, true
			taps := r.truth(fresh).Taps
			fresh.tap()
			must(t, fresh.view.Orders.Send(order{N: 7}))
			r.settle()
			if got := r.truth(fresh); got.Taps != taps+1 || got.Orders != 7 || len(r.state.Left) > 0 || r.host.Counts.Joins != 2 {
				t.Errorf("seed %d: after %d taps the mover is %+v, and the leaves are %v", seed, taps, *got, r.state.Left)
			}
		}
	})
}
