package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// Difference is where a rerun first parts from its replay. It matches ErrDiffers.
type Difference struct {
	Tick            uint64
	Field           string
	Rerun, Recorded string
}

func (d *Difference) Error() string {
	return fmt.Sprintf("%v at tick %d: %s: %s in the rerun, %s in the replay", ErrDiffers, d.Tick, d.Field, d.Rerun, d.Recorded)
}

// Is matches ErrDiffers.
func (*Difference) Is(target error) bool { return target == ErrDiffers }

// Unverifiable gives the reason why a replay cannot be verified.
func Unverifiable(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrUnverifiable, fmt.Errorf(format, args...))
}

// checkGame reports a game that is not the replay's.
func (f *File) checkGame(rules *model.Rules) error {
	if f.Game != rules.Name {
		return fmt.Errorf("%w: the replay is of %q, not %q", model.ErrWrongGame, f.Game, rules.Name)
	}
	return nil
}

// rerunnable says why a game cannot rerun the replay.
func (f *File) rerunnable(rules *model.Rules) error {
	oneStep := func(m sametick.Model) bool { return m.String() == f.Model }
	switch err := f.checkGame(rules); {
	case err != nil:
		return Unverifiable("%w", err)
	case !slices.ContainsFunc([]sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback}, oneStep):
		return Unverifiable("it was played under the model %q, which has no single Step that this build can rerun", f.Model)
	case f.Version != rules.Version:
		return Unverifiable("%w: it was recorded by version %q of the game, and this is %q", model.ErrWrongVersion, f.Version, rules.Version)
	case f.Schema != rules.Plan.Schema:
		return Unverifiable("%w: the fields or tags of State or Input have changed since it was recorded", model.ErrWrongSchema)
	case !slices.Equal(f.outline.Append(nil), rules.Plan.Outline().Append(nil)):
		return Unverifiable("%w: its types are not described as this build describes them", model.ErrWrongSchema)
	}
	return nil
}

// verifier reruns a replay on one World, which is set from the file only where
// something other than Step wrote to it.
type verifier struct {
	*stage
	twin   *stage // holds what the replay has, to be compared
	reel   *reel
	oracle oracle
	seats  []*state.Seat
	inputs []state.Ref
	rules  *model.Rules
	given  []int // by field, the events from before Step
}

// Verify reruns every Step, and compares each tick's State, events and hash with
// the recorded ones. A replay that is cut off verifies up to the cut.
func (f *File) Verify(rules *model.Rules) error {
	if err := f.rerunnable(rules); err != nil {
		return err
	}
	types := f.outline.For(rules.Plan)
	s, err := newStage(f, rules, &types, state.Deciding)
	twin, _ := newStage(f, rules, &types, state.Deciding) // fails as s does
	v := &verifier{stage: s, twin: twin, reel: newReel(f), rules: rules, oracle: oracle{types: &types, tables: make([]recalled, len(types.Tables))}}
	if err := cmp.Or(err, v.reel.seek(0)); err != nil {
		return err
	}
	s.Sight = v.oracle.sight
	if err := v.endTick(); errors.Is(err, ErrDiffers) {
		return Unverifiable("this build of Sametick hashes its first State differently; use the release that recorded it")
	} else if err != nil {
		return err
	}
	for v.Tick < f.Ticks {
		if err := v.rerun(); err != nil {
			return err
		}
	}
	if !f.Truncated && (v.Ended != f.Ended || !slices.Equal(v.Results, f.Results)) {
		return &Difference{v.Tick, "the results", describeEnding(Ending{v.Ended, v.Results}), describeEnding(f.Ending)}
	}
	return nil
}

func describeEnding(e Ending) string {
	if !e.Ended {
		return "no end"
	}
	return fmt.Sprintf("an end with %+v", e.Results)
}

func (v *verifier) rerun() error {
	r := v.reel
	if err := r.begin(); err != nil {
		return err
	}
	if r.tick.step == stepBlind {
		return Unverifiable("on tick %d, Step read over %d MiB through SeenBy, which was too much to record", r.tick.number, maxSights>>20)
	}
	if r.tick.step == stepRan {
		if err := v.step(); err != nil {
			return err
		}
	}
	if err := r.patch(r.tick.sections[stepSection]); err != nil {
		return err
	}
	if r.tick.step == stepRan {
		if err := v.compare(); err != nil {
			return err
		}
	}
	if err := r.patch(r.tick.sections[afterSection]); err != nil {
		return err
	}
	return v.endTick()
}

func (v *verifier) step() (err error) {
	if err := v.load(v.reel); err != nil {
		return err
	}
	if err := v.prepare(); err != nil {
		return valueError(v.Tick, err)
	}
	if v.Ended {
		return &Difference{v.Tick, "the match", "over", "still in play"}
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = &Difference{v.Tick, "Step", fmt.Sprintf("a panic (%v)", cause), "none"}
		}
	}()
	v.Step()
	return valueError(v.Tick, cmp.Or(v.oracle.err, v.held.capture(v.World.World, v.types)))
}

func (v *verifier) endTick() error {
	if err := v.load(v.reel); err != nil {
		return err
	}
	v.Left = v.Left[:0] // the seats are the replay's to remove
	v.EndTick()
	if hash, recorded := v.Hash(), v.reel.tick.hash; hash != recorded {
		return &Difference{v.Tick, "the hash", fmt.Sprintf("%016x", hash), fmt.Sprintf("%016x", recorded)}
	}
	return v.reel.checkKey()
}
