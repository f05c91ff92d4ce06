//go:build !js

package compat

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/screens"
	"github.com/sametick/sametick/lab"
	"github.com/sametick/sametick/video"
)

// everyModel finds those that have a name.
func everyModel() (all []sametick.Model) {
	for m := sametick.Model(1); m != 0; m++ {
		if parsed := new(sametick.Model); parsed.UnmarshalText([]byte(m.String())) == nil {
			all = append(all, m)
		}
	}
	return all
}

// Nothing but Sync differs between these runs.
func TestTheArenaIsPlayedUnderEveryModelFromOneSource(t *testing.T) {
	if testing.Short() {
		t.Skip("this draws and encodes pictures")
	}
	// Each model leaves a mark that shows that it was at work. The next test tells lockstep from bucket.
	marks := map[sametick.Model]func(r *lab.Report) bool{
		sametick.Snapshots: func(r *lab.Report) bool {
			return r.RowUpdates > 0 && r.Events["Hits"].Confirmed > 0 && r.Rollbacks == 0
		},
		sametick.Lockstep: func(r *lab.Report) bool { return r.RowUpdates == 0 && r.InputDelay.P50 > r.RTT.P50 && r.Rollbacks == 0 },
		sametick.Bucket:   func(r *lab.Report) bool { return r.RowUpdates == 0 && r.InputDelay.P50 > r.RTT.P50 && r.Rollbacks == 0 },
		sametick.Rollback: func(r *lab.Report) bool { return r.RowUpdates == 0 && r.Rollbacks > 0 },
		sametick.Owners: func(r *lab.Report) bool {
			return r.InputDelay.P50 < r.RTT.P50 && r.Corrections == 0 && r.Rollbacks == 0
		},
		sametick.Video: func(r *lab.Report) bool { return r.Codec == "jpeg" && r.Updates > 8 && r.InputDelay.P50 > r.RTT.P50 },
	}
	pictures := video.Lab(screens.Arena, video.Config{Width: 160, Height: 90, FrameRate: 12, Codec: "jpeg", Logger: slog.New(slog.DiscardHandler)})
	var endings []string
	for _, m := range everyModel() {
		t.Run(m.String(), func(t *testing.T) {
			if marks[m] == nil {
				t.Fatal("this model is new: give it a mark here, and fixtures")
			}
			shooters := map[sametick.Player]bool{}
			r, err := lab.Run(&arena.Game, lab.Options[arena.State]{
				Sync: m, Players: 4, Link: "delay=25ms,jitter=3ms,loss=1%", For: 15 * time.Second, Seed: 1,
				Turns: sametick.Turns{WaiveSecrets: true}, Video: pictures,
				Hooks: sametick.Hooks[arena.State]{AfterTick: func(s *arena.State, _ uint64) {
					for hit := range s.Hits.All() {
						shooters[s.Ships.Owner(hit.Source)] = true
					}
				}},
			})
			must(t, err)
			if r.Sync != m || !marks[m](r) || slices.Contains(endings, r.FinalHash) {
				t.Errorf("this does not look like %v: %+v", m, r)
			}
			if len(shooters) != 4 || *r.Score == 0 || r.Err() != nil {
				t.Errorf("%d of 4 players hit another, for %d kills: %+v", len(shooters), *r.Score, r)
			}
			endings = append(endings, r.FinalHash)
		})
	}
	if len(everyModel()) != len(marks) {
		t.Errorf("the models are %v", everyModel())
	}
}

func TestLockstepWaitsForAFarPlayerAndBucketDoesNot(t *testing.T) {
	nearDelay := func(m sametick.Model) float64 {
		r, err := lab.Run(&arena.Game, lab.Options[arena.State]{
			Sync: m, Players: 3, Link: "delay=10ms", LinkFor: map[int]string{3: "delay=250ms"}, For: 10 * time.Second, Turns: sametick.Turns{WaiveSecrets: true},
		})
		must(t, err)
		return r.Players[0].InputDelay.P50
	}
	if lockstep, bucket := nearDelay(sametick.Lockstep), nearDelay(sametick.Bucket); lockstep < 250 || bucket > 150 {
		t.Errorf("a near player's input takes %v ms under lockstep, and %v under bucket", lockstep, bucket)
	}
}
