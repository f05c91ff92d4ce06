package check

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

func newFinding(tick uint64, d state.Difference, hereA, hereB, hint string) *Finding {
	return &Finding{tick, d.Path, fmt.Sprintf("tick %d: %s: %s %s, %s %s", tick, d.Path, d.A, hereA, d.B, hereB), hint}
}

// hiddenDifference is one that no field shows yet, though a later id or number would.
var hiddenDifference = state.Difference{Path: "Spawn or Tick.Secret", A: "one number of calls", B: "another"}

func differentStates(a, b *state.World) (state.Difference, bool) {
	if state.Same(a, b) {
		return state.Difference{}, false
	}
	for range probes { // a marshaler that ranges over a map may agree by chance
		if d, found := state.Differ(a, b); found {
			return d, true
		}
	}
	if a.Ended != b.Ended || !slices.Equal(a.Results, b.Results) {
		return state.Difference{Path: "Tick.End", A: ending(a), B: ending(b)}, true
	}
	for table, s := range a.Tables {
		for i, m := range s.Meta() {
			if other := b.Tables[table].Meta()[i]; m.Jumps != other.Jumps {
				return show(fmt.Sprintf("%s[%d] (teleports)", s.Name, i), m.Jumps, other.Jumps), true
			}
		}
		if other := b.Tables[table]; s.Policy != other.Policy {
			return show(s.Name+" (replication)", s.Policy, other.Policy), true
		}
	}
	if a.Length != b.Length {
		return show("Setup.Lasts", a.Length, b.Length), true
	}
	return hiddenDifference, true
}

func show[T any](path string, a, b T) state.Difference {
	return state.Difference{Path: path, A: fmt.Sprintf("%+v", a), B: fmt.Sprintf("%+v", b)}
}

func ending(w *state.World) string {
	if !w.Ended {
		return "not called"
	}
	return fmt.Sprintf("results %+v", w.Results)
}

func (c *checker) differentOutputs(a, b output) (state.Difference, bool) {
	for field, f := range c.Rules.Plan.Events {
		x, y := a.events[field], b.events[field]
		for i := range min(len(x), len(y)) {
			if d, found := c.differentEvents(f, i, &x[i], &y[i]); found {
				return d, true
			}
		}
		if len(x) != len(y) {
			return show(f.Name+" (events)", len(x), len(y)), true
		}
	}
	if !slices.Equal(a.kicks, b.kicks) {
		return show("Tick.Kick", a.kicks, b.kicks), true
	}
	return state.Difference{}, false
}

func (c *checker) differentEvents(f *state.Field, i int, a, b *event) (state.Difference, bool) {
	path := func(part string) string { return f.Name + "[" + strconv.Itoa(i) + "]" + part }
	switch {
	case !a.value.Equal(b.value):
		l := c.Rules.NewWorld(state.Viewing).Events[f.Index]
		_ = l.Layout.Unpack(l.Add(a.Entry), a.value, state.Exact) // a failure leaves a zero, which still differs
		_ = l.Layout.Unpack(l.Add(b.Entry), b.value, state.Exact)
		return l.Layout.Differ(path(""), l.Value(0), l.Value(1))
	case a.Source != b.Source:
		return show(path(" (source)"), state.Wrap[sametick.Entity](a.Source), state.Wrap[sametick.Entity](b.Source)), true
	case a.Private != b.Private || !sameSet(a.recipients, b.recipients):
		return state.Difference{Path: path(" (recipients)"), A: a.audience(), B: b.audience()}, true
	case a.Serial != b.Serial:
		return show(path(" (place among all events)"), a.Serial, b.Serial), true
	}
	return state.Difference{}, false
}

func sameSet(a, b []state.Player) bool {
	return slices.Equal(a, b) || slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (e *event) audience() string {
	if !e.Private {
		return "everyone"
	}
	return fmt.Sprint("players ", e.recipients)
}
