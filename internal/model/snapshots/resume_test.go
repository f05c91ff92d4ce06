package snapshots

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim/plain"
	"github.com/sametick/sametick/internal/transport"
)

func patient(cfg *session.HostConfig) { cfg.ResumeWindow = 0 }

// cut kills the seat's link for good, and lets it dial again after a time.
func (r *rig) cut(s *seat, outage time.Duration, link string) {
	s.redials = nil
	s.link.Set(r.now, r.spec("loss=100%"))
	r.run(outage)
	s.redials = new(r.spec(link))
}

func TestNoCommandOrEventIsLostOrDoubledAcrossResumes(t *testing.T) {
	const link = "delay=40ms,jitter=10ms,loss=15%,dup=5%,reorder=5%"
	for seed := range uint64(8) {
		var ran []int32
		var emitted int64
		emitting, leaves := true, 0
		r := newRig(t, walkAnd(func(s *board, t *tick) {
			if !t.Decides(sametick.Entity{}) {
				return
			}
			for _, o := range s.Orders.All() {
				ran = append(ran, o.N)
			}
			for range t.Left() {
				leaves++
			}
			if emitting && t.Number() > 600 && t.Number()%7 == 0 {
				emitted++
				s.Notes.Emit(sametick.Entity{}, note{N: emitted})
			}
		}), seed, patient)
		s := r.join(link)
		var sent []int32
		frames, player := 0, s.me()
		s.onFrame = func() {
			if frames++; emitting && frames%10 == 0 {
				must(t, s.view.Orders.Send(order{N: int32(frames)}))
				sent = append(sent, int32(frames))
			}
		}
		events := s.record(&s.view.Notes)
		for _, outage := range []time.Duration{0, 3 * time.Second, 15 * time.Second} {
			r.run(10 * time.Second)
			r.cut(s, outage, link)
			r.run(8 * time.Second)
		}
		emitting, s.input.Move = false, 1
		r.run(5 * time.Second)
		s.input.Move = 0
		r.run(2 * time.Second)
		for i, e := range *events {
			if e.Value.N != int64(i+1) {
				t.Fatalf("seed %d: event %d came in place %d", seed, e.Value.N, i+1)
			}
		}
		if !slices.Equal(ran, sent) || int64(len(*events)) != emitted {
			t.Fatalf("seed %d: %d of %d commands ran, and %d of %d events came", seed, len(ran), len(sent), len(*events), emitted)
		}
		if stats := s.Stats(); s.err != nil || s.me() != player || leaves != 0 || stats.Resumes != 3 || !stats.Connected || s.sees(s).X != r.truth(s).X || s.sees(s).X < 290*stride {
			t.Fatalf("seed %d: %v, %d leaves, %+v, at %v", seed, s.err, leaves, stats, s.sees(s).X)
		}
	}
}

func TestALinkThatComesBackNeedsNoResume(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, patient)
	s := r.join("delay=20ms")
	s.link.Set(r.now, r.spec("loss=100%"))
	if r.run(4 * time.Second); s.Stats().Connected || r.host.Connections(nil)[0].Connected {
		t.Error("the outage does not show")
	}
	s.link.Set(r.now, r.spec("delay=20ms"))
	r.run(time.Second)
	dials := r.endpoints
	if r.run(10 * time.Second); !s.Stats().Connected || s.Stats().Resumes != 0 || r.endpoints != dials {
		t.Errorf("%+v", s.Stats())
	}
}

func TestAResumeNeedsTheSecret(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, patient)
	s, victim := r.join("lan"), r.join("lan")
	s.Terms.Secret[0]++
	r.cut(s, 0, "lan")
	if r.run(3 * time.Second); !errors.Is(s.err, transport.ErrTimedOut) || victim.err != nil || r.host.Stats().Resumes != 0 {
		t.Errorf("the client got %v, and the other player %v", s.err, victim.err)
	}
}

