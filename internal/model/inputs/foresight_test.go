package inputs

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// The host plays them on ticks that are yet to be locked, so a peer could answer them there.
func TestALatePlayersMovesAreKeptFromThePeers(t *testing.T) {
	r, _ := sealedMesh(t, roamAnd(nil), with(sametick.Turns{Patience: time.Second}))
	late := r.seats[2]
	late.side.Foul.Hold = func(through uint64) uint64 { return min(through, late.side.script.locked) }
	r.until("the end of patience", 5*time.Second, func() bool { return late.pledge().guest.excluded })
	r.run(500 * ms)
	direct := &late.side.giver.sealer.direct
	told := direct.end()
	must(t, late.view.Orders.Send(order{N: 7}))
	if r.run(time.Second); r.truth(late).Orders != 7 || direct.end() != told {
		t.Errorf("the orders come to %d, and the peers were sent %d bits", r.truth(late).Orders, direct.end()-told)
	}
}

func TestALeaversLastCommandsAreToldOnlyOnceTheirTickIsLocked(t *testing.T) {
	ran := false
	r, _ := sealedMesh(t, roamAnd(nil), withHooks(sametick.Hooks[yard]{AfterTick: func(y *yard, _ uint64) {
		for range y.Orders.All() {
			ran = true
		}
	}}))
	leaver, script := r.seats[0], &r.host.script
	part := script.playing(leaver.Player())
	r.seats[2].setLink("delay=150ms") // so that ticks close well after they are locked
	r.run(3 * time.Second)
	must(t, leaver.view.Orders.Send(order{}))
	leaver.Close()
	r.until("the command", 2*time.Second, func() bool {
		for _, command := range part.told.commands {
			if command.tick > script.locked {
				t.Fatalf("a command for tick %d is told, and the last locked is %d", command.tick, script.locked)
			}
		}
		return ran
	})
}

// A client has a say in the delay, even after it has seen the others' inputs.
func TestALongerDelayRevivesNoPressOnALockedTick(t *testing.T) {
	r, _ := sealedMesh(t, roamAnd(nil))
	h, p := r.host, r.seats[0].pledge()
	tick, layout := h.script.locked+1000, h.script.plan.Input
	press := layout.NewRecord()
	layout.PackInput(press, state.RefTo(&pad{Tap: true}))
	p.guest.players[0].given.add(tick-h.timing.Ticks(pressLife+h.script.clock.delay)-2, press)
	p.seals = append(p.seals, seal{first: tick, last: tick})
	p.fix(tick)
	p.revealed, h.script.clock.delay = tick, h.script.clock.delay+time.Second
	if p.choose(0, tick); h.input.Equal(press) {
		t.Error("the press was too old as the tick was locked, and yet is played")
	}
}

// Those ticks are told only after the reveal, and by coming back first a player could call the bot off.
func TestNoBotIsDueOnTicksThatWaitForAReveal(t *testing.T) {
	g := roamAnd(nil)
	g.Suspension.Policy = sametick.SuspendBot
	g.Bot = func(sametick.Player, uint64) func(*yard, time.Duration) pad {
		return func(*yard, time.Duration) pad { return pad{Move: -1} }
	}
	r, _ := sealedMesh(t, g)
	s, waited := r.seats[0], false
	s.side.Rest()
	s.SetSuspended(true)
	s.asleep = true
	r.until("the bot", 2*time.Second, func() bool {
		p, tick := s.pledge(), r.host.script.locked
		if p.owes(tick) && p.on(tick).kind == termAway {
			t.Fatalf("the bot is due on tick %d, which waits for a reveal", tick)
		}
		waited = waited || p.owes(tick) && tick > p.sealed && p.guest.Suspended()
		return r.truth(s).X < 0
	})
	if !waited {
		t.Error("no tick waited")
	}
}
