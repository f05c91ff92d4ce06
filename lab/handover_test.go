package lab_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/lab"
)

const lossyLink = "delay=50ms,loss=5%"

var migratingModels = []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback, sametick.Owners}

// handedOver is a run whose host must change once, with no harm done.
func handedOver[S, I any](t *testing.T, game *sametick.Game[S, I], opts lab.Options[S]) *lab.Report {
	t.Helper()
	opts.Link, opts.For, opts.Turns.WaiveSecrets = lossyLink, 10*time.Second, true
	r := inStep(t, game, opts)
	if h := r.Handover; r.Migrations != 1 || h.Resumed < 0 || h.Lost != 0 || h.Doubled != 0 {
		t.Errorf("%s under %v, %s, seed %d: %d migrations, %+v", r.Game, r.Sync, opts.Fault, opts.Seed, r.Migrations, h)
	}
	return r
}

func TestPlayResumesSoonAfterAHostCrashesOrLeaves(t *testing.T) {
	seeds := uint64(5)
	if os.Getenv("SAMETICK_SOAK") != "" {
		seeds = 100
	}
	for _, m := range migratingModels {
		t.Run(m.String(), func(t *testing.T) {
			t.Parallel()
			for fault, limit := range map[lab.Fault]float64{lab.HostLoss: 3000, lab.HostExit: 1000} {
				if m == sametick.Lockstep || m == sametick.Bucket {
					limit += 500 // an input takes effect only after it has been to the host and back
				}
				var resumed []float64
				events := 0
				for seed := range seeds {
					h := handedOver(t, &arena.Game, options{Sync: m, Fault: fault, Seed: seed}).Handover
					resumed, events = append(resumed, h.Resumed), events+h.Events
				}
				if slices.Sort(resumed); resumed[seeds/2] > limit || resumed[0] < limit/5 || events < 50 {
					t.Errorf("%s: play resumed after %v ms, among %d events", fault, resumed, events)
				}
			}
		})
	}
}

func TestOtherGamesAndAMeshMigrateToo(t *testing.T) {
	r := handedOver(t, &duel.Game, lab.Options[duel.State]{Topology: lab.Mesh, Fault: lab.HostLoss})
	if again := handedOver(t, &duel.Game, lab.Options[duel.State]{Topology: lab.Mesh, Fault: lab.HostLoss}); !reflect.DeepEqual(r, again) {
		t.Error("the seed gave another run")
	}
	handedOver(t, &duel.Game, lab.Options[duel.State]{Players: 2, Fault: lab.HostSuspend})
	handedOver(t, &skirmish.Game, lab.Options[skirmish.State]{Fault: lab.HostExit})
	handedOver(t, &arena.Game, options{Fault: lab.HostSuspend})
}

func TestAShorterHostTimeoutResumesSooner(t *testing.T) {
	if h := handedOver(t, &arena.Game, options{Fault: lab.HostLoss, HostTimeout: time.Second}).Handover; h.Resumed > 2000 {
		t.Errorf("%+v", h)
	}
}

func TestSuspendConvergesUnderEachPolicy(t *testing.T) {
	for _, m := range migratingModels {
		t.Run(m.String(), func(t *testing.T) {
			t.Parallel()
			hashes := map[string]bool{}
			for _, policy := range []sametick.SuspendPolicy{sametick.SuspendIdle, sametick.SuspendDrop, sametick.SuspendPause, sametick.SuspendBot} {
				game := arena.Game
				game.Suspension = sametick.Suspension{Policy: policy}
				r := run(t, &game, options{Sync: m, Players: 3, Link: lossyLink, Fault: lab.Suspend, For: time.Second, Turns: sametick.Turns{WaiveSecrets: true}})
				dropped := strings.Contains(r.Players[2].Error, "away for too long")
				if !r.Converged || r.Desyncs != 0 || dropped != (policy == sametick.SuspendDrop) || dropped != (r.Disconnects > 0) || hashes[r.FinalHash] {
					t.Errorf("%v: converged %t, %d desyncs, %d disconnects, %q, hash %s", policy, r.Converged, r.Desyncs, r.Disconnects, r.Players[2].Error, r.FinalHash)
				}
				hashes[r.FinalHash] = true
			}
		})
	}
}

func TestAMigrationThatCannotHappenIsRefused(t *testing.T) {
	for want, opts := range map[string]options{
		"hosted or mesh":     {Fault: lab.HostLoss, Topology: lab.Dedicated},
		"at least 2":         {Fault: lab.HostExit, Players: 1},
		"a replay is one":    {Fault: lab.HostLoss, Record: new(strings.Builder)},
		"host timeout of 1m": {Migrate: true, HostTimeout: time.Minute},
	} {
		if _, err := lab.Run(&arena.Game, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
