package inputs

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// trailLife is how far back a client keeps final States, to explain a desync.
const trailLife = time.Second

// frame is the World after one tick, with that tick's events.
type frame struct {
	*model.World
	cue cue // that it ran on
	// These are set once it is final.
	hash, chain uint64
}

// timeline is a client's simulation. Each tick runs in a copy of the frame
// before, so a rollback only has to drop the frames that were wrong.
type timeline struct {
	frames []*frame // one for each tick: some that are final, and then the guesses
	spare  []*frame
	// final is the newest tick that ran on its closed cue, after others that did.
	final uint64
	// shown is the newest final tick whose events and commands the game has been told of.
	shown uint64
	// joined is the last tick before the client came.
	joined uint64

	stage         stage
	cue           cue            // scratch
	before, after []state.Record // scratch, by table
}

func newTimeline(s *session.Client) timeline {
	tables := s.Config.Rules.Plan.Tables
	t := timeline{stage: newStage(s.Config.Rules), before: model.NewRecords(tables), after: model.NewRecords(tables)}
	t.stage.tamper = s.Config.Tamper
	return t
}

func (t *timeline) head() *frame { return t.frames[len(t.frames)-1] }

func (t *timeline) at(tick uint64) *frame { return t.frames[tick-t.frames[0].Tick] }

// take returns a frame that is not in use.
func (t *timeline) take(c *Client) *frame {
	if n := len(t.spare); n > 0 {
		f := t.spare[n-1]
		t.spare = t.spare[:n-1]
		return f
	}
	return &frame{World: c.Config.Rules.NewWorld(state.Deciding)}
}

// restart makes a frame the only one, and final.
func (t *timeline) restart(f *frame) {
	t.spare = append(t.spare, t.frames...)
	t.frames, t.final, f.hash = append(t.frames[:0], f), f.Tick, tickHash(f.World.World, nil)
}

// rewind drops the frames after a tick.
func (t *timeline) rewind(tick uint64) {
	keep := int(tick-t.frames[0].Tick) + 1
	t.spare, t.frames = append(t.spare, t.frames[keep:]...), t.frames[:keep]
}

// advance runs again what was guessed wrongly, and then runs towards a tick, by
// up to maxCatchUp. The results are smoothed if they are to be shown.
func (t *timeline) advance(c *Client, target uint64, showing bool) error {
	if c.revised {
		c.revised = false
		if err := t.revise(c, showing); err != nil {
			return err
		}
	}
	for target = min(target, t.head().Tick+c.timing.Ticks(maxCatchUp)+1); t.head().Tick < target && !t.head().Ended; {
		if err := t.step(c); err != nil {
			return err
		}
	}
	if last := t.at(t.final); last.Ended && c.script.closed > t.final {
		c.inquiry.open(c, last) // the host has played on, and no tick that it sent the hash of will run here
	}
	c.events.settle(t.shown)
	if behind := c.timing.Start(c.script.closed - t.final); behind > c.Terms.Window+model.Timeout+recipeLife {
		return model.Because(model.ErrTooSlow, "this machine has fallen %v behind the match", behind.Round(time.Second))
	}
	keep := min(t.final, c.inquiry.needs())
	c.script.trim(min(keep, t.frames[0].Tick))
	c.giver.trim(keep)
	c.mesh.trim(c.script.closed)
	return nil
}

// revise checks the guesses against what is known now.
func (t *timeline) revise(c *Client, showing bool) error {
	was := t.head()
	tick := t.final + 1
	for ; tick <= was.Tick; tick++ {
		if t.cue.fill(&c.script, c.heard, tick); !t.cue.equal(&t.at(tick).cue) {
			break
		}
		t.confirm(c)
	}
	if tick > was.Tick {
		return nil
	}
	// The old head stays out of the pool until it has been compared with the new.
	t.frames = t.frames[:len(t.frames)-1]
	defer func() { t.spare = append(t.spare, was) }()
	t.rewind(tick - 1)
	c.events.rewind(tick - 1)
	c.Counts.Rollbacks++
	for t.head().Tick < was.Tick && !t.head().Ended {
		c.Counts.RerunTicks++
		if err := t.step(c); err != nil {
			return err
		}
	}
	c.included = min(c.included, t.head().Tick)
	if now := t.head(); !state.Same(was.World.World, now.World.World) {
		if c.Counts.Corrections++; showing && c.On(sametick.Smooth) {
			t.absorb(c, was, now)
		}
	}
	return nil
}

// step runs the tick after the head.
func (t *timeline) step(c *Client) error {
	last, f := t.head(), t.take(c)
	f.cue.fill(&c.script, c.heard, last.Tick+1)
	err := f.CopyFrom(last.World.World)
	if err == nil {
		err = t.stage.run(f.World, &f.cue)
	}
	if err != nil || f.Tick != last.Tick+1 {
		return cmp.Or(err, wire.ErrMalformed)
	}
	if t.frames = append(t.frames, f); f.Tick > c.script.closed {
		c.events.predict(c, f.World.World)
	}
	t.confirm(c)
	return nil
}

// confirm makes the frame after the final one final too, if its tick is closed.
// The caller has seen to it that the frame's cue is up to date.
func (t *timeline) confirm(c *Client) {
	if t.final >= c.script.closed {
		return
	}
	last, f := t.at(t.final), t.at(t.final+1)
	f.hash = tickHash(f.World.World, last.World.World)
	f.chain, t.final = extend(last.chain, f.hash), f.Tick
	if f.Tick > t.shown {
		t.shown = f.Tick
		c.events.confirm(c, f.World.World)
		c.Mirror(f.World.World)
		for _, command := range f.cue.commands {
			if !command.standIn {
				c.Ran(command.player)
			}
		}
	}
	c.inquiry.check(c, f)
	if old := int(model.Minus(t.final-t.frames[0].Tick, affordable(f.World.World, c.timing.Ticks(trailLife)))); old > 0 {
		t.spare = append(t.spare, t.frames[:old]...)
		t.frames = slices.Delete(t.frames, 0, old)
	}
}

// absorb keeps rows where they were shown, as a tick's frame changes from was to now.
func (t *timeline) absorb(c *Client, was, now *frame) {
	for i, fresh := range now.Tables {
		old, before, after := was.Tables[i], t.before[i], t.after[i]
		for j, m := range fresh.Meta() {
			k := j
			if k >= len(old.Meta()) || old.Meta()[k].ID != m.ID {
				k = old.Find(m.ID)
			}
			if k < 0 || old.Meta()[k].Jumps != m.Jumps {
				continue
			}
			// Only numbers glide, so a blob that fails does not matter.
			_ = fresh.Layout.Pack(before, old.Row(k), state.Exact|state.Hosted, before)
			if _ = fresh.Layout.Pack(after, fresh.Row(j), state.Exact|state.Hosted, before); !slices.Equal(before.Words, after.Words) {
				c.corrections.Add(fresh.Field, m, before, after)
			}
		}
	}
}
