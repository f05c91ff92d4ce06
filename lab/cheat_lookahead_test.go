package lab_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/lab"
)

var topologies = []lab.Topology{lab.Mesh, lab.Hosted, lab.Dedicated}

func lockstep(topology lab.Topology, link string, seed uint64) options {
	return options{Sync: sametick.Lockstep, Turns: sametick.Turns{WaiveSecrets: true}, Topology: topology, Link: link, Seed: seed, For: 30 * time.Second}
}

func TestLookingAheadIsPreventedInEachTopology(t *testing.T) {
	t.Parallel()
	for _, topology := range topologies {
		opts := lockstep(topology, "lte", 1)
		opts.Cheat = lab.CheatLookAhead
		expect(t, play(t, opts), lab.Prevented)
	}
}

func TestLookingAheadSaysWhyItGotNoChance(t *testing.T) {
	t.Parallel()
	patient := lockstep(lab.Mesh, "lan", 1)
	patient.Cheat, patient.Turns.Patience = lab.CheatLookAhead, time.Minute
	_, waited := lab.Run(&arena.Game, patient)
	_, empty := lab.Run(&skirmish.Game, lab.Options[skirmish.State]{Sync: sametick.Lockstep, Cheat: lab.CheatLookAhead})
	for want, err := range map[string]error{"lower patience": waited, "Input is empty": empty} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, and got %v", want, err)
		}
	}
}

func TestCommitAndRevealAndItsCheatsAreOnlyForLockstep(t *testing.T) {
	for _, sync := range []sametick.Model{sametick.Snapshots, sametick.Bucket, sametick.Rollback} {
		for _, cheat := range []lab.Cheat{"", lab.CheatLookAhead, lab.CheatEquivocate} {
			_, err := lab.Run(&arena.Game, options{Sync: sync, Cheat: cheat, Turns: sametick.Turns{WaiveSecrets: true, CommitReveal: cheat == ""}})
			if err == nil || !strings.Contains(err.Error(), "lockstep") {
				t.Errorf("%q under %v: %v", cheat, sync, err)
			}
		}
	}
}

func TestCommitAndRevealFlagsNoHonestPlayer(t *testing.T) {
	t.Parallel()
	seeds, links := uint64(3), []string{"bungie"}
	if os.Getenv("SAMETICK_SOAK") != "" {
		seeds = 100
	}
	if data := os.Getenv("SAMETICK_DATA"); data != "" {
		for _, name := range []string{"ATT-LTE-driving-2016", "Verizon-LTE-short"} {
			trace := filepath.Join(data, "links", name)
			links = append(links, "delay=30ms,up="+trace+".up,down="+trace+".down")
		}
	}
	for _, link := range links {
		for seed := range seeds {
			opts := lockstep(topologies[seed%3], link, seed+1)
			if opts.Turns.CommitReveal = true; seeds > 3 {
				opts.For = 2 * time.Minute
			}
			if r := play(t, opts); len(r.Violations) > 0 || r.Desyncs > 0 {
				t.Errorf("seed %d on %s: %d desyncs, and %+v", opts.Seed, link, r.Desyncs, r.Violations)
			}
		}
	}
}

func TestCommitAndRevealOutlivesItsHost(t *testing.T) {
	t.Parallel()
	for _, topology := range topologies[:2] {
		opts := lockstep(topology, "lte", 1)
		opts.Turns.CommitReveal, opts.Fault = true, lab.HostLoss
		if r := play(t, opts); r.Migrations != 1 || len(r.Violations) > 0 || r.Desyncs > 0 {
			t.Errorf("%s: %d migrations, %d desyncs, and %+v", topology, r.Migrations, r.Desyncs, r.Violations)
		}
	}
}
