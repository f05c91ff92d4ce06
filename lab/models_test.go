package lab_test

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/lab"
)

var inputModels = []sametick.Model{sametick.Lockstep, sametick.Bucket, sametick.Rollback}

// inStep is a run that must end well, with no desync.
func inStep[S, I any](t *testing.T, game *sametick.Game[S, I], opts lab.Options[S]) *lab.Report {
	t.Helper()
	r := run(t, game, opts)
	if r.Disconnects != 0 || !r.Converged || r.Desyncs != 0 || r.FirstDifference != nil {
		t.Errorf("%s under %v, %s, %q: %d disconnects, %d desyncs, converged %t", r.Game, r.Sync, r.Topology, opts.Fault, r.Disconnects, r.Desyncs, r.Converged)
	}
	return r
}

func TestADuelUnderRollbackIsQuickSteadyAndSmall(t *testing.T) {
	opts := lab.Options[duel.State]{Topology: lab.Mesh, Players: 2, Link: "delay=50ms,jitter=5ms,loss=5%", Seed: 7}
	r := inStep(t, &duel.Game, opts)
	for i, p := range r.Players {
		if p.InputDelay.P99 > 51 || p.Stalled > 0.005 || p.Up > 3600 || p.Updates < 55 || p.Rollbacks == 0 {
			t.Errorf("player %d: %+v", i+1, p.Experience)
		}
	}
	if again := inStep(t, &duel.Game, opts); !reflect.DeepEqual(r, again) {
		t.Error("the seed gave another run")
	}
}

func TestSkirmishsTrafficDoesNotGrowWithItsUnits(t *testing.T) {
	if testing.Short() {
		t.Skip("nine peers simulate 2,000 units")
	}
	for _, m := range inputModels[:2] {
		bytes := func(units string) float64 {
			r := inStep(t, &skirmish.Game, lab.Options[skirmish.State]{
				Sync: m, Players: 8, Link: "bungie", For: 15 * time.Second, FrameRate: 20, Settings: map[string]string{"units": units},
			})
			return r.Up + r.Down
		}
		if few, many := bytes("200"), bytes("2000"); math.Abs(many-few) > few/10 {
			t.Errorf("under %v, %.0f B/s at 200 units and %.0f at 2,000", m, few, many)
		}
	}
}

func TestUnderBucketOneTerribleLinkLeavesTheOthersAlone(t *testing.T) {
	opts := lab.Options[skirmish.State]{Sync: sametick.Bucket, Players: 3, Link: "delay=40ms,jitter=2ms", For: 20 * time.Second}
	usual := inStep(t, &skirmish.Game, opts)
	opts.LinkFor = map[int]string{3: "delay=600ms,jitter=200ms,loss=30%"}
	for i, p := range inStep(t, &skirmish.Game, opts).Players[:2] {
		was := usual.Players[i]
		if p.Stalled > was.Stalled || math.Abs(p.InputDelay.P50-was.InputDelay.P50) > was.InputDelay.P50/10 {
			t.Errorf("player %d had %+v, and now has %+v", i+1, was.Experience, p.Experience)
		}
	}
}

func TestAMeshShortensLockstepsDelay(t *testing.T) {
	opts := lab.Options[duel.State]{Sync: sametick.Lockstep, Topology: lab.Hosted, Players: 3, Link: "delay=60ms", For: 15 * time.Second}
	hosted := inStep(t, &duel.Game, opts)
	opts.Topology = lab.Mesh
	if mesh := inStep(t, &duel.Game, opts); mesh.InputDelay.P50 > hosted.InputDelay.P50-30 || mesh.Players[1].Up < 1.8*hosted.Players[1].Up {
		t.Errorf("hosted: %+v\nmesh: %+v", hosted.Experience, mesh.Experience)
	}
	if host, guest := hosted.Players[0], hosted.Players[1]; host.Up < 1.8*guest.Up || hosted.RTT.P50 < 115 {
		t.Errorf("the host should send for two, and not count in the round trip: %+v", host.Experience)
	}
}

func TestTheArenaRunsUnderEveryModelTopologyAndFault(t *testing.T) {
	topologies, faults := []lab.Topology{lab.Dedicated, lab.Hosted, lab.Mesh}, []lab.Fault{"", lab.Outage, lab.AddressChange}
	for i, m := range inputModels {
		for j, topology := range topologies {
			r := inStep(t, &arena.Game, options{
				Sync: m, Turns: sametick.Turns{WaiveSecrets: true}, Topology: topology, Fault: faults[(i+j)%3], Players: 3, Link: "lte", For: 10 * time.Second,
			})
			if (r.Resumes > 0) != ((i+j)%3 > 0) {
				t.Errorf("%v, %s: %d resumes", m, topology, r.Resumes)
			}
		}
	}
	inStep(t, &arena.Game, options{Topology: lab.Hosted, Players: 3, Link: "lte", For: 5 * time.Second})
}

func TestAPlantedDesyncIsCaughtWithinASecondAndNamed(t *testing.T) {
	for _, m := range inputModels {
		heard := 0
		r := run(t, &skirmish.Game, lab.Options[skirmish.State]{
			Sync: m, Players: 2, Link: "bungie", Fault: lab.Desync, For: 20 * time.Second,
			Hooks: sametick.Hooks[skirmish.State]{Desync: func(sametick.Desync[skirmish.State]) { heard++ }},
		})
		d, p := r.FirstDifference, r.Planted
		if d == nil || r.Desyncs != 1 || heard != 1 || !r.Converged || p.Caught < 0 || p.Caught > 1000 || d.Tick != p.Tick ||
			!strings.HasSuffix(d.Path, "].Pos.X") || !strings.HasSuffix(d.Text, " on player 2") && !strings.HasSuffix(d.Text, " on player 1") {
			t.Errorf("under %v, %d desyncs: %+v, %+v", m, r.Desyncs, d, p)
		}
	}
}

func TestWhatAModelCannotDoIsRefused(t *testing.T) {
	only := arena.Game
	only.Models = []sametick.Model{sametick.Snapshots}
	if _, err := lab.Run(&only, options{Sync: sametick.Bucket}); err == nil || !strings.Contains(err.Error(), "use snapshots") {
		t.Errorf("a model that is not listed: %v", err)
	}
	waived := sametick.Turns{WaiveSecrets: true}
	for want, opts := range map[string]options{
		"cannot keep secret": {Sync: sametick.Lockstep},
		"a mesh needs":       {Topology: lab.Mesh},
		"no desync":          {Fault: lab.Desync},
		"unknown topology":   {Topology: "ring"},
		"holds 1 to 256":     {Sync: sametick.Bucket, Turns: waived, Players: 257},
		"prediction window":  {Sync: sametick.Rollback, Turns: sametick.Turns{Window: time.Minute}},
		"is for snapshots":   {Sync: sametick.Rollback, Turns: waived, TimeDelay: time.Millisecond},
		"under model 9":      {Sync: 9},
	} {
		if _, err := lab.Run(&arena.Game, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInputDelayCountsTheTicksThatAnInputMissed(t *testing.T) {
	r := inStep(t, &duel.Game, lab.Options[duel.State]{Sync: sametick.Lockstep, Players: 2, Link: "delay=900ms", For: 30 * time.Second})
	if r.InputDelay.P50 < 1800 {
		t.Errorf("an input came back in %v ms, over a round trip of 1,800", r.InputDelay.P50)
	}
}
