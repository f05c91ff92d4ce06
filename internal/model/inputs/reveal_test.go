package inputs

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

func sealing(cfg *session.HostConfig) { cfg.Turns.CommitReveal = true }

// sealedMesh has three players under commit and reveal, and collects its violations.
func sealedMesh(t testing.TB, g *game, options ...option) (r *rig, violations *[]sametick.Violation) {
	violations = new([]sametick.Violation)
	r = newRig(t, g, sametick.Lockstep, 1, append(options, sealing, meshed, func(cfg *session.HostConfig) {
		cfg.Sanctioned = func(v sametick.Violation) { *violations = append(*violations, v) }
	})...)
	for i := range 3 {
		r.dial("delay=40ms", session.ClientConfig{Hello: model.Hello{Pass: fmt.Sprint(i)}})
	}
	r.run(3 * time.Second)
	return r, violations
}

func (s *seat) pledge() *pledge { return s.rig.host.Guest(s.Player()).Visitor.(*guest).pledge }

func TestRandomMatchesConvergeUnderCommitAndReveal(t *testing.T) {
	runs := uint64(100)
	if testing.Short() {
		runs = 6
	}
	for i := range runs {
		t.Run(fmt.Sprint("seed ", 3*i), func(t *testing.T) {
			if r := randomMatch(t, 3*i, sealing); r.host.Counts.Violations > 0 || r.host.script.locked == 0 {
				t.Errorf("%d violations, by the locked tick %d", r.host.Counts.Violations, r.host.script.locked)
			}
		})
	}
}

func TestNothingIsRevealedUntilEveryoneHasCommitted(t *testing.T) {
	r, _ := sealedMesh(t, roamAnd(nil))
	a, b, slow := r.seats[0], r.seats[1], r.seats[2]
	slow.side.Foul.Hold = func(uint64) uint64 { return 0 }
	r.run(2 * time.Second)
	sealed := slow.pledge().sealed
	if a.pledge().sealed <= sealed || a.pledge().revealed > sealed {
		t.Errorf("one has sealed tick %d, and another has sealed %d and revealed %d", sealed, a.pledge().sealed, a.pledge().revealed)
	}
	if _, known := slow.side.Heard(b.Player(), sealed+1); known || a.Stats().WaitingFor != slow.Player() {
		t.Errorf("the next input is known: %t; the match waits for player %d", known, a.Stats().WaitingFor)
	}
	for _, s := range r.seats[:2] {
		between(t, "the debt of one who was held up", s.pledge().guest.debt, 0, 0)
	}
}

func TestPeersRunOnWhatTheyRevealToEachOther(t *testing.T) {
	r, _ := sealedMesh(t, roamAnd(nil))
	for _, s := range r.seats {
		s.restive = true
	}
	a, early := r.seats[0], 0
	a.onFrame = func() {
		if a.side.timeline.head().Tick > a.side.script.closed {
			early++
		}
	}
	between(t, "the rollbacks", a.over(5*time.Second).Rollbacks, 0, 0)
	between(t, "the frames that were ahead of the host's word", early, 100, 300)
}

func TestALatePlayersMovesTakeOnlyTicksThatNobodyHasRevealed(t *testing.T) {
	var tapped, ordered uint64
	r, _ := sealedMesh(t, roamAnd(func(y *yard, t *tick) {
		if t.Input(3).Tap {
			tapped = t.Number()
		}
		for range y.Orders.All() {
			ordered = t.Number()
		}
	}), with(sametick.Turns{Patience: time.Second}))
	late := r.seats[2]
	late.side.Foul.Hold = func(through uint64) uint64 { return min(through, late.side.script.locked) }
	r.until("the end of patience", 5*time.Second, func() bool { return late.pledge().guest.excluded })
	r.run(500 * ms)
	late.tap()
	must(t, late.view.Orders.Send(order{}))
	var open uint64
	r.until("the reveal", time.Second, func() bool {
		if len(late.pledge().guest.players[0].given.commands) == 0 && len(late.pledge().guest.players[0].told.commands) == 0 {
			open = r.host.script.locked + 1
		}
		return ordered > 0
	})
	if r.run(time.Second); ordered < open || tapped == 0 || r.truth(late).Taps != 1 {
		t.Errorf("tick %d was the first not locked; the order ran on %d, and %d taps by %d", open, ordered, r.truth(late).Taps, tapped)
	}
}

func TestALeaversLastCommandsRunOnATickThatNobodyHasRevealed(t *testing.T) {
	var ran []uint64
	r, _ := sealedMesh(t, roamAnd(nil), withHooks(sametick.Hooks[yard]{AfterTick: func(y *yard, tick uint64) {
		for range y.Orders.All() {
			ran = append(ran, tick)
		}
	}}))
	s, locked := r.seats[0], r.host.script.locked
	must(t, errors.Join(s.view.Orders.Send(order{}), s.view.Orders.Send(order{})))
	s.Close()
	if r.run(time.Second); len(ran) != 2 || ran[0] <= locked || len(r.state.Left) != 1 {
		t.Errorf("after tick %d was locked, they ran on %v, and the leavers are %v", locked, ran, r.state.Left)
	}
}

