package check

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// run is one pass over a match. Each tick runs first in a World that is never
// copied, and then again, several times, in copies of the frame before.
type run struct {
	*checker
	straight *model.World
	work     *model.World
	frames   []*model.World // a ring of copies of straight, each taken after Step
	turns    []*turn        // that led to them
	began    uint64
	inputs   []state.Ref
	random   *rand.Rand
}

func (c *checker) newRun(straight *model.World, number uint64) (*run, error) {
	r := &run{
		checker: c, straight: straight, work: c.Rules.NewWorld(state.Deciding), turns: make([]*turn, c.Depth+1),
		began: straight.Tick, random: rand.New(rand.NewPCG(c.Seed, number)),
	}
	for range r.turns {
		r.frames = append(r.frames, c.Rules.NewWorld(state.Deciding))
	}
	return r, keep(r.frame(r.began), straight)
}

func (r *run) slot(tick uint64) uint64        { return tick % uint64(len(r.frames)) }
func (r *run) frame(tick uint64) *model.World { return r.frames[r.slot(tick)] }

// keep saves w in a frame, which must then be equal to it.
func keep(frame, w *model.World) error {
	if err := frame.CopyFrom(w.World); err != nil {
		return fmt.Errorf("tick %d: %w", w.Tick, err)
	}
	if d, differs := differentStates(w.World, frame.World); differs {
		return newFinding(w.Tick, d, "in the State", "in a copy of it", marshalerHint)
	}
	return nil
}

// lead plays a new turn, whose hooks have run, and records what came of it.
func (r *run) lead(t *turn) (err error) {
	if t.output, err = r.advance(t); err != nil {
		return err
	}
	tick := r.straight.Tick
	t.result, err = encode(r.frame(tick).World, r.frame(tick-1).World)
	return cmp.Or(err, r.rollBack())
}

// follow plays a recorded turn. The World recorded is the first run's, a tick behind.
func (r *run) follow(t *turn, recorded *state.World) error {
	if err := cmp.Or(t.patch(r.straight), apply(recorded, t.result)); err != nil {
		return err
	}
	out, err := r.advance(t)
	d, differs, err := r.compare(recorded, t.output, r.straight.World, out, err)
	if differs {
		return newFinding(recorded.Tick, d, "in the first run", "in the second", r.diagnose(recorded.Tick, secondRunHint))
	}
	if err != nil {
		return err
	}
	return r.rollBack()
}

func (t *turn) patch(w *model.World) error {
	if t.hooks == nil {
		return nil
	}
	return apply(w.World, t.hooks)
}

// advance runs the next tick with wrong inputs, and then with the right ones.
func (r *run) advance(t *turn) (output, error) {
	tick := r.straight.Tick + 1
	wrong := r.guess(t, r.turns[r.slot(tick-1)])
	r.turns[r.slot(tick)] = t
	if _, err := r.rerun(tick, wrong); err != nil {
		// Step may just as well fail with the right inputs, which is the plainer report.
		_, plain := r.step(r.straight, t)
		return output{}, cmp.Or(plain, fmt.Errorf("with inputs that were guessed wrong: %w", err))
	}
	out, err := r.step(r.straight, t)
	if err != nil {
		return out, err
	}
	if err := r.straight.Check(); err != nil {
		return out, fmt.Errorf("tick %d: %w", tick, err)
	}
	return out, keep(r.frame(tick), r.straight)
}

// guess is the turn without its commands, and with inputs from the turn before, or none.
func (r *run) guess(t, before *turn) *turn {
	wrong := &turn{hooks: t.hooks, left: t.left, joined: t.joined}
	for range t.inputs {
		input := r.Rules.Plan.Input.Zero()
		if before != nil && len(before.inputs) > 0 && r.random.IntN(4) > 0 {
			input = before.inputs[r.random.IntN(len(before.inputs))]
		}
		wrong.inputs = append(wrong.inputs, input)
	}
	return wrong
}

// rerun plays a tick in the work World, from the frame before it.
func (r *run) rerun(tick uint64, t *turn) (output, error) {
	if err := r.work.CopyFrom(r.frame(tick - 1).World); err != nil {
		return output{}, err
	}
	if err := t.patch(r.work); err != nil {
		return output{}, err
	}
	out, err := r.step(r.work, t)
	if err != nil {
		r.work = r.Rules.NewWorld(state.Deciding) // it was left unsettled
	}
	return out, err
}

// rollBack runs the last few ticks again.
func (r *run) rollBack() error {
	now := r.straight.Tick
	depth := min(1+r.random.Uint64N(uint64(r.Depth)), now-r.began)
	for tick := now - depth + 1; tick <= now; tick++ {
		t := r.turns[r.slot(tick)]
		out, err := r.rerun(tick, t)
		d, differs, err := r.compare(r.frame(tick).World, t.output, r.work.World, out, err)
		if differs {
			return newFinding(tick, d, "at first", "after a rollback", r.diagnose(tick, steadyHint(r.Rules.Plan)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compare holds a later run of a tick, which may have failed, against the first.
func (r *run) compare(first *state.World, gave output, later *state.World, gives output, failed error) (state.Difference, bool, error) {
	if c, ok := errors.AsType[*crash](failed); ok {
		return state.Difference{Path: "Step", A: "returned", B: "panicked (" + c.cause + ")"}, true, nil
	}
	if failed != nil {
		return state.Difference{}, false, failed
	}
	// Events are numbered in the World, so a missing one must be named before that shows.
	d, differs := differentStates(first, later)
	if !differs || d == hiddenDifference {
		if e, found := r.differentOutputs(gave, gives); found {
			return e, true, nil
		}
	}
	return d, differs, nil
}
