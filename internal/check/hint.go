package check

import (
	"fmt"
	"strings"

	"github.com/sametick/sametick/internal/state"
)

const (
	setupHint = "Setup builds another State from the same seed and settings. " +
		"Look for a range over a map, the clock, or math/rand in place of Setup.Rand."
	marshalerHint = "This field's bytes change when it is copied. AppendBinary must give the same bytes for the same value, " +
		"so it cannot range over a map, and UnmarshalBinary must restore all of them."
	shuffledHint = "The tick has a few outcomes, which come at random. Look for a range over a map, and sort its keys; " +
		"or for goroutines, a select, or math/rand in place of Tick.Rand."
	driftingHint = "The tick has another outcome nearly every time. Look for the clock in place of Tick.Number, math/rand in place of Tick.Rand, " +
		"a package variable or a closure's that Step changes, or a range over a large map."
	carriedHint = "The tick's outcome depends on which tick ran before it. " +
		"Step keeps something in a package variable or a closure; move it into the State."
	secondRunHint = "The tick repeats itself within a run, but not in a later one. " +
		"Look for the clock, or for a package variable or a closure's that Setup or an earlier Step wrote; move it into the State."
	outsideHint = "Look for a package variable, a closure's or a cache that Step wrote earlier, or for the clock."
)

// steadyHint is for a tick whose reruns agree with each other, but not with the World that was never copied.
func steadyHint(plan *state.Plan) string {
	hint := "The tick's reruns agree with each other, but not with its first run. "
	if paths := plan.Marshalers(); len(paths) > 0 {
		hint += "Does AppendBinary or UnmarshalBinary leave out a field or a cache of " + strings.Join(paths, " or ") + "? "
	}
	if paths := plan.Slices(); len(paths) > 0 {
		hint += "Does " + strings.Join(paths, " or ") + " share its array with another slice, or does Step rely on its capacity, or on its not being nil? "
	}
	return hint + outsideHint
}

// probes is how many times a diagnosis runs the tick, in each of two ways.
const probes = 32

// diagnose runs a tick that differed many more times, and tells the likely cause
// from its outcomes. If there is only one, it returns steady.
func (r *run) diagnose(tick uint64, steady string) string {
	t, outcomes := r.turns[r.slot(tick)], map[string]bool{}
	probe := func() {
		out, err := r.rerun(tick, t)
		if err != nil {
			outcomes["failed"] = true
			return
		}
		patch, _ := encode(r.work.World, r.frame(tick-1).World)
		outcomes[fmt.Sprint(r.work.Hash(), out)+string(patch)] = true
	}
	_, _ = r.rerun(tick, t) // so that each probe follows the same tick
	for range probes {
		if !state.Same(r.straight.World, r.straight.World) && r.straight.Check() == nil {
			return marshalerHint
		}
		probe()
	}
	switch {
	case len(outcomes) > probes*3/4:
		return driftingHint
	case len(outcomes) > 1:
		return shuffledHint
	}
	oldest := max(r.began, r.straight.Tick-min(r.straight.Tick, uint64(r.Depth))) + 1
	for i := range uint64(probes) {
		other := oldest + i%(r.straight.Tick-oldest+1)
		turn := r.turns[r.slot(other)]
		_, _ = r.rerun(other, r.guess(turn, turn))
		probe()
	}
	if len(outcomes) > 1 {
		return carriedHint
	}
	return steady
}
