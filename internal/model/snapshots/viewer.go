package snapshots

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// viewer builds the View: predicted rows in the present, and the others far
// enough in the past that the snapshot after them has nearly always arrived.
type viewer struct {
	world  *state.World
	moment moment // that the View shows
	final  bool   // the session is over, and the View stays as it is

	// The view's clock is the local time plus offset.
	offset  time.Duration
	started bool
	lost    bool // the match time has jumped, so the next snapshot sets the clock anew
	// wait is the local time at which a snapshot came, less the match time of
	// the one before: until then, the view could not pass that one.
	wait model.Delay
	// transit is the local time at which a snapshot came, less its own match time.
	transit time.Duration
	heard   time.Duration // one more than the time of the last Update that brought a snapshot

	nextBuild time.Duration
	globals   uint64 // the tick of the globals in the View
	own       ownRows
	smoother
	scratch frameTable // empty
}

// arrived notes a snapshot that came at the time at, after that of the tick previous.
func (v *viewer) arrived(c *Client, previous uint64, at time.Duration) {
	transit := at - time.Duration(c.replica.newest)*c.timing.Tick
	if c.Counts.Snapshots == 0 {
		previous = 0
	}
	if previous == 0 || v.lost {
		v.transit, v.started, v.lost, v.heard = transit, false, false, c.Now+1
	}
	v.transit += (transit - v.transit) / 8
	if v.heard != c.Now+1 { // a burst after an outage counts once
		v.wait.Add(at-time.Duration(previous)*c.timing.Tick, c.Now)
		v.heard = c.Now + 1
	}
}

// freshest is the offset from local time to the match time of arriving snapshots.
func (v *viewer) freshest() time.Duration { return -v.transit }

func (v *viewer) target(c *Client) time.Duration {
	interval := time.Duration(c.timing.snapshotInterval(c.Conn.RTT())) * c.timing.Tick
	switch {
	case !v.wait.Known():
		return v.freshest() - 2*interval
	case !c.On(sametick.AbsorbJitter):
		return -v.wait.Usual()
	}
	return -(v.wait.Usual() + max(v.wait.Spread(), v.wait.Doubt(interval)) + time.Millisecond)
}

// show rebuilds the View after elapsed time.
func (v *viewer) show(c *Client, elapsed time.Duration) error {
	target := v.target(c)
	if v.offset = viewSteering.steer(v.offset, target, elapsed); !v.started || v.offset-target > maxPrediction {
		v.offset, v.started = target, true
	}
	rep := &c.replica
	at, latest := c.timing.subticks(max(c.Now+v.offset, 0)), rep.newest*subticks
	switch {
	case !c.On(sametick.Interpolate):
		at = latest
	case c.On(sametick.Extrapolate):
		at = min(at, latest+rep.history.reach)
	default:
		at = min(at, latest)
	}
	v.moment = moment{time: max(at, v.moment.time), newest: rep.newest}
	v.corrections.Fade(elapsed)
	c.Counts.ViewDelay = max(c.Now+c.inputs.offset-c.timing.time(v.moment.time), 0)
	var err error
	if c.Now >= v.nextBuild {
		v.nextBuild, err = c.Now+c.Config.Thrift.ViewGap, v.build(c, c.predictor.head != 0)
	}
	reached := rep.history.last(min(v.moment.time/subticks, rep.newest), 0, 0, false)
	c.events.release(c, reached)
	c.Counts.Included = min(v.included(c, reached), c.inputs.newest)
	v.prune(c, v.moment.time/subticks)
	return err
}

// prune forgets the samples that no View after the tick viewed can need.
func (*viewer) prune(c *Client, viewed uint64) {
	rep, tables := &c.replica, c.View().Tables
	rewound := min(viewed, model.Minus(rep.newest, c.timing.Ticks(c.timing.maxRewind+keepMargin)))
	for i, store := range tables {
		keep := viewed
		if store.Rewind {
			keep = rewound
		}
		rep.tables[i].forget(model.Minus(keep, c.timing.lookback(rep.tables[i].shape)))
	}
	rep.tables[len(tables)].keep = rep.newest
}

// ownRows says how the View shows the rows that a player's input may steer.
type ownRows struct{ predicted, newest, late bool }