func TestAPlayerWhoWasKickedWhileAwayIsToldOnReturning(t *testing.T) {
	kicking := false
	r := newRig(t, walkAnd(func(_ *board, t *tick) {
		if kicking {
			t.Kick(1, "away")
		}
	}), 1, patient)
	s := r.join("lan")
	kicking = true
	r.cut(s, 8*time.Second, "lan")
	if r.run(8 * time.Second); !errors.Is(s.err, model.ErrKicked) {
		t.Errorf("got %v", s.err)
	}
	r.run(30 * time.Second)
	if guests, others := r.host.Remembers(); guests+others != 0 {
		t.Error("the host still remembers the player")
	}
}

func TestALoopThatBlocksKeepsItsSeatAndResumesAtThePresent(t *testing.T) {
	var emitted int
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		if s.Clock = t.Number(); t.Decides(sametick.Entity{}) && s.Clock > 400 && s.Clock%2 == 0 && s.Clock < 1400 {
			id := s.Shells.Spawn(0, mover{})
			s.Notes.Emit(id, note{})
			s.Puffs.Emit(id, note{})
			s.Shells.Remove(id)
			emitted++
		}
	}), 1)
	s, other := r.join("delay=30ms"), r.join("lan")
	reliable, unreliable := s.record(&s.view.Notes), s.record(&s.view.Puffs)
	s.idle, other.input.Move = true, 1
	r.run(20 * time.Second)
	s.idle = false
	if r.run(2 * s.frame); s.err != nil || r.state.Clock-s.view.Clock > 4 || r.truth(other).X-s.sees(other).X > 8*stride {
		t.Fatalf("%v; the View is at tick %d of %d, and shows %v for %v", s.err, s.view.Clock, r.state.Clock, s.sees(other).X, r.truth(other).X)
	}
	if len(*reliable) != emitted || len(*unreliable) != 0 || s.Stats().Resumes != 0 {
		t.Errorf("of %d events, %d reliable and %d stale ones came", emitted, len(*reliable), len(*unreliable))
	}
}

func TestAHostThatDrainsTakesResumesAndNoJoins(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, patient)
	s := r.join("lan")
	r.host.Drain()
	late := r.dial("lan", session.ClientConfig{})
	r.cut(s, 0, "lan")
	if r.run(3 * time.Second); !errors.Is(late.err, model.ErrDraining) || s.err != nil || s.Stats().Resumes != 1 {
		t.Errorf("the newcomer got %v, and the player %v", late.err, s.err)
	}
}

func TestTheHostKeepsToAClientsLimits(t *testing.T) {
	g := walkAnd(func(s *board, t *tick) {
		for id, m := range s.Shells.Simulated() {
			m.Taps = uint32(t.Rand(id.Key()).IntN(1000))
		}
	})
	r := newRig(t, g, 1)
	for range 100 {
		r.state.Shells.Spawn(0, mover{})
	}
	s := r.join("delay=20ms")
	measure := func(l session.Limits) (updates, bytes int64) {
		must(t, s.SetLimits(l))
		r.run(5 * time.Second)
		before := s.Stats()
		r.run(10 * time.Second)
		return (s.Stats().Snapshots - before.Snapshots) / 10, (s.Stats().BytesReceived - before.BytesReceived) / 10
	}
	if updates, _ := measure(session.Limits{Updates: 25}); updates != 20 {
		t.Errorf("%d updates a second for a limit of 25", updates)
	}
	if _, bytes := measure(session.Limits{Bits: 32000}); bytes > 4050 || bytes < 3600 {
		t.Errorf("%d bytes a second for a limit of 4000", bytes)
	}
	if updates, bytes := measure(session.Limits{}); updates < 59 || bytes < 12000 {
		t.Errorf("%d updates and %d bytes a second with no limit", updates, bytes)
	}
}

