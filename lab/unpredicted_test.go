package lab

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
)

func TestOwnersDoNotPredictATableThatIsTaggedSo(t *testing.T) {
	type counter struct{ Ticks uint32 }
	type counters struct {
		Steered sametick.Table[counter]
		Scores  sametick.Table[counter] `net:"unpredicted"`
	}
	game := sametick.Game[counters, bool]{
		Name: "counters",
		Step: func(s *counters, t *sametick.Tick[bool]) {
			for _, table := range [...]*sametick.Table[counter]{&s.Steered, &s.Scores} {
				for _, p := range t.Joined() {
					table.Spawn(p, counter{})
				}
				for _, c := range table.Simulated() {
					c.Ticks++
				}
			}
		},
		Bot: func(sametick.Player, uint64) func(*counters, time.Duration) bool {
			return func(*counters, time.Duration) bool { return false }
		},
	}
	var lead uint32
	r, err := Run(&game, Options[counters]{Players: 1, Link: "delay=100ms", For: 3 * time.Second, Watch: func(_ int, me sametick.Player, view *counters) {
		_, steered := view.Steered.OwnedBy(me)
		if _, score := view.Scores.OwnedBy(me); steered != nil && score != nil && steered.Ticks > 90 && lead == 0 {
			lead = max(steered.Ticks-score.Ticks, 1)
		}
	}})
	if err != nil || !r.Converged || lead < 12 {
		t.Errorf("at a round trip of 12 ticks, the predicted row led the score by %d: %v, %+v", lead, err, r)
	}
}
