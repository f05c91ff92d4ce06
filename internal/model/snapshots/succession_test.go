package snapshots

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
)

var holder = session.ClientConfig{Hello: model.Hello{Pass: "a"}}

func TestANewProcessTakesOverItsPlayer(t *testing.T) {
	for seed, dead := range []time.Duration{0, 5 * time.Second} {
		comings := 0
		r := newRig(t, walkAnd(func(s *board, t *tick) {
			if !t.Decides(sametick.Entity{}) {
				return
			}
			for _, p := range t.Joined() {
				s.Hands.Spawn(p, note{N: int64(p)})
				comings++
			}
			for range t.Left() {
				comings++
			}
		}), uint64(seed), sessiontest.AnyPass)
		old, other := r.dial("delay=40ms,loss=5%", holder), r.join("delay=20ms")
		r.tap(old)
		r.run(time.Second)
		old.asleep = dead > 0
		r.run(dead)
		fresh := r.dial("delay=60ms", holder)
		r.run(3 * time.Second)
		if !fresh.joined || fresh.me() != old.me() || dead == 0 && !errors.Is(old.err, model.ErrReplaced) {
			t.Fatalf("player %d became %d, with the errors %v and %v", old.me(), fresh.me(), old.err, fresh.err)
		}
		r.tap(fresh)
		predicted := fresh.sees(fresh).Taps
		r.run(15 * time.Second) // past the old one's resume window
		if _, hand := fresh.view.Hands.OwnedBy(fresh.me()); hand == nil || predicted != 2 || other.sees(fresh).Taps != 2 || comings != 2 || fresh.err != nil {
			t.Errorf("it has the hand %v, %d taps predicted and %d seen, after %d joins and leaves: %v", hand, predicted, other.sees(fresh).Taps, comings, fresh.err)
		}
	}
}

func TestAPlaceOutlastsAJoinThatIsCutShort(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, sessiontest.AnyPass)
	r.jobs = []func(context.Context){}
	first := r.dial("lan", holder)
	r.run(time.Second)
	first.Close()
	first.asleep = true
	second := r.dial("lan", holder)
	r.run(time.Second)
	r.finishJobs()
	r.finishJobs()
	if r.run(time.Second); !second.joined || second.err != nil {
		t.Errorf("the second try got %v", second.err)
	}
}
