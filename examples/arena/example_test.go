package arena_test

import (
	"fmt"
	"log"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
)

// A press fires once, however long it is held.
func Example() {
	sim, err := sametick.NewSim(&arena.Game, sametick.SimOptions{})
	if err != nil {
		log.Fatal(err)
	}
	sim.SetInput(sim.Join(sametick.Identity{Name: "Ace"}), arena.Input{Rocket: true})
	for range 3 {
		if err := sim.Step(); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(sim.State().Ships.Len(), "ship and", sim.State().Rockets.Len(), "rocket")
	// Output: 1 ship and 1 rocket
}
