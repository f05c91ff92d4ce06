package crates_test

import (
	"fmt"
	"log"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crates"
)

// A crate has no owner until a player touches it.
func Example() {
	sim, err := sametick.NewSim(&crates.Game, sametick.SimOptions{})
	if err != nil {
		log.Fatal(err)
	}
	sim.Join(sametick.Identity{Name: "Ace"})
	if err := sim.Step(); err != nil {
		log.Fatal(err)
	}
	_, free := sim.State().Crates.OwnedBy(0)
	fmt.Println(sim.State().Dockers.Len(), "docker; a crate is free:", free != nil)
	// Output: 1 docker; a crate is free: true
}
