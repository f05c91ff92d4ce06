package skirmish_test

import (
	"fmt"
	"log"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/skirmish"
)

// A setting gives the number of units, which the armies share.
func Example() {
	sim, err := sametick.NewSim(&skirmish.Game, sametick.SimOptions{Settings: map[string]string{"units": "500"}})
	if err != nil {
		log.Fatal(err)
	}
	sim.Join(sametick.Identity{Name: "Red"})
	sim.Join(sametick.Identity{Name: "Blue"})
	if err := sim.Step(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sim.State().Armies.Len(), "armies share", sim.State().Strength, "units")
	// Output: 2 armies share 500 units
}
