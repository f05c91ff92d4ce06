package crowd_test

import (
	"fmt"
	"log"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crowd"
)

func Example() {
	sim, err := sametick.NewSim(&crowd.Game, sametick.SimOptions{Settings: map[string]string{"walkers": "10000"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sim.State().Walkers.Len(), "walkers in a square of", sim.State().Side.Round(), "m")
	// Output: 10000 walkers in a square of 372 m
}