func TestKeepingARevealBackCostsTwoSecondsOfPlay(t *testing.T) {
	for name, refuse := range map[string]func(r *rig, s *seat) *seat{
		"by silence": func(r *rig, s *seat) *seat {
			s.asleep = true
			r.until("the end of patience", 5*time.Second, func() bool { return s.pledge().guest.excluded })
			s.asleep = false
			return s
		},
		"by suspending": func(r *rig, s *seat) *seat {
			s.side.Rest()
			s.SetSuspended(true)
			s.asleep = true
			r.run(600 * ms)
			s.SetSuspended(false)
			s.asleep = false
			return s
		},
		"by starting again": func(r *rig, s *seat) *seat {
			s.asleep = true
			fresh := r.dial("delay=5ms", session.ClientConfig{Hello: s.Config.Hello})
			r.until("joining", 5*time.Second, func() bool { return fresh.joined })
			return fresh
		},
		"by starting again as the reveal arrives": func(r *rig, s *seat) *seat {
			s.asleep, s.side.Foul.Hold = true, func(uint64) uint64 { return 0 }
			r.run(400 * ms)
			fresh := r.dial("delay=5ms", session.ClientConfig{Hello: s.Config.Hello})
			r.run(300 * ms)
			s.asleep = false
			r.until("joining", 5*time.Second, func() bool { return fresh.joined })
			return fresh
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, violations := sealedMesh(t, roamAnd(nil), sessiontest.AnyPass)
			s := refuse(r, r.seats[0])
			s.inputs[0].Move = 1
			must(t, s.view.Orders.Send(order{N: 7}))
			if r.run(time.Second); r.truth(s).X != 0 || r.truth(s).Orders != 0 {
				t.Errorf("a second later the mover is %+v", *r.truth(s))
			}
			if r.run(3 * time.Second); r.truth(s).X == 0 || r.truth(s).Orders != 7 || len(*violations) > 0 {
				t.Errorf("in the end the mover is %+v, and the violations are %v", *r.truth(s), *violations)
			}
		})
	}
}

func TestABotPlaysForOneWhoIsSuspendedUnderCommitAndReveal(t *testing.T) {
	g := roamAnd(nil)
	g.Suspension.Policy = sametick.SuspendBot
	g.Bot = func(sametick.Player, uint64) func(*yard, time.Duration) pad {
		return func(*yard, time.Duration) pad { return pad{Move: -1} }
	}
	r, _ := sealedMesh(t, g)
	s := r.seats[0]
	s.SetSuspended(true)
	r.run(2 * time.Second)
	away := r.truth(s).X
	between(t, "the bot's strides", int(-away/stride), 90, 120)
	s.SetSuspended(false)
	s.inputs[0].Move = 1
	r.run(2 * time.Second)
	between(t, "the player's strides", int((r.truth(s).X-away)/stride), 60, 120)
	r.settle()
}

func TestAFalseRevealIsNeverPlayedAndRemovesItsPlayer(t *testing.T) {
	for _, audience := range []bool{false, true} {
		r, violations := sealedMesh(t, roamAnd(func(_ *yard, tick *tick) {
			if tick.Input(1).Move != 0 {
				t.Errorf("tick %d ran on the lie", tick.Number())
			}
		}))
		liar, layout := r.seats[0], r.host.script.plan.Input
		liar.side.Foul.Reveal = func(_ uint64, moves []byte, toPeers bool) []byte {
			if toPeers != audience {
				return moves
			}
			var w wire.Writer
			lie, rest := layout.NewRecord(), wire.NewReader(moves)
			layout.ReadDelta(&rest, lie, lie, lie)
			layout.PackInput(lie, state.RefTo(&pad{Move: 1}))
			layout.WriteDelta(&w, lie, layout.Zero())
			w.Copy(moves, 8*len(moves)-rest.Left(), rest.Left())
			return w.Bytes()
		}
		r.run(time.Second)
		if v := *violations; len(v) != 1 || v[0].Kind != sametick.ViolationEquivocation || v[0].Player != liar.me() || !errors.Is(liar.err, model.ErrProtocol) {
			t.Errorf("to peers %t: the liar got %v, and the violations are %+v", audience, liar.err, v)
		}
	}
}

