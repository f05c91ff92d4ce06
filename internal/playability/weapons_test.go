package playability

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

// accuracyKept is a weapon's hits for each firing, over what they are on the mildest link.
func accuracyKept(r Run, hits, firings string) float64 {
	accuracy := func(r *lab.Report) float64 { return float64(r.Happened[hits]) / float64(r.Happened[firings]) }
	return accuracy(r.Report) / accuracy(r.mildest)
}

func TestDelaySpoilsTheGunBeforeTheRocket(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	game := arena.Game
	game.Bot = func(me sametick.Player, seed uint64) func(*arena.State, time.Duration) arena.Input {
		play := arena.Game.Bot(me, seed)
		return func(view *arena.State, now time.Duration) arena.Input {
			in := play(view, now)
			in.Rocket = in.Fire // as often as it reloads, so that a short run has enough to count
			return in
		}
	}
	opts := lab.Options[arena.State]{Players: 6, For: 3 * time.Minute, TickRate: 30, FrameRate: 30}
	r := run(t, gamePlan(t, &game, "delay=0ms,50ms", opts, sametick.Lockstep)).Runs[0][1]
	gun, rocket := accuracyKept(r, "Hits", "Shots"), accuracyKept(r, "Splashes", "Blasts")
	if t.Logf("seed 1: the gun keeps %.2f of its accuracy, and the rocket %.2f", gun, rocket); !(gun < 0.7 && rocket > gun+0.15) {
		t.Fail()
	}
}

func TestRewindingSavesTheGunUntilItsDeadline(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	opts := lab.Options[arena.State]{For: 40 * time.Second, TickRate: 30, MaxRewind: 200 * time.Millisecond}
	runs := run(t, gamePlan(t, &arena.Game, "delay=0ms,50ms,200ms", opts, sametick.Snapshots)).Runs[0]
	within, past := accuracyKept(runs[1], "Hits", "Shots"), accuracyKept(runs[2], "Hits", "Shots")
	if t.Logf("seed 1: the gun keeps %.2f of its accuracy within the deadline, and %.2f past it", within, past); !(within > 0.9 && past < 0.6) {
		t.Fail()
	}
}
