package owners

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
)

func TestARowThatRunsIntoItsMaxIsNeverSeenBeyondIt(t *testing.T) {
	const wall = 1e6
	var stepped, shown float64
	speed := 0.0
	r := newRig(t, yardOf(1, func(s *yard, _ *tick) {
		for _, b := range s.Boxes.Simulated() {
			if b.Held {
				b.X = min(b.X+speed, wall)
			}
		}
		for _, b := range s.Boxes.All() {
			stepped = max(stepped, b.X)
		}
	}), 1)
	a, witness, id := r.join("delay=75ms"), r.join("delay=75ms"), r.boxes()[0]
	a.do(grab, id)
	r.run(time.Second)
	for _, speed = range []float64{wall / 30, -wall / 300, wall / 100} { // a turn makes it glide
		for range 40 {
			r.run(frame)
			shown = max(shown, witness.view.Boxes.Get(id).X)
		}
	}
	if r.run(time.Second); stepped != wall || shown > wall || shown < wall*0.99 {
		t.Errorf("Step had the box as far as %v, and a View %v", stepped, shown)
	}
}

func TestAForgedVelocityIsConfined(t *testing.T) {
	r := newRig(t, yardOf(1, nil), 2)
	cheat, witness, id := r.join("delay=10ms"), r.join("delay=10ms"), r.boxes()[0]
	cheat.do(grab, id)
	r.run(time.Second)
	c, forged := cheat.side, cheat.side.find(idOf(id))
	forged.table.velocity(forged.value)[0] = 1 << 60
	forged.table.setStamp(forged.value, c.world.Tick)
	c.sendValue(deedValue, forged)
	c.sendDeeds()
	for range 30 {
		r.run(frame)
		if host, seen := r.state.Boxes.Get(id).X, witness.view.Boxes.Get(id).X; math.Abs(host) > 1e6 || math.Abs(seen) > 1e6 {
			t.Fatalf("the host has the box at %v, and a witness at %v", host, seen)
		}
	}
	if course := witness.side.find(idOf(id)).course[0]; course <= 0 || course > 2.01e6 {
		t.Errorf("the box moves by %v in a tick, in a range of 2e6", course)
	}
}

func TestAPlayerWhoTakesNoPostsHoldsUpNoOthers(t *testing.T) {
	var deaf sametick.Player
	g := yardOf(0, func(s *yard, t *tick) {
		victim, _ := s.Pawns.OwnedBy(deaf)
		for id := range s.Pawns.Simulated() {
			for i := 0; t.Input(s.Pawns.Owner(id)).Move != 0 && i < 20; i++ {
				s.Blows.Post(id, victim, blow{})
			}
		}
	})
	step := g.Step
	g.Step = func(s *yard, t *tick) {
		if id, _ := s.Pawns.OwnedBy(deaf); deaf == 0 || !t.Decides(id) {
			step(s, t)
		}
	}
	r := newRig(t, g, 3)
	cheat, a, b := r.join("delay=5ms"), r.join("delay=5ms"), r.join("delay=5ms")
	deaf, a.input.Move = cheat.me(), 1
	r.run(2 * time.Second)
	for _, target := range []sametick.Entity{b.id(), global} {
		a.do(knock, target)
		r.run(time.Second / 2)
	}
	if waiting := len(r.host.World().Tables[4].Meta()); len(r.took) != 2 || waiting != maxPosts {
		t.Errorf("%d of 2 posts to others were taken, and %d wait", len(r.took), waiting)
	}
}

func TestComingAndGoingCannotFloodOthers(t *testing.T) {
	var hoarder sametick.Player
	noise := make([]byte, 4000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	r := newRig(t, yardOf(0, func(s *yard, t *tick) {
		for _, sp := range s.Sparks.Simulated() {
			sp.Age = 0
		}
		if id, _ := s.Pawns.OwnedBy(hoarder); hoarder != 0 && t.Decides(id) && s.Sparks.Len() < 100 && t.Number()%6 == 0 {
			s.Sparks.SpawnPredicted(hoarder, 0, spark{Note: string(noise)})
		}
	}), 4)
	cheat, honest := r.join("delay=1ms"), r.join("delay=25ms,rate=2Mbit")
	hoarder = cheat.me()
	r.run(12 * time.Second)
	for i := range 240 {
		cheat.SetSuspended(i%2 == 0)
		if r.run(3 * frame); honest.err != nil {
			t.Fatalf("after %d toggles the honest player got %v", i, honest.err)
		}
	}
	r.until("the rows' return", func() bool { return cheat.side.decides(cheat.side.find(idOf(cheat.id()))) })
}