func TestACommitmentFitsOnlyItsMatchPlayerTicksAndSalt(t *testing.T) {
	seen := map[token]bool{}
	for _, change := range []func(*notary, *reveal){
		func(*notary, *reveal) {},
		func(n *notary, _ *reveal) { n.match[15]++ },
		func(n *notary, _ *reveal) { n.player++ },
		func(_ *notary, v *reveal) { v.first++ },
		func(_ *notary, v *reveal) { v.last++ },
		func(_ *notary, v *reveal) { v.salt[15]++ },
		func(_ *notary, v *reveal) { v.moves = []byte{0} },
	} {
		var n notary
		var v reveal
		change(&n, &v)
		seen[n.digest(&v)] = true
	}
	between(t, "the number of digests", len(seen), 7, 7)

	r, _ := sealedMesh(t, roamAnd(nil))
	salts, last := map[token]bool{}, map[uint64]bool{}
	r.seats[0].onFrame = func() {
		for _, v := range r.seats[0].side.giver.sealer.hidden {
			salts[v.salt], last[v.last] = true, true
		}
	}
	r.run(time.Second)
	between(t, "the number of salts", len(salts), max(len(last), 10), len(last))
}

func TestAPeerCannotFrameAnother(t *testing.T) {
	r, violations := sealedMesh(t, roamAnd(nil))
	victim, framer := r.seats[0], r.seats[1]
	for trick := range 4 {
		p, g := victim.pledge(), &framer.side.giver
		told := p.seals[p.opened-1]
		tag := p.tag(&told) // as the victim sent it
		switch trick {
		case 1:
			told.digest[0]++
		case 2:
			told.digest[0]++
			tag = g.sealer.tag(&told)
		case 3:
			told.first, told.last = told.first-4, told.last-4
		}
		w := g.tape.entry(entryProof)
		w.Uint(uint64(victim.Player()))
		told.write(w, &g.stamp)
		wire.Raw(w, tag[:])
		r.run(300 * ms)
	}
	if r.settle(); len(*violations) > 0 {
		t.Errorf("the violations are %+v", *violations)
	}
}

func TestLargeCommandsAndCompanionsAreCommittedTo(t *testing.T) {
	r, _ := sealedMesh(t, roamAnd(nil))
	s := r.joinAs("delay=40ms,loss=5%", session.ClientConfig{Hello: model.Hello{Companions: []string{"Two"}}})
	s.inputs[1].Move = 1
	for range 4 {
		must(t, s.view.Orders.Send(order{Text: strings.Repeat("x", 50000)}))
	}
	r.until("the orders", time.Minute, func() bool { return r.truth(s).Orders == 50000*(27+9+3+1) })
	r.run(3 * time.Second)
	r.settle()
	if _, second := r.state.Movers.OwnedBy(s.me() + 1); second.X == 0 || r.truth(s).X != 0 {
		t.Errorf("the movers are at %v and %v", r.truth(s).X, second.X)
	}
}

func TestTooManyCommandsAreAFloodWithOrWithoutCommitAndReveal(t *testing.T) {
	for _, on := range []bool{false, true} {
		var kinds []string
		r := newRig(t, roamAnd(nil), sametick.Lockstep, 1, with(sametick.Turns{CommitReveal: on}), func(cfg *session.HostConfig) {
			cfg.Sanctioned = func(v sametick.Violation) { kinds = append(kinds, v.Kind) }
		})
		s := r.join("delay=20ms")
		var w wire.Writer
		layout := r.host.script.plan.Commands[0].Layout
		layout.WriteDelta(&w, layout.Zero(), layout.Zero())
		for range 8 * session.MaxCommands {
			must(t, s.side.Command(0, 0, w.Bytes()))
		}
		if r.run(3 * time.Second); len(kinds) != 1 || kinds[0] != sametick.ViolationFlood {
			t.Errorf("with it %t, the violations are %v", on, kinds)
		}
	}
}

func TestGarbageUnderCommitAndRevealHarmsOnlyItsOwnSession(t *testing.T) {
	for seed := range uint64(48) {
		random := rand.New(rand.NewPCG(seed, 0))
		r, violations := sealedMesh(t, roamAnd(nil))
		s := r.seats[0]
		w := s.side.giver.tape.entry(entrySeal + seed%3)
		switch seed % 4 {
		case 0:
			w = s.side.giver.sealer.direct.entry(entryReveal)
		case 1: // which it commits to
			w = &s.side.giver.sealer.moves
			s.side.Foul.Choose = func(uint64, state.Record) { w.Bits(random.Uint64(), 56) }
		}
		for range 8 {
			w.Bits(random.Uint64(), 56)
		}
		s.trusting = true
		r.run(time.Second)
		for _, v := range *violations {
			if v.Player != s.me() {
				t.Errorf("seed %d: %+v", seed, v)
			}
		}
		if err := errors.Join(r.seats[1].err, r.seats[2].err); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestCommitAndRevealAllocatesNothingOnceRunning(t *testing.T) {
	r, _ := sealedMesh(t, roamAnd(nil))
	for _, s := range r.seats {
		s.restive = true
	}
	r.hashes = nil
	r.run(time.Minute)
	between(t, "the allocations in 600 ticks", testing.AllocsPerRun(1, func() { r.run(10 * time.Second) }), 0, 100)
}
