package snapshots

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// smoothing is the time in which a correction shrinks to about a third.
const smoothing = 80 * time.Millisecond

// viewer builds the View: predicted rows in the present, and the others far
// enough in the past that the snapshot after them has nearly always arrived.
type viewer struct {
	world  *model.World
	moment moment // that the View shows
	final  bool   // the session is over, and the View stays as it is

	// The view's clock is the local time plus offset.
	offset  time.Duration
	started bool
	// wait is the local time at which a snapshot came, less the match time of
	// the one before: until then, the view could not pass that one.
	wait delay
	// transit is the local time at which a snapshot came, less its own match time.
	transit time.Duration
	heard   bool // a snapshot has come in this Update

	globals uint64 // the tick of the globals in the View
	errors  []correction
	spare   [][]state.Offset // by table
	scratch frameTable       // empty
}

// correction is what is left to smooth away of one row's mispredictions.
type correction struct {
	id     state.ID
	jumps  uint8
	offset state.Offset
	weight float64 // the share of offset that still shows
}

// arrived notes a snapshot that came at the time at, after that of the tick previous.
func (v *viewer) arrived(c *Client, previous uint64, at time.Duration) {
	transit := at - time.Duration(c.replica.newest)*c.timing.tick
	if previous == 0 {
		v.transit = transit
	}
	v.transit += (transit - v.transit) / 8
	if !v.heard && previous != 0 { // a burst after an outage counts once
		v.wait.add(at-time.Duration(previous)*c.timing.tick, c.now)
		v.heard = true
	}
}

// freshest is the offset from local time to the match time of arriving snapshots.
func (v *viewer) freshest() time.Duration { return -v.transit }

func (v *viewer) target(c *Client) time.Duration {
	interval := time.Duration(c.timing.snapshotInterval(c.conn.RTT())) * c.timing.tick
	switch {
	case len(v.wait.sorted) == 0:
		return v.freshest() - 2*interval
	case !c.on(sametick.AbsorbJitter):
		return -v.wait.usual()
	}
	return -(v.wait.usual() + max(v.wait.spread(), v.wait.doubt(interval)) + time.Millisecond)
}

// show rebuilds the View after elapsed time.
func (v *viewer) show(c *Client, elapsed time.Duration) error {
	target := v.target(c)
	if v.offset = viewSteering.steer(v.offset, target, elapsed); !v.started || v.offset-target > maxPrediction {
		v.offset, v.started = target, true
	}
	rep := &c.replica
	at, latest := c.timing.subticks(max(c.now+v.offset, 0)), rep.newest*subticks
	switch {
	case !c.on(sametick.Interpolate):
		at = latest
	case c.on(sametick.Extrapolate):
		at = min(at, latest+rep.history.reach)
	default:
		at = min(at, latest)
	}
	v.moment = moment{time: max(at, v.moment.time), newest: rep.newest}
	v.fade(elapsed)
	c.stats.ViewDelay = max(c.now+c.inputs.offset-c.timing.time(v.moment.time), 0)
	err := v.build(c, c.predictor.head != 0)
	c.events.release(c, rep.history.last(min(v.moment.time/subticks, rep.newest), 0, 0, false))
	margin := c.timing.ticks(keepMargin)
	rep.prune(before(v.moment.time/subticks, margin), before(rep.newest, c.timing.ticks(c.timing.maxRewind)+margin))
	return err
}

// showNewest makes the View the newest snapshot, as at the start and the end.
func (v *viewer) showNewest(c *Client) error {
	v.moment = moment{time: c.replica.newest * subticks, newest: c.replica.newest}
	return v.build(c, false)
}

