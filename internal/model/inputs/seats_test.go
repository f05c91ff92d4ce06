package inputs

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
)

func TestALargeWorldReachesALateJoinerWhileOthersPlayOn(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		g := roamAnd(nil)
		g.Setup = func(s *yard, _ *sametick.Setup) error {
			s.Level = make([]uint8, 300_000)
			_, err := rand.NewChaCha8([32]byte{}).Read(s.Level)
			return err
		}
		r := newRig(t, g, m, 1)
		a := r.join("delay=10ms")
		a.restive = true
		r.run(5 * time.Second)
		came := r.host.script.closed
		was, late, midway := a.Stats(), r.dial("delay=30ms,loss=5%", session.ClientConfig{}), false
		r.until("joining", time.Minute, func() bool {
			done, total := late.Progress()
			midway = midway || done > total/3 && done < total*2/3
			return late.joined
		})
		between(t, "the other's stalls", a.Stats().Stalls-was.Stalls, 0, 0)
		between(t, "the first View's tick", late.View().Tick, r.host.script.closed-30, r.host.script.closed)
		if late.oneFrame(); !midway || !bytes.Equal(late.view.Level, r.state.Level) || late.sees(late) == nil || late.events[0].Tick <= came {
			t.Errorf("progress shown: %t; it came on tick %d, and the first event is %+v", midway, came, late.events[0])
		}
		r.settle()
	})
}

func TestEarlyJoinersRunAPureSetupThemselves(t *testing.T) {
	luck := uint64(0)
	g := roamAnd(nil)
	g.PureSetup, g.Setup = true, func(s *yard, setup *sametick.Setup) error {
		for range setup.Int("movers", 0, 0, 5000) {
			s.Movers.Spawn(0, mover{Taps: uint32(setup.Secret().Uint64() + luck)})
		}
		return nil
	}
	many := func(cfg *session.HostConfig) { cfg.Settings = map[string]string{"movers": "500"} }
	r := newRig(t, g, sametick.Lockstep, 1, many)
	size := func(s *seat) int {
		_, total := s.Progress()
		return total
	}
	r.join("lan").restive = true
	between(t, "an early joiner's download", size(r.join("lan")), 1, 200)
	luck++
	unlucky := r.dial("lan", session.ClientConfig{})
	if r.run(time.Second); !errors.Is(unlucky.err, model.ErrDesynced) || !strings.Contains(unlucky.err.Error(), "PureSetup") {
		t.Errorf("a Setup that is not pure gave %v", unlucky.err)
	}
	unlucky.err = transport.ErrClosed
	r.run(recipeLife)
	between(t, "a late one's", size(r.join("lan")), 2000, 50_000)
	r.settle()

	r = newRig(t, g, sametick.Lockstep, 1, many, withHooks(sametick.Hooks[yard]{Start: func(s *yard) error { s.Gift = 1; return nil }}))
	between(t, "the download after a Start hook has written", size(r.join("lan")), 2000, 50_000)
}

func TestAPlayerResumesAfterALongOutage(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1)
		a, b := r.join("delay=20ms"), r.join("delay=20ms")
		a.restive = true
		b.setLink("loss=100%")
		must(t, b.view.Orders.Send(order{N: 7}))
		r.run(22 * time.Second)
		b.spec = r.parse("delay=20ms")
		r.until("the resume", 7*time.Second, func() bool { return b.Stats().Resumes == 1 })
		r.run(4 * time.Second)
		between(t, "the delay afterwards", b.delay(), 0, 130*ms)
		if r.settle(); r.truth(b).Orders != 7 || len(r.state.Left) != 0 {
			t.Errorf("the orders come to %d, and the leavers are %v", r.truth(b).Orders, r.state.Left)
		}
	})
}

func TestAClockThatStoodStillIsSetRight(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Rollback, 1)
	r.join("lan")
	s := r.join("delay=20ms")
	s.side.sync.wraps -= 16384 * ms // as after a laptop has slept for that long
	r.run(3 * time.Second)
	between(t, "the tick in the View", s.View().Tick, r.host.script.closed-3, r.host.script.closed+5)
}