func TestAMatchSurvivesPlayersComingAndGoingInEveryWay(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow, and has one goroutine")
	}
	links := []string{"lan", "delay=60ms,loss=20%,burst=3", "delay=150ms,jitter=30ms,reorder=10%,dup=10%"}
	for seed := range uint64(6) {
		random, admits, leaves := rand.New(rand.NewPCG(seed, 0)), 0, 0
		kick := sametick.Player(0)
		g := &game{Name: "rig", Step: func(s *board, t *tick) {
			for p := range t.Left() {
				id, _ := s.Movers.OwnedBy(p)
				s.Movers.Remove(id)
			}
			t.Kick(kick, "")
			busyStep(s, t)
		}}
		r := newRig(t, g, seed, withHooks(sametick.Hooks[board]{
			Admit: func(context.Context, sametick.Identity, string) (func(*board, sametick.Player), error) {
				admits++
				return nil, nil
			},
			Leave: func(*board, sametick.Player, sametick.Identity, sametick.LeaveReason) func(context.Context) error {
				leaves++
				return nil
			},
			Message: func(*board, message, func(message) error) bool { return true },
		}))
		for range 250 {
			link := links[random.IntN(len(links))]
			if len(r.seats) == 0 || random.IntN(4) == 0 {
				r.dial(link, session.ClientConfig{Hello: model.Hello{Key: strconv.Itoa(random.IntN(12))}}).redials = new(r.spec(link))
			}
			switch s := r.seats[len(r.seats)-1-random.IntN(min(len(r.seats), 8))]; random.IntN(10) {
			case 0:
				s.Close()
			case 1:
				kick = s.me()
			case 2:
				s.link.Set(r.now, r.spec("loss=100%"))
			case 3:
				s.idle = s.joined && !s.idle
			default:
				if s.input = (pad{Move: int8(random.IntN(3) - 1), Tap: !s.input.Tap}); s.joined {
					_, _ = s.view.Orders.Send(order{}), s.Send(message{To: sametick.Everyone, Data: noise(random.IntN(3000))})
				}
			}
			r.run(time.Duration(random.IntN(5)) * 60 * time.Millisecond)
		}
		for _, s := range r.seats {
			s.input, s.idle = pad{}, false
		}
		r.run(25 * time.Second)
		playing := 0
		for _, s := range r.seats {
			if errors.Is(s.err, model.ErrProtocol) {
				t.Fatalf("seed %d: %v", seed, s.err)
			}
			if s.err == nil && s.joined {
				if playing++; s.view.Movers.Len() != r.host.Players() || s.sees(s).X != r.truth(s).X {
					t.Fatalf("seed %d: player %d sees %d of %d movers", seed, s.me(), s.view.Movers.Len(), r.host.Players())
				}
			}
		}
		guests, _ := r.host.Remembers()
		if r.hostErr != nil || playing != r.host.Players() || admits-leaves != playing || guests != playing || leaves < 10 {
			t.Fatalf("seed %d: %v; %d clients play, and the host has %d players and %d guests after %d admits and %d leaves",
				seed, r.hostErr, playing, r.host.Players(), guests, admits, leaves)
		}
	}
}

func TestAPlayerWhoIsOutAtTheEndStillGetsTheResults(t *testing.T) {
	ending := false
	r := newRig(t, walkAnd(func(_ *board, t *tick) {
		if ending {
			t.End(sametick.Result{Player: 1, Rank: 1})
		}
	}), 1, patient)
	s := r.join("lan")
	ending = true
	r.cut(s, 15*time.Second, "lan")
	if r.run(8 * time.Second); !errors.Is(s.err, model.ErrEnded) || len(s.Results()) != 1 || !r.host.Done() {
		t.Errorf("got %v and %v", s.err, s.Results())
	}
}

func TestAnOldAttemptCannotTakeBackASeat(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, patient)
	s := r.join("lan")
	r.cut(s, 0, "lan")
	r.run(3 * time.Second)
	late := plain.New(r.network, 999)
	plain.Connect(r.network, late, r.endpoint, r.spec("lan"))
	late.Send(1, model.Control{Kind: model.ControlResume, Secret: s.Terms.Secret, Attempt: 1}.Write(&s.Out))
	late.Flush(r.now)
	if r.run(3 * time.Second); r.host.Stats().Resumes != 1 {
		t.Errorf("%d resumes", r.host.Stats().Resumes)
	}
}
