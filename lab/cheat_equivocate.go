package lab

import (
	"fmt"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/inputs"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// turncoat tells two stories. In a mesh its peers get the false one at the
// start of the run. After that, or with no peers, it reveals it to the host.
type turncoat struct {
	*cheater
	side *inputs.Client // that it has rigged
	// lies has the false inputs, by tick.
	lies map[uint64]state.Record

	toPeers, toHost int
	// fooled counts the ticks that an honest peer or the host ran on a lie.
	fooled int
}

func equivocate(c *cheater) (scheme, error) {
	t := &turncoat{cheater: c, lies: map[uint64]state.Record{}}
	return scheme{play: t.rig, afterTick: t.check, verdict: t.verdict, untried: cutShort}, c.needLockstep()
}

// rig sets up each of the cheater's clients, and watches the honest ones.
func (t *turncoat) rig(state.Ref) {
	if t.side == t.lockstep() {
		return
	}
	for _, p := range t.match.players {
		if !p.cheats() {
			p.onStep = t.check
		}
	}
	if t.side = t.lockstep(); t.side.Sealed() {
		t.side.Foul.Reveal = t.reveal
	} else if t.hasPeers() {
		t.side.Retell(func(tick uint64, input state.Record) {
			if t.cheating() && t.falsify(tick, input) {
				t.toPeers++
			}
		})
	}
}

// hasPeers reports that there is someone to talk to besides the hosting player.
func (t *turncoat) hasPeers() bool { return t.match.topology == Mesh && len(t.match.players) > 2 }

// falsify changes an input for another that keeps to its tags, and reports whether it found one.
func (t *turncoat) falsify(tick uint64, input state.Record) bool {
	rules := t.match.rules
	layout, value := rules.Plan.Input, rules.NewInput()
	lie := layout.NewRecord()
	for i := range 2 * len(input.Words) {
		lie.Set(input)
		lie.Words[i/2] += int64(1 - i%2*2)
		layout.UnpackInput(value, lie)
		if layout.PackInput(lie, value); !lie.Equal(input) {
			input.Set(lie)
			t.lies[tick] = lie
			return true
		}
	}
	return false
}

// reveal changes the first input of a run.
func (t *turncoat) reveal(first uint64, moves []byte, toPeers bool) []byte {
	if !t.cheating() || toPeers != (t.hasPeers() && !t.secondWay()) {
		return moves
	}
	layout, r := t.match.rules.Plan.Input, wire.NewReader(moves)
	input := layout.NewRecord()
	if layout.ReadDelta(&r, input, input, input); !t.falsify(first, input) {
		return moves
	}
	if toPeers {
		t.toPeers++
	} else {
		t.toHost++
	}
	var w wire.Writer
	layout.WriteDelta(&w, input, layout.Zero())
	w.Copy(moves, 8*len(moves)-r.Left(), r.Left())
	return w.Bytes()
}

// check follows a Step of the host, or of an honest player.
func (t *turncoat) check(w *state.World) {
	if lie, ok := t.lies[w.Tick]; ok {
		if input, ok := played(w, t.seat(w)); ok && input.Equal(lie) {
			t.fooled++
		}
	}
}

func (t *turncoat) verdict(*Report) verdict {
	if t.toPeers+t.toHost == 0 {
		return verdict{evidence: "the cheater had neither peers to tell another story, nor a commitment to break"}
	}
	// Nothing can keep a lie from being told, so one that is caught is detected, whether or not it fooled anyone.
	caught := slices.Contains(t.match.fairness.signs[t.player.number], sametick.ViolationEquivocation)
	return verdict{t.toPeers + t.toHost, t.fooled > 0 || caught, fmt.Sprintf(
		"the cheater told %d false inputs to its peers and %d to the host; %d ticks were run on one, and it was removed %d times",
		t.toPeers, t.toHost, t.fooled, t.removals)}
}
