package crates

import (
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

const badLink = "delay=75ms,loss=5%"

// The runs share the engine's scratch memory, and must not notice.
func TestSeedReproducesARunUnderSnapshots(t *testing.T) {
	var hashes [2]string
	var running sync.WaitGroup
	for i := range hashes {
		running.Go(func() {
			r, err := lab.Run(&Game, lab.Options[State]{Sync: sametick.Snapshots, Players: 2, Link: badLink, For: 4 * time.Second, Seed: 1})
			if err != nil || !r.Converged || r.Disconnects > 0 {
				t.Errorf("%v, %+v", err, r)
				return
			}
			hashes[i] = r.FinalHash
		})
	}
	if running.Wait(); hashes[0] != hashes[1] {
		t.Errorf("the runs ended as %v", hashes)
	}
}