// included is the newest input in the View, going by the freshest of the
// player's rows, or by the global fields if they have none.
func (v *viewer) included(c *Client, reached uint64) uint64 {
	switch p := &c.predictor; {
	case v.own.predicted && p.head > p.base:
		return p.head
	case v.own == ownRows{late: true}:
		return c.replica.history.entry(reached).applied
	}
	return c.replica.history.entry(c.replica.newest).applied
}

// showNewest makes the View the newest snapshot, as at the start and the end.
func (v *viewer) showNewest(c *Client) error {
	v.moment = moment{time: c.replica.newest * subticks, newest: c.replica.newest, still: true}
	v.corrections.Clear()
	return v.build(c, false)
}

func (v *viewer) build(c *Client, predicting bool) error {
	w, rep := v.world, &c.replica
	w.Tick = rep.newest // that of the global fields
	if g := rep.globals(); g.newest().tick != v.globals {
		v.globals = g.newest().tick
		if err := w.Plan.Globals.Unpack(w.Root(), g.record(g.count-1), state.Exact); err != nil {
			return err
		}
	}
	w.Settle() // in case the game wrote to its View
	v.own = ownRows{}
	var now, last *frame
	share := fixed.One
	if p := &c.predictor; predicting {
		now, last = p.frame(p.head), p.frame(p.head-1)
		if last.tick != p.head-1 {
			last = now
		}
		if p.head == c.inputs.newest {
			share = fixed.Ratio(int(c.inputs.fraction(c)), subticks)
		}
	}
	for i, store := range w.Tables {
		to, from := &v.scratch, &v.scratch
		if predicting {
			to, from = &now.tables[i], &last.tables[i]
		}
		rewriter := store.Rewrite()
		err := merge(to, rep.tables[i].tracks, predicting, func(row int, t *track) error {
			if t == nil {
				return v.putPredicted(c, &rewriter, store, from, to, row, share)
			}
			return v.putLate(c, &rewriter, store, t)
		})
		if rewriter.Finish(); err != nil {
			return err
		}
	}
	return nil
}

func (v *viewer) putPredicted(c *Client, rewriter *state.Rewriter, store *state.Store, from, to *frameTable, row int, share fixed.Num) error {
	m := to.rows[row]
	next := state.Sample{Record: to.records.At(row), Form: predictedForm(m, c.player)}
	previous := next
	if i, ok := from.find(m.ID); ok && from.rows[i] == m {
		previous.Record = from.records.At(i)
	}
	v.own.predicted = true
	dst, handedOver := v.put(c, rewriter, store, m)
	err := store.Layout.Lead(dst, previous, next, share)
	v.smooth(store.Field, m, dst, handedOver)
	return err
}

func (v *viewer) putLate(c *Client, rewriter *state.Rewriter, store *state.Store, t *track) error {
	at := v.moment
	if t.predicted() {
		// Without prediction, a player's own rows are at least not held back.
		at.time = at.newest * subticks
	}
	var p pose
	if !c.replica.history.pose(&p, t, store.Index, at) {
		return nil
	}
	v.own.newest, v.own.late = v.own.newest || t.predicted(), v.own.late || p.meta.Owner == c.player
	dst, handedOver := v.put(c, rewriter, store, p.meta)
	err := p.write(store.Layout, dst)
	if handedOver || v.corrections.Len() > 0 {
		v.smooth(store.Field, p.meta, dst, handedOver)
	}
	if c.Config.Shown != nil {
		c.Config.Shown(p.meta, dst, c.timing.time(p.time))
	}
	return err
}

// put makes room for a row. If the row is changing from predicted to late or
// back, it notes where the row was shown, and reports that.
func (v *viewer) put(c *Client, rewriter *state.Rewriter, store *state.Store, m state.Meta) (dst state.Ref, handedOver bool) {
	was, shown := rewriter.Peek(m.ID)
	dst, _ = rewriter.Put(m)
	if handedOver = shown && was.Predicted != m.Predicted && was.Jumps == m.Jumps && !v.final && c.On(sametick.Smooth); handedOver {
		v.leaving(store.Field, dst)
	}
	return dst, handedOver
}
