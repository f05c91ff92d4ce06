package matching

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestASetFindsNeighboursAcrossItsWords(t *testing.T) {
	var sets []set
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := []int{63, 64, 4096, 20_000}[seed%4]
		sets = emptySets(sets, 1, n)
		s, members := &sets[0], []int{}
		for range 300 {
			if len(members) > 0 && random.IntN(2) == 0 {
				at := random.IntN(len(members))
				s.remove(members[at])
				members = slices.Delete(members, at, at+1)
			} else if i := random.IntN(n + 1); !s.has(i) {
				s.add(i)
				members = append(members, i)
			}
			i, below, above := random.IntN(n+1), none, none
			for _, m := range members {
				if m < i {
					below = max(below, m)
				} else if m > i && (above == none || m < above) {
					above = m
				}
			}
			if s.below(i) != below || s.above(i) != above {
				t.Fatalf("seed %d: %d lies between %d and %d, not %d and %d", seed, i, below, above, s.below(i), s.above(i))
			}
		}
	}
}
