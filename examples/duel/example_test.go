package duel_test

import (
	"fmt"
	"log"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/duel"
)

// Two fight, and the third waits in line.
func Example() {
	sim, err := sametick.NewSim(&duel.Game, sametick.SimOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"Ace", "Bo", "Cy"} {
		sim.Join(sametick.Identity{Name: name})
	}
	if err := sim.Step(); err != nil {
		log.Fatal(err)
	}
	_, next := sim.State().Entrants.OwnedBy(sim.State().Next())
	fmt.Println(sim.State().Fighters.Len(), "fighters, and next is", next.Name)
	// Output: 2 fighters, and next is Cy
}
