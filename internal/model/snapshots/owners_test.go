package snapshots

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
)

func TestOwnedByFindsTheFirstRowOfALargeTableOnEveryPeer(t *testing.T) {
	const players = 5
	for seed := range seeds(3) {
		check := func(where string, table *sametick.Table[mover]) {
			var first [players + 1]sametick.Entity
			for id := range table.All() {
				if owner := table.Owner(id); first[owner] == (sametick.Entity{}) {
					first[owner] = id
				}
			}
			for p, want := range first {
				if got, _ := table.OwnedBy(sametick.Player(p)); got != want {
					t.Fatalf("seed %d, %s: player %d's first row is %v, not %v", seed, where, p, want, got)
				}
			}
		}
		random := rand.New(rand.NewPCG(seed, 0))
		r := newRig(t, walkAnd(func(s *board, t *tick) {
			check("before Step's changes", &s.Shells)
			for id := range s.Shells.All() {
				switch random.IntN(300) {
				case 0:
					s.Shells.Remove(id)
				case 1:
					s.Shells.SetOwner(id, sametick.Player(random.IntN(players+1)*random.IntN(2)))
				default:
					continue
				}
				check("after a change", &s.Shells)
			}
			for s.Shells.Len() < 40 && len(t.Players()) > 0 {
				s.Shells.Spawn(sametick.Player(random.IntN(players+1)*random.IntN(2)), mover{})
				check("after a Spawn", &s.Shells)
			}
		}), seed)
		s := r.join("delay=20ms,loss=5%")
		s.onFrame = func() { check("in the View", &s.view.Shells) }
		r.run(3 * time.Second)
		must(t, s.err)
	}
}