func TestSeveralPlayersShareAMachine(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1, meshed, func(cfg *session.HostConfig) { cfg.MaxPlayers = 5 })
		other := r.join("delay=20ms")
		couch := r.joinAs("delay=20ms", session.ClientConfig{Hello: model.Hello{Name: "One", Companions: []string{"Two", "Three"}}})
		couch.inputs[1].Move, couch.inputs[2].Tap = 1, true
		must(t, couch.view.Orders.SendAs(4, order{N: 9}))
		if couch.view.Orders.SendAs(other.me(), order{}) == nil {
			t.Error("it sent as another machine's player")
		}
		r.run(time.Second)
		r.settle()
		var got []mover
		for _, m := range other.view.Movers.All() {
			got = append(got, mover{X: min(m.X, 1), Taps: m.Taps, Orders: m.Orders, Name: m.Name})
		}
		if want := []mover{{}, {Name: "One"}, {Name: "Two", X: 1}, {Name: "Three", Taps: 1, Orders: 9}}; !slices.Equal(got, want) {
			t.Errorf("got %+v", got)
		}
		pair := r.dial("lan", session.ClientConfig{Hello: model.Hello{Companions: []string{""}}})
		if r.run(time.Second); !errors.Is(pair.err, transport.ErrFull) {
			t.Errorf("two players got one seat: %v", pair.err)
		}
		couch.Close()
		if r.run(time.Second); len(other.view.Left) != 3 || r.host.Players() != 1 {
			t.Errorf("the leavers are %v", other.view.Left)
		}
	})
}

func TestLeaveFollowsEachAdmitWhenACompanionIsRefused(t *testing.T) {
	var calls []string
	r := newRig(t, roamAnd(nil), sametick.Lockstep, 1, withHooks(sametick.Hooks[yard]{
		Admit: func(_ context.Context, who sametick.Identity, _ string) (func(*yard, sametick.Player), error) {
			if calls = append(calls, "admit "+who.Name+who.Account[32:]); who.Name == "Bad" {
				return nil, errors.New("not you")
			}
			return nil, nil
		},
		Leave: func(_ *yard, _ sametick.Player, who sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
			calls = append(calls, "leave "+who.Name)
			return nil
		},
	}))
	s := r.dial("lan", session.ClientConfig{Hello: model.Hello{Name: "Good", Companions: []string{"Bad", "Last"}}})
	if r.run(time.Second); !errors.Is(s.err, model.ErrRefused) || !slices.Equal(calls, []string{"admit Good", "admit Bad+2", "leave Good"}) {
		t.Errorf("%v after %q", s.err, calls)
	}
}

func TestSpectatorsSeeFinalTicksAndHoldUpNobody(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1, meshed)
		a := r.join("delay=20ms")
		a.restive = true
		s, frozen := r.joinAs("delay=80ms,jitter=10ms,loss=5%", watching), r.joinAs("lan", watching)
		frozen.asleep = true
		third := r.dial("lan", watching)
		between(t, "the player's stalls", a.over(5*time.Second).Stalls, 0, 0)
		got := s.over(10 * time.Second)
		between(t, "the spectator's stalls", got.Stalls, 0, 12)
		if got.Rollbacks != 0 || r.host.Players() != 1 || s.view.Movers.Len() != 1 || s.view.Orders.Send(order{}) == nil || !errors.Is(third.err, transport.ErrFull) {
			t.Errorf("%d rollbacks, %d players, and for a third spectator %v", got.Rollbacks, r.host.Players(), third.err)
		}
		third.err = transport.ErrClosed
		r.settle()
	})
}

