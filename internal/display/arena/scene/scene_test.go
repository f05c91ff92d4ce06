package scene

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/draw/drawtest"
)

func TestARoundIsDrawnAndThenForgotten(t *testing.T) {
	sim, err := sametick.NewSim(&arena.Game, sametick.SimOptions{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	bots := map[sametick.Player]func(*arena.State, time.Duration) arena.Input{}
	me := sim.Join(sametick.Identity{Name: "A name that is far too long"})
	for range 4 {
		p := sim.Join(sametick.Identity{})
		bots[p] = arena.Game.Bot(p, 1)
	}
	s, r := New(me, 60), &drawtest.Recorder{T: t}
	wanted := map[string]bool{"A name that is…": true, "Respawning in": true, "wins the round": true, "on host": true}
	for len(wanted) > 0 {
		now := s.now + s.tick
		if err := sim.Step(); err != nil || now > 20*time.Minute {
			t.Fatalf("never drew %v: %v", wanted, err)
		}
		s.Ghosts, r.Texts = DecodeGhosts(s.Ghosts[:0], EncodeGhosts(nil, sim.State())), r.Texts[:0]
		s.Observe(sim.State(), now)
		s.Draw(r, sim.State())
		for text := range wanted {
			if strings.Contains(strings.Join(r.Texts, "\n"), text) {
				delete(wanted, text)
			}
		}
		for p, play := range bots {
			sim.SetInput(p, play(sim.As(p), now))
		}
	}
	s.Observe(&arena.State{}, s.now+time.Minute)
	if len(s.tracks)+len(s.effects)+len(s.markers)+len(s.news.feed) > 0 || s.news.winning != nil {
		t.Errorf("a minute later the scene still holds %+v", s)
	}
}

func TestAShipThatComesBackWoundedDoesNotFlash(t *testing.T) {
	var view arena.State
	s, id := New(1, 60), view.Ships.Spawn(2, arena.Ship{Health: arena.FullHealth})
	s.Observe(&view, s.tick)
	s.Ghosts = []Ghost{{Player: 2}}
	s.Observe(&arena.State{}, 2*s.tick)
	r := &drawtest.Recorder{T: t}
	if s.Draw(r, &arena.State{}); !slices.Contains(r.Texts, "not sent") {
		t.Errorf("the ghost of an absent ship has the labels %q", r.Texts)
	}
	view.Ships.Get(id).Health = 0
	if s.Observe(&view, 3*s.tick); s.tracks[id].flashEnds != 0 || len(s.effects) > 0 {
		t.Error("an old wound showed as a new one")
	}
}

func TestAShipFadesBehindAWallEvenIfItIsSent(t *testing.T) {
	view := arena.State{Walls: []arena.Wall{{Min: fixed.V(5, 0), Max: fixed.V(6, 9)}}}
	view.Ships.Spawn(1, arena.Ship{Pos: fixed.V(2, 2), Health: 1})
	view.Pilots.Spawn(2, arena.Pilot{Name: "Rival"})
	s, id := New(1, 60), view.Ships.Spawn(2, arena.Ship{Health: 1})
	for i, frame := range []struct {
		x     int
		drawn bool
	}{{9, false}, {4, true}, {9, true}, {9, false}} {
		view.Ships.Get(id).Pos = fixed.V(frame.x, 2)
		r := &drawtest.Recorder{T: t}
		s.Observe(&view, time.Duration(i)*fadeLife*2/3)
		if s.Draw(r, &view); slices.Contains(r.Texts, "Rival") != frame.drawn {
			t.Errorf("frame %d drew %q", i, r.Texts)
		}
	}
}