func (v *viewer) build(c *Client, predicting bool) error {
	w, rep := v.world, &c.replica
	if g := &rep.globals; g.newest().tick != v.globals {
		v.globals = g.newest().tick
		if err := w.Plan.Globals.Unpack(w.Root(), g.record(g.count-1), state.Exact); err != nil {
			return err
		}
	}
	w.Settle() // in case the game wrote to its View
	c.stats.Included = min(c.applied, c.inputs.newest)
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
		if p.head > p.base && slices.ContainsFunc(now.tables, func(t frameTable) bool { return len(t.rows) > 0 }) {
			c.stats.Included = p.head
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
				return v.putPredicted(c, &rewriter, store.Layout, from, to, row, share)
			}
			return v.putLate(c, &rewriter, store, t)
		})
		if rewriter.Finish(); err != nil {
			return err
		}
	}
	return nil
}

func (v *viewer) putPredicted(c *Client, rewriter *state.Rewriter, l *state.Layout, from, to *frameTable, row int, share fixed.Num) error {
	m := to.rows[row]
	next := state.Sample{Record: to.records.At(row), Form: predictedForm(m, c.player)}
	previous := next
	if i, ok := from.find(m.ID); ok && from.rows[i] == m {
		previous.Record = from.records.At(i)
	}
	dst, _ := rewriter.Put(m)
	if err := l.Lead(dst, previous, next, share); err != nil {
		return err
	}
	if e := v.correction(m.ID); e != nil && e.jumps == m.Jumps {
		l.Shift(dst, e.offset, e.weight)
	}
	return nil
}

func (v *viewer) putLate(c *Client, rewriter *state.Rewriter, store *state.Store, t *track) error {
	at := v.moment
	if t.predicted() {
		// Without prediction, a player's own rows are at least not held back.
		at.time = at.newest * subticks
	}
	pose, ok := c.replica.history.pose(t, store.Index, at)
	if !ok {
		return nil
	}
	dst, _ := rewriter.Put(pose.meta)
	if c.cfg.Shown != nil {
		c.cfg.Shown(pose.meta, c.timing.time(pose.time))
	}
	return pose.write(store.Layout, dst)
}

func (v *viewer) correction(id state.ID) *correction {
	for i := range v.errors {
		if v.errors[i].id == id {
			return &v.errors[i]
		}
	}
	return nil
}

// absorb keeps the predicted rows where they were shown, as their prediction
// changes from was to now.
func (v *viewer) absorb(was, now *frame) {
	if v.spare == nil {
		v.spare = make([][]state.Offset, len(now.tables))
	}
	for i, table := range v.world.Plan.Tables {
		old, fresh := &was.tables[i], &now.tables[i]
		for j, m := range fresh.rows {
			k, ok := old.find(m.ID)
			if !ok || old.rows[k].Jumps != m.Jumps || old.records.At(k).Equal(fresh.records.At(j)) {
				continue
			}
			e := v.correction(m.ID)
			if e == nil {
				if len(v.spare[i]) == 0 {
					v.spare[i] = append(v.spare[i], table.Layout.NewOffset())
				}
				v.errors = append(v.errors, correction{id: m.ID, offset: v.spare[i][len(v.spare[i])-1]})
				v.spare[i], e = v.spare[i][:len(v.spare[i])-1], &v.errors[len(v.errors)-1]
			}
			if e.jumps != m.Jumps {
				e.weight = 0
			}
			for n := range e.offset {
				e.offset[n] *= e.weight
			}
			e.jumps, e.weight = m.Jumps, 1
			table.Layout.Absorb(e.offset, old.records.At(k), fresh.records.At(j))
		}
	}
}

// fade shrinks the corrections, and drops those that no longer show.
func (v *viewer) fade(elapsed time.Duration) {
	x := float64(elapsed) / float64(smoothing)
	factor := 1 / (1 + x + float64(x*x)/2) // near enough to exp(-x), and the same on every machine
	for i := range v.errors {
		v.errors[i].weight *= factor
	}
	v.errors = slices.DeleteFunc(v.errors, func(e correction) bool {
		if e.weight > 0.001 {
			return false
		}
		table := state.TableOf(e.id)
		v.spare[table] = append(v.spare[table], e.offset)
		return true
	})
}