// meddling are hooks that write, spawn and emit at every chance.
func meddling() sametick.Hooks[yard] {
	return sametick.Hooks[yard]{
		Admit: func(context.Context, sametick.Identity, string) (func(*yard, sametick.Player), error) {
			return func(s *yard, p sametick.Player) {
				_, m := s.Movers.OwnedBy(p)
				m.Orders = 1000
				s.Sparks.SpawnPredicted(p, 0, spark{})
				s.Bangs.EmitTo(sametick.Entity{}, bang{-1}, p)
			}, nil
		},
		Leave: func(s *yard, _ sametick.Player, _ sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
			s.Gift += 100
			s.Bangs.Emit(s.Sparks.Spawn(0, spark{}), bang{-2})
			return nil
		},
		Message: func(s *yard, m sametick.Message, _ func(sametick.Message) error) bool {
			s.Gift += int64(len(m.Data))
			return true
		},
		AfterTick: func(s *yard, tick uint64) {
			if tick%7 == 0 && s.Sparks.Len() > 0 {
				s.Mix++
			}
		},
	}
}

func TestWhatHooksWriteReachesEveryPeer(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1, meshed, withHooks(meddling()))
		a, b, leaver := r.join("delay=30ms"), r.join("delay=30ms,loss=10%"), r.join("lan")
		a.restive = true
		heard := ""
		b.onFrame = func() {
			for _, m := range b.Messages() {
				heard += string(m.Data)
			}
		}
		must(t, a.Send(sametick.Message{To: sametick.Everyone, Data: []byte("hello")}))
		leaver.Close()
		leaver.err = transport.ErrClosed
		r.run(2 * time.Second)
		r.settle()
		var bangs []int64
		for _, e := range b.events {
			if e.Value.N < 0 {
				bangs = append(bangs, e.Value.N)
			}
		}
		if b.view.Gift != 105 || b.sees(a).Orders != 1000 || heard != "hello" || !slices.Equal(bangs, []int64{-1, -2}) {
			t.Errorf("the gift is %d, the message %q, and the hooks' events %v", b.view.Gift, heard, bangs)
		}
	})
}

func TestAKickTakesEffectOnOneTickForAll(t *testing.T) {
	r := newRig(t, roamAnd(func(_ *yard, t *tick) {
		if t.Input(1).Tap {
			t.Kick(2, "go")
		}
	}), sametick.Rollback, 1)
	a, b := r.join("delay=30ms"), r.join("delay=30ms")
	a.tap()
	if r.run(time.Second); !errors.Is(b.err, model.ErrKicked) || len(a.view.Left) != 1 || a.view.Left[0] != r.state.Left[0] {
		t.Errorf("%v, and the leavers are %v", b.err, a.view.Left)
	}
}

func TestAGameWithSecretsIsRefusedUnlessTheyAreWaived(t *testing.T) {
	type cards struct {
		Deck uint64 `net:"to=host"`
	}
	rules, err := model.Bind(&sametick.Game[cards, pad]{Name: "cards", Step: func(*cards, *tick) {}})
	must(t, err)
	cfg := (&rig{t: t, game: roamAnd(nil)}).config(sametick.Rollback, 1)
	cfg.Rules, cfg.Recorder = rules, nil
	if _, err := NewHost(cfg); err == nil || !strings.Contains(err.Error(), "Deck") || !strings.Contains(err.Error(), "WaiveSecrets") {
		t.Errorf("got %v", err)
	}
	cfg.Turns.WaiveSecrets = true
	_, err = NewHost(cfg)
	must(t, err)
}

func TestANewcomerWaitsForTheSeatOfOneWhoseLastCommandsHaveYetToRun(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		most := 0
		r := newRig(t, roamAnd(func(_ *yard, t *tick) { most = max(most, len(t.Players())) }), m, 1, func(cfg *session.HostConfig) { cfg.MaxPlayers = 1 })
		leaver := r.joinAs("delay=100ms", session.ClientConfig{InputDelay: time.Second})
		must(t, leaver.view.Orders.Send(order{}))
		leaver.Close()
		r.run(100 * ms)
		if r.join("perfect"); most != 1 {
			t.Errorf("Step saw %d players", most)
		}
	})
}
