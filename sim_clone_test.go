package sametick_test

import (
	"fmt"
	"testing"

	"github.com/sametick/sametick"
)

func TestACloneGoesOnJustAsItsOriginal(t *testing.T) {
	type note struct {
		Tick, Roll, Secret uint64
		Fired              bool
	}
	type diary struct {
		Notes sametick.Table[note]
		Said  []uint16 `net:"max=8"`
		Say   sametick.Commands[uint8]
	}
	type tap struct {
		Fire bool `net:"press"`
	}
	game := sametick.Game[diary, tap]{Name: "diary", Step: func(s *diary, t *sametick.Tick[tap]) {
		for _, p := range t.Players() {
			s.Notes.SpawnPredicted(p, 0, note{t.Number(), t.Rand(0).Uint64(), t.Secret().Uint64(), t.Input(p).Fire})
		}
		for _, said := range s.Say.All() {
			s.Said = append(s.Said, uint16(said), uint16(t.Rate()))
		}
	}}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	sim, err := sametick.NewSim(&game, sametick.SimOptions{Seed: 3, TickRate: 25})
	check(err)
	stays, leaves := sim.Join(sametick.Identity{}), sim.Join(sametick.Identity{})
	check(sim.As(stays).Say.Send(1))
	check(sim.Step())
	sim.Leave(leaves, sametick.Kicked)
	sim.Join(sametick.Identity{})
	sim.SetInput(stays, tap{true})
	check(sim.As(stays).Say.Send(2))
	saved, err := sim.Clone()
	check(err)

	future := func(sim *sametick.Sim[diary, tap]) (text string) {
		check(sim.Step())
		sim.SetInput(stays, tap{true}) // still held, so no press
		sim.Join(sametick.Identity{})
		check(sim.Step())
		for id, n := range sim.State().Notes.All() {
			text += fmt.Sprintln(id, sim.State().Notes.Owner(id), *n)
		}
		return fmt.Sprint(text, sim.Tick(), sim.State().Said)
	}
	want := future(sim)
	for range 2 {
		restored, err := saved.Clone()
		check(err)
		if got := future(restored); got != want {
			t.Fatalf("the clone gave\n%s\nand the original\n%s", got, want)
		}
	}
	if got := fmt.Sprint(saved.Tick(), saved.State().Said, sim.State().Said); got != "1 [1 25] [1 25 2 25]" {
		t.Errorf("the save's tick and commands, and the original's: %s", got)
	}
}
