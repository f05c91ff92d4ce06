package inputs

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/wire"
)

func TestAPeerThatLiesInAMeshCostsOnlyARollback(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1, meshed)
		r.peerLink = "delay=1ms"
		a, liar := r.join("delay=40ms"), r.join("delay=40ms")
		r.run(5 * time.Second)
		for range 20 {
			heard := a.side.heard[liar.Player()]
			heard.ticks, heard.words = append(heard.ticks, heard.newest), append(heard.words, 1, 1)
			a.side.revised = true
			r.run(200 * ms)
		}
		a.side.mesh.peers[0].hangUp()
		if r.settle(); a.sees(liar).Taps != 0 || a.Stats().Rollbacks == 0 && m != sametick.Bucket {
			t.Errorf("%d taps after %d rollbacks", a.sees(liar).Taps, a.Stats().Rollbacks)
		}
	})
}

func TestAFastClockGainsLittle(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1)
		s := r.join("lan")
		s.onFrame = func() { s.side.giver.give(s.side, s.side.script.closed+s.side.timing.lead()) }
		start := r.host.script.closed
		r.run(20 * time.Second)
		between(t, "the ticks in 20 s", r.host.script.closed-start, 1190, 1200+110)
		s.onFrame = func() { s.side.giver.give(s.side, s.side.script.closed+1000) }
		if r.run(time.Second); !errors.Is(s.err, model.ErrProtocol) {
			t.Errorf("inputs from far ahead gave %v", s.err)
		}
	})
}

func TestACommandThatBreaksItsTagsReachesNoStep(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Rollback, 1, meshed)
	a, cheat := r.join("delay=20ms"), r.join("delay=20ms")
	l := cheat.View().Commands[0].Layout
	record, w := l.NewRecord(), new(wire.Writer)
	record.Blobs[0] = "\xff"
	l.WriteDelta(w, record, l.Zero())
	must(t, cheat.side.Command(0, 0, w.Bytes()))
	a.onFrame = func() {
		if m := a.sees(cheat); m != nil && m.Orders != 0 {
			t.Fatal("a peer ran it")
		}
	}
	if r.run(time.Second); !errors.Is(cheat.err, model.ErrProtocol) || a.err != nil || len(a.view.Left) != 1 {
		t.Errorf("the cheat got %v, and the other %v", cheat.err, a.err)
	}
}

func TestAFloodOfCommandsRunsAtItsRateAndEndsTheSession(t *testing.T) {
	ran := 0
	r := newRig(t, roamAnd(nil), sametick.Lockstep, 1, withHooks(sametick.Hooks[yard]{AfterTick: func(s *yard, _ uint64) {
		for range s.Orders.All() {
			ran++
		}
	}}))
	a, cheat := r.join("lan"), r.join("lan")
	cheat.onFrame = func() {
		for range 10 {
			_ = cheat.side.Command(0, 0, []byte{0})
		}
	}
	stalls := a.over(4 * time.Second).Stalls
	if between(t, "the commands that ran", ran, 20, 20+4*20); !errors.Is(cheat.err, model.ErrProtocol) || stalls > 3 {
		t.Errorf("the cheat got %v, and the other stalled %d times", cheat.err, stalls)
	}
}

// busyMatch has a client that has seen a bit of everything.
func busyMatch(t testing.TB, seed uint64) (r *rig, s, other *seat) {
	r = newRig(t, roamAnd(nil), models[seed%3], seed, meshed, withHooks(meddling()))
	s, other = r.dial("delay=20ms", session.ClientConfig{}), r.dial("delay=20ms", session.ClientConfig{})
	s.restive, other.restive, s.trusting = true, true, true
	r.run(700 * ms)
	return r, s, other
}

// forge hands bytes to each reader in turn, as an update and as each kind of message.
func forge(t testing.TB, seed uint64, data []byte) {
	r, s, other := busyMatch(t, seed)
	g, reader := r.host.Guest(s.Player()).Visitor.(*guest), wire.NewReader(data)
	kind := msgTape + seed/12%3
	var err error
	switch seed / 3 % 4 {
	case 0:
		err = g.Update(data, r.now)
	case 1:
		err = g.Request(kind, &reader)
	case 2:
		s.Fail(errors.Join(s.side.Arrived(data, r.now), s.side.Told(kind, &reader)))
	case 3:
		if p := other.side.mesh.peers[0]; p.Update(data, r.now) != nil || p.Message(append([]byte{msgTape}, data...)) != nil {
			p.hangUp()
		}
	}
	if err != nil {
		g.Dismiss(sametick.Misbehaved, model.Because(model.ErrProtocol, "%v", err))
	}
	if r.run(500 * ms); other.err != nil {
		t.Fatalf("seed %d, %x: another player got %v", seed, data, other.err)
	}
}

func TestGarbageHarmsOnlyItsOwnSession(t *testing.T) {
	for seed := range uint64(720) {
		random := rand.New(rand.NewPCG(seed, 0))
		data := make([]byte, 1+random.IntN(24))
		for i := range data {
			data[i] = byte(random.Uint32() | random.Uint32()&uint32(seed%2*255))
		}
		if forge(t, seed, data); testing.Short() && seed == 36 {
			break
		}
	}
}

func FuzzTapes(f *testing.F) {
	f.Add(uint8(0), []byte{0x0f, 0xff, 3})
	f.Add(uint8(6), bytes.Repeat([]byte{0xff}, 40))
	f.Fuzz(func(t *testing.T, seed uint8, data []byte) { forge(t, uint64(seed), data) })
}

func TestADamagedWelcomeNeverPanics(t *testing.T) {
	for seed := range uint64(300) {
		r, _, other := busyMatch(t, seed)
		s := r.dial("lan", session.ClientConfig{})
		s.trusting, s.spoil = true, func(welcome []byte) {
			for range 1 + seed%3 {
				welcome[r.random.IntN(len(welcome))] ^= 1 << r.random.IntN(8)
			}
		}
		if r.run(500 * ms); other.err != nil || s.spoil != nil {
			t.Fatalf("seed %d: another player got %v", seed, other.err)
		}
		if testing.Short() && seed == 10 {
			break
		}
	}
}

func TestComingBackUnderAnotherNameBuysNoMorePatience(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Lockstep, 1)
	a, named := r.join("lan"), false
	a.onFrame = func() { named = named || a.Stats().WaitingFor == 2 }
	for range 12 {
		s := r.dial("lan", session.ClientConfig{})
		r.until("joining", time.Second, func() bool { return s.joined })
		r.run(300 * ms)
		s.asleep = true
		r.run(3 * time.Second)
		s.Close()
	}
	if got := a.Stats(); got.Stalls > got.Ticks/4 || !named {
		t.Errorf("%d of %d ticks stalled; the player was named: %t", got.Stalls, got.Ticks, named)
	}
}

func TestAHostCanRefuseToSlowDownForAClaim(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Lockstep, 1, with(sametick.Turns{MaxDelay: 150 * ms, FullSpeed: true}))
	a, liar := r.join("lan"), r.join("lan")
	liar.onFrame = func() { liar.side.giver.report(report{session.MaxInputDelay, leastPace}); liar.side.reportedAt = r.now }
	r.run(2 * time.Second)
	between(t, "the ticks in 5 s", a.over(5*time.Second).Included, 299, 301)
	between(t, "the delay", a.delay(), 100*ms, 170*ms)
	if drag := r.host.Connections(nil)[1].Drag; drag.Need != session.MaxInputDelay || drag.Speed != leastPace {
		t.Errorf("the host's figures have %+v", drag)
	}
}
