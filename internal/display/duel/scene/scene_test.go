package scene

import (
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw/drawtest"
)

func TestEveryCallOfABoutIsDrawn(t *testing.T) {
	sim, err := sametick.NewSim(&duel.Game, sametick.SimOptions{})
	if err != nil {
		t.Fatal(err)
	}
	me := sim.Join(sametick.Identity{})
	s, r := New(me), &drawtest.Recorder{T: t}
	bots := map[sametick.Player]func(*duel.State, time.Duration) duel.Input{}
	sparks := 0
	await := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			for r.Texts = nil; !slices.Contains(r.Texts, text); sparks += len(s.sparks) {
				if err := sim.Step(); err != nil || s.now > 10*time.Minute {
					t.Fatalf("never drew %q: %v", text, err)
				}
				r.Texts = r.Texts[:0]
				s.Observe(sim.State(), s.now+time.Second/duel.FrameRate)
				s.Draw(r, sim.State())
				for p, play := range bots {
					sim.SetInput(p, play(sim.State(), s.now))
				}
			}
		}
	}
	await("Waiting for an opponent", "YOU")
	rival := sim.Join(sametick.Identity{Name: "Rival"})
	bots[rival] = duel.Game.Bot(rival, 1)
	await("Round 1", "Fight!", "59", "Rival wins the round", "Round 2", "Rival wins the bout", "Press J or K for a rematch")
	sim.Join(sametick.Identity{})
	if await("You fight the winner"); sparks == 0 || len(s.sparks) > 0 {
		t.Errorf("sparks showed %d times, and %d are left", sparks, len(s.sparks))
	}
}

func TestKeysBecomeAStickAndTwoButtons(t *testing.T) {
	var f controls.Frame
	f.Press(controls.Key("KeyW") | controls.Key("ArrowLeft") | controls.Key("KeyK"))
	for _, want := range []duel.Input{{X: -1, Y: 1, Heavy: true}, {X: -1, Y: 1}} {
		if got := New(1).Input(nil, f.Take()); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
