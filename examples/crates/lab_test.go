package crates

import (
	"sync"
	"testing"
	"time"

	"github.com/jakecoffman/cp/v2"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

const badLink = "delay=75ms,loss=5%"

// The runs share the engine's scratch memory, and must not notice.
func TestSeedReproducesARunUnderSnapshots(t *testing.T) {
	var hashes [2]string
	var running sync.WaitGroup
	for i := range hashes {
		running.Go(func() {
			r, err := lab.Run(&Game, lab.Options[State]{Sync: sametick.Snapshots, Players: 2, Link: badLink, For: 2 * time.Second, Seed: 1})
			if err != nil || !r.Converged || r.Disconnects > 0 {
				t.Errorf("%v, %+v", err, r)
				return
			}
			hashes[i] = r.FinalHash
		})
	}
	if running.Wait(); hashes[0] != hashes[1] {
		t.Errorf("the runs ended as %v", hashes)
	}
}

// playOwners runs a game on a bad mesh, and returns the host's last State.
func playOwners(t *testing.T, game sametick.Game[State, Input], players int, d time.Duration, seed uint64) (last *State) {
	t.Helper()
	r, err := lab.Run(&game, lab.Options[State]{
		Sync: sametick.Owners, Topology: lab.Mesh, Players: players, Link: badLink, For: d, Seed: seed,
		Hooks: sametick.Hooks[State]{AfterTick: func(s *State, _ uint64) { last = s }},
	})
	if err != nil {
		t.Fatal(err)
	}
	if !r.Converged || r.Disconnects > 0 || r.InputDelay.P99 > 1000.0/60 || r.DiscardedWrites > 0 {
		t.Errorf("seed %d: %+v", seed, r)
	}
	return last
}

func TestAllAgreeWhereTheCratesRestUnderOwners(t *testing.T) {
	if testing.Short() {
		t.Skip("plays a long match")
	}
	s := playOwners(t, Game, 4, 12*time.Second, 1)
	if n := restless(s); n > 0 || s.Crates.Len() != Count || min(s.Points[0], s.Points[1]) == 0 {
		t.Errorf("of %d crates %d move or are a player's, and the points are %v", s.Crates.Len(), n, s.Points)
	}
	expectApart(t, s)
}

func TestTwoWhoGrabOneCrateOnOneTickLeaveOneHolder(t *testing.T) {
	const grabAt, lookAt = 120, 240
	for seed := range uint64(5) {
		grabbed, holders := map[sametick.Player]uint64{}, map[sametick.Player]sametick.Player{}
		game := Game
		game.Setup = func(s *State, _ *sametick.Setup) error {
			s.Crates.Spawn(0, Crate{Motion: Motion{Pos: cp.Vector{X: 20, Y: 0.49}}})
			return nil
		}
		// A bot does not know the tick, so Step times the grab.
		game.Bot = func(sametick.Player, uint64) func(*State, time.Duration) Input {
			return func(*State, time.Duration) Input { return Input{Aim: cp.Vector{Y: 2}, Hold: true} }
		}
		game.Step = func(s *State, t *tick) {
			for docker := range s.Dockers.Simulated() {
				p := s.Dockers.Owner(docker)
				for id, c := range s.Crates.All() {
					if t.Number() == grabAt && s.Crates.Grab(id, p) {
						grabbed[p] = t.Number()
					}
					if t.Number() == lookAt && c.Held {
						holders[p] = s.Crates.Owner(id)
					}
				}
			}
			step(s, t)
		}
		playOwners(t, game, 2, 5*time.Second, seed)
		if len(grabbed) != 2 || holders[1] == 0 || holders[1] != holders[2] {
			t.Errorf("seed %d: they grabbed on the ticks %v, and each then took the holder to be %v", seed, grabbed, holders)
		}
	}
}
