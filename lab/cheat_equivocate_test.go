package lab_test

import (
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

func TestEachWayToEquivocateGetsThePlayerRemoved(t *testing.T) {
	t.Parallel()
	for _, topology := range topologies {
		opts := lockstep(topology, "lte", 1)
		opts.Cheat = lab.CheatEquivocate
		r := play(t, opts)
		expect(t, r, lab.Detected)
		var toPeers, toHost bool
		for _, v := range r.Violations {
			if v.Kind != sametick.ViolationEquivocation {
				t.Errorf("%s: %+v", topology, v)
			}
			toPeers, toHost = toPeers || strings.Contains(v.Evidence, "told player"), toHost || strings.Contains(v.Evidence, "revealed")
		}
		if !toHost || toPeers != (topology == lab.Mesh) || r.Cheat.Removals < 2 || !strings.Contains(r.Cheat.Evidence, "; 0 ticks") {
			t.Errorf("%s: caught by a peer %t, and by the host %t: %+v", topology, toPeers, toHost, r.Cheat)
		}
	}
}

func TestALieThatTheMatchEndsOnIsNotCalledPrevented(t *testing.T) {
	t.Parallel()
	partly := false
	for last := uint64(200); !partly && last < 500; last += 15 {
		brief, opts := arena.Game, lockstep(lab.Mesh, "delay=200ms", 1)
		brief.Step = func(s *arena.State, t *sametick.Tick[arena.Input]) {
			if arena.Game.Step(s, t); t.Number() == last {
				t.End()
			}
		}
		opts.Cheat = lab.CheatEquivocate
		r, err := lab.Run(&brief, opts)
		if err == nil && r.Cheat.Outcome != lab.Detected {
			t.Fatalf("in %d ticks: %+v", last, r.Cheat)
		}
		partly = err != nil && strings.Contains(err.Error(), "partly tried")
	}
	if !partly {
		t.Error("no match ended between a lie and its proof")
	}
}
