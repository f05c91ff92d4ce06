package check

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// turn is all that enters one tick, and what came of it the first time.
type turn struct {
	hooks    []byte // a patch of what they wrote since the last Step, or nil
	left     []state.Departure
	joined   []state.Seat
	inputs   []state.Record // in the order of the players
	commands []command

	output output
	result []byte // a patch from the frame before
}

type command struct {
	sender state.Player
	field  int
	value  state.Record
}

// output is what leaves a Step, other than through the State.
type output struct {
	events [][]event // by field
	kicks  []state.Kick
}

type event struct {
	state.Entry
	recipients []state.Player
	value      state.Record
}

func outputOf(w *state.World) (out output, err error) {
	out = output{make([][]event, len(w.Events)), slices.Clone(w.Kicks)}
	for field, l := range w.Events {
		for i, entry := range l.Entries {
			e := event{entry, slices.Clone(l.Recipients(entry)), l.Layout.NewRecord()}
			err = cmp.Or(err, l.Layout.Pack(e.value, l.Value(i), state.Exact, e.value))
			out.events[field] = append(out.events[field], e)
		}
	}
	return out, err
}

// size is roughly the bytes that the turn takes.
func (t *turn) size() int {
	const overhead = 128
	size := overhead + len(t.hooks) + cap(t.result)
	add := func(r state.Record) {
		size += overhead + 8*len(r.Words)
		for _, blob := range r.Blobs {
			size += len(blob)
		}
	}
	for _, input := range t.inputs {
		add(input)
	}
	for _, c := range t.commands {
		add(c.value)
	}
	for _, events := range t.output.events {
		for _, e := range events {
			add(e.value)
		}
	}
	return size
}

// crash is a panic in Step.
type crash struct {
	tick         uint64
	cause, stack string
}

func (c *crash) Error() string {
	return fmt.Sprintf("Step panicked on tick %d: %s\n\n%s", c.tick, c.cause, c.stack)
}

// step runs the turn's tick in a World that already has what the hooks wrote.
func (r *run) step(w *model.World, t *turn) (out output, err error) {
	w.EndTick()
	w.Tick++
	for _, d := range t.left {
		w.Leave(d.Player, d.Reason)
	}
	for _, s := range t.joined {
		w.Enter(s)
	}
	for i, p := range w.Players {
		if i == len(r.inputs) {
			r.inputs = append(r.inputs, r.Rules.NewInput())
		}
		w.Plan.Input.UnpackInput(r.inputs[i], t.inputs[i])
		seat := w.Seat(p)
		seat.Input, seat.InputTick = r.inputs[i], w.Tick
	}
	for _, c := range t.commands {
		l := w.Commands[c.field]
		if err := l.Layout.Accept(l.Add(state.Entry{Player: c.sender}), c.value); err != nil {
			return out, err
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = &crash{w.Tick, fmt.Sprint(cause), string(debug.Stack())}
		}
	}()
	r.Steps++
	w.Step()
	return outputOf(w.World)
}
