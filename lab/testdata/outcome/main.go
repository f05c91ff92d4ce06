// Outcome prints what comes of a cheat in the arena. A second argument picks another setup.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

func main() {
	opts := lab.Options[arena.State]{Cheat: lab.Cheat(os.Args[1]), Link: "wifi", For: 30 * time.Second, Seed: 1}
	if opts.Cheat == lab.CheatLookAhead || opts.Cheat == lab.CheatEquivocate {
		opts.Sync, opts.Topology, opts.Turns.WaiveSecrets = sametick.Lockstep, lab.Mesh, true
	}
	switch os.Args[len(os.Args)-1] {
	case "slow others":
		opts.Link, opts.LinkFor = "bungie", map[int]string{4: "lan"}
	case "owners move":
		opts.Hooks.Start = func(s *arena.State) error {
			s.Ships.Replicate(sametick.Replication{OwnerSpeed: 10 * fixed.One})
			return nil
		}
	}
	r, err := lab.Run(&arena.Game, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s", r.Cheat.Outcome, r.Cheat.Evidence)
}
