package usage_test

import (
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

// badLink has a round trip of 200 ms, and loses a tenth of them.
const badLink = "delay=100ms,jitter=10ms,loss=5%"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// play runs a match that must end with everyone seated and in agreement.
func play[S, I any](t *testing.T, game *sametick.Game[S, I], opts lab.Options[S]) *lab.Report {
	t.Helper()
	r, err := lab.Run(game, opts)
	must(t, err)
	t.Logf("%.1f s: join %v ms, input delay %v ms, view age %v ms, %d corrections, %d rollbacks, %.3f stalled, %.0f B/s up, %.0f down, events %v",
		r.Seconds, r.Join, r.InputDelay, r.ViewAge, r.Corrections, r.Rollbacks, r.Stalled, r.Up, r.Down, r.Events)
	if err := r.Err(); err != nil {
		t.Fatalf("seed %d: %v", r.Seed, err)
	}
	return r
}

func checkDeterminism[S, I any](t *testing.T, game *sametick.Game[S, I], opts lab.CheckOptions[S]) {
	t.Helper()
	r, err := lab.Check(game, opts)
	must(t, err)
	must(t, r.Err())
	if r.Commands == 0 {
		t.Fatal("the check saw no command")
	}
}
