package owners

import (
	"cmp"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// moment is what a View shows.
type moment struct {
	// share is how far the rows that are simulated here are from the last tick but one to the last.
	share fixed.Num
	// time is the same in ticks, and limit how many of those others are moved on by.
	time, limit float64
	// elapsed is the ticks since the last View, if corrections are smoothed.
	elapsed float64
	smooth  bool
}

// show builds the View: all rows at one moment, within a tick of the present.
func (c *Client) show(elapsed time.Duration) error {
	length := c.timing.Tick
	at := moment{share: fixed.One, elapsed: float64(elapsed) / float64(length), smooth: c.On(sametick.Smooth)}
	if c.On(sametick.Interpolate) {
		at.share = fixed.Float(float64(c.Counts.Showing%length) / float64(length))
	}
	if c.On(sametick.Extrapolate) {
		at.limit = float64(c.timing.Ticks(maxReckoning))
	}
	at.time = float64(c.world.Tick) - 1 + at.share.Float()
	err := c.build(at)
	if c.corrections.Fade(elapsed); !at.smooth {
		c.corrections.Clear()
	}
	c.corrections.ShiftAll(c.View())
	c.corrections.ConfineAll(c.View())
	if c.Config.Shown != nil {
		c.reportShown(at)
	}
	return err
}

// showStill builds it from the last word on each row, as at the start and the end.
func (c *Client) showStill() error {
	c.corrections.Clear()
	return c.build(moment{share: fixed.One})
}

func (c *Client) build(at moment) error {
	view := c.View()
	err := view.Plan.Globals.Unpack(view.Root(), c.globals.value, state.Exact)
	view.Settle() // in case the game wrote to its View
	view.Tick = c.world.Tick
	for i, t := range c.stores() {
		rewriter := view.Tables[i].Rewrite()
		for _, r := range t.rows {
			err = cmp.Or(err, c.put(&rewriter, r, at))
		}
		rewriter.Finish()
	}
	return err
}

func (c *Client) put(rewriter *state.Rewriter, r *row, at moment) (err error) {
	t, m := r.table, c.meta(r)
	was, there := rewriter.Peek(r.id)
	dst, _ := rewriter.Put(m)
	before, after := c.before[t.Index], c.after[t.Index]
	glides := r.broken && there && was.Jumps == m.Jumps && at.smooth
	if glides {
		if r.course != (state.Point{}) {
			t.move(dst, t.layout.Locate(dst).Plus(r.course, at.elapsed))
		}
		_ = t.Layout.Pack(before, dst, whole, before) // only its numbers are used
	}
	source := r.value
	if m.Predicted {
		prior := r.prior
		if source = r.drawn; r.priorJumps != r.drawnJumps {
			prior = source
		}
		err = t.layout.Lead(dst, state.Sample{Record: prior, Form: whole}, state.Sample{Record: source, Form: whole}, at.share)
	} else {
		err = t.pose(dst, source, at.time, at.limit)
	}
	if glides {
		_ = t.Layout.Pack(after, dst, whole, after)
		c.corrections.Cancel(r.id) // what was left of the last is in before
		c.corrections.Add(t.Field, m, before, after)
	}
	r.broken, r.course = false, state.Point{}
	if stamp := t.stamp(source); t.moving(source) && (m.Predicted || at.time < float64(stamp)+at.limit) {
		r.course = t.shape.Reckoned(state.Sample{Record: source, Form: whole}, float64(stamp)+1).Plus(t.point(source), -1)
	}
	return err
}

// reportShown tells the lab how old the word on each of the others' moving rows is.
func (c *Client) reportShown(at moment) {
	for i, t := range c.stores() {
		store := c.View().Tables[i]
		for j, r := range t.rows {
			if !c.simulates(r) && t.moving(r.value) {
				c.Config.Shown(store.Meta()[j], store.Row(j), time.Duration(min(float64(t.stamp(r.value)), at.time+1)*float64(c.timing.Tick)))
			}
		}
	}
}
