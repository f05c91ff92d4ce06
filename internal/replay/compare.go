package replay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sametick/sametick/internal/state"
)

// compare finds the first difference between what the rerun Step left and what the recorded one did.
func (v *verifier) compare() error {
	if err := v.CheckConstants(); err != nil {
		return &Difference{v.Tick, "the const fields", fmt.Sprintf("a change (%v)", err), "none"}
	}
	if v.held.equal(&v.reel.state.image) {
		return v.compareEvents()
	}
	if err := v.twin.load(v.reel); err != nil {
		return err
	}
	// The bytes of a NaN, for one, may differ where the States do not.
	if d, found := state.Differ(v.World.World, v.twin.World.World); found {
		return &Difference{v.Tick, d.Path, d.A, d.B}
	}
	return v.compareEvents()
}

// compareEvents leaves out the recipients, since a model picks some of them.
func (v *verifier) compareEvents() error {
	var first *Difference
	next := v.given
	err := each(v.reel.tick.sections[eventsSection], eventsOf(len(v.Events)), func(e event) (err error) {
		if e.phase == duringStep && first == nil {
			first, err = v.compareEvent(e, next[e.field])
			next[e.field]++
		}
		return err
	})
	for field, log := range v.Events {
		if next[field] < len(log.Entries) {
			first = cmp.Or(first, v.eventDiffers(log, next[field], state.Difference{A: "an event", B: "none"}))
		}
	}
	if err != nil || first == nil {
		return valueError(v.Tick, err)
	}
	return first
}

func (v *verifier) eventDiffers(log *state.Log, i int, d state.Difference) *Difference {
	return &Difference{v.Tick, fmt.Sprintf("%s[%d]%s", log.Name, i, strings.TrimPrefix(d.Path, log.Name)), d.A, d.B}
}

func (v *verifier) compareEvent(e event, i int) (*Difference, error) {
	log, recorded, room := v.Events[e.field], v.twin.Events[e.field], worldRoom
	if i >= len(log.Entries) {
		return v.eventDiffers(log, i, state.Difference{A: "none", B: "an event"}), nil
	}
	if source := log.Entries[i].Source; source != e.source {
		return v.eventDiffers(log, i, state.Difference{Path: " (source)", A: fmt.Sprintf("%#x", source), B: fmt.Sprintf("%#x", e.source)}), nil
	}
	recorded.Clear()
	if err := addEntry(recorded, v.types.Events[e.field], state.Entry{}, e.value, &room); err != nil {
		return nil, err
	}
	if d, found := log.Whole.Differ(log.Name, log.Value(i), recorded.Value(0)); found {
		return v.eventDiffers(log, i, d), nil
	}
	return nil, nil
}
