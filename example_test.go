package sametick_test

import (
	"fmt"
	"log"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// A race to the ten-metre line, stepped offline.
func Example() {
	type Input struct {
		Run fixed.Num `net:"precision=0.25,min=0,max=1"`
	}
	type Runner struct {
		Name string    `net:"max=32"`
		X    fixed.Num `net:"precision=0.01,position"`
	}
	type State struct {
		Runners  sametick.Table[Runner]
		Finishes sametick.Events[uint64]
	}
	game := &sametick.Game[State, Input]{Name: "race", TickRate: 32, Step: func(s *State, t *sametick.Tick[Input]) {
		for _, p := range t.Joined() {
			s.Runners.Spawn(p, Runner{Name: t.Identity(p).Name})
		}
		for p := range t.Left() {
			id, _ := s.Runners.OwnedBy(p)
			s.Runners.Remove(id)
		}
		for id, runner := range s.Runners.Simulated() {
			owner := s.Runners.Owner(id)
			runner.X += (5 * t.Input(owner).Run).Mul(t.Seconds())
			if runner.X >= 10*fixed.One {
				s.Finishes.Emit(id, t.Number())
				t.End(sametick.Result{Player: owner, Rank: 1})
			}
		}
	}}

	sim, err := sametick.NewSim(game, sametick.SimOptions{})
	if err != nil {
		log.Fatal(err)
	}
	sim.SetInput(sim.Join(sametick.Identity{Name: "Tortoise"}), Input{Run: fixed.Half})
	sim.SetInput(sim.Join(sametick.Identity{Name: "Hare"}), Input{Run: 100 * fixed.One}) // held to its max
	for ended := false; !ended; _, ended = sim.Results() {
		if err := sim.Step(); err != nil {
			log.Fatal(err)
		}
	}
	for finish := range sim.State().Finishes.All() {
		fmt.Println(sim.State().Runners.Get(finish.Source).Name, "wins on tick", finish.Value)
	}
	// Output: Hare wins on tick 64
}

// A save outlives a patch that widens one field, drops another and adds a third.
func ExampleGame_Load() {
	type Before struct {
		Gold  uint8
		Curse bool
	}
	type After struct {
		Lives int
		Gold  int64
	}
	before := sametick.Game[Before, bool]{Name: "quest", Version: "1", Step: func(*Before, *sametick.Tick[bool]) {}}
	after := sametick.Game[After, bool]{Name: "quest", Version: "2", Step: func(*After, *sametick.Tick[bool]) {}}

	data, err := before.Save(&Before{Gold: 200, Curse: true})
	if err != nil {
		log.Fatal(err)
	}
	s := After{Lives: 3}
	if err := after.Load(&s, data); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", s)
	// Output: {Lives:3 Gold:200}
}
