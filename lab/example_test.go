package lab_test

import (
	"fmt"
	"log"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

func Example() {
	report, err := lab.Run(&arena.Game, lab.Options[arena.State]{Players: 4, Link: "lte,loss=5%", For: 10 * time.Second, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("inputs show within a tick:", report.InputDelay.P99 <= 17)
	fmt.Println("converged:", report.Converged)
	// Output:
	// inputs show within a tick: true
	// converged: true
}
