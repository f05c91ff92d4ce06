package snapshots

import (
	"math"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// predictor runs Step ahead of the host for the rows that the client predicts.
// The other rows stand still at their newest samples, as scenery.
type predictor struct {
	world *model.World
	seat  state.Seat

	sights []clientSight

	frames  []frame // by tick, in a ring; made when first needed
	base    uint64  // the tick of the snapshot that the prediction stands on
	head    uint64  // the tick that the world is at; zero when not predicting
	stalled uint64  // the newest input that was too far past base to simulate
	rebukes uint64  // as base counts them
	truth   frame
	old     frame // the head before a correction
	saw     moment
}

func (p *predictor) start(c *Client, players []state.Player) {
	rules := c.Config.Rules
	p.world = rules.NewWorld(state.Predicting)
	p.seat = state.Seat{Player: c.player, Input: rules.NewInput()}
	p.world.Join(&p.seat)
	p.world.EndTick()
	p.world.Players = players
	p.truth, p.old, p.sights = newFrame(rules.Plan), newFrame(rules.Plan), make([]clientSight, len(rules.Plan.Tables))
	p.world.Sight = func(viewer state.Player, table int) state.Sight {
		if viewer != c.player || c.timing.maxRewind == 0 {
			return nil
		}
		p.sights[table] = clientSight{table, &c.replica, p.saw}
		return &p.sights[table]
	}
}

func (p *predictor) frame(tick uint64) *frame { return &p.frames[tick&uint64(len(p.frames)-1)] }

// advance checks the prediction against the newest snapshot, and takes it on
// to the newest input.
func (p *predictor) advance(c *Client) error {
	if !c.On(sametick.Predict) {
		p.head, p.base = 0, 0
		return nil
	}
	if p.frames == nil {
		p.frames = make([]frame, c.timing.ring(maxPrediction))
		for i := range p.frames {
			p.frames[i] = newFrame(p.world.Plan)
		}
	}
	p.world.PredictSpawns = c.On(sametick.PredictSpawns)
	if p.base != c.replica.newest {
		if err := p.reconcile(c); err != nil {
			return err
		}
	}
	limit := p.base + c.timing.Ticks(maxPrediction)
	if c.inputs.newest > limit {
		c.Counts.Stalls += int64(model.Minus(c.inputs.newest, max(limit, p.stalled, c.inputs.first-1)))
		p.stalled = c.inputs.newest
	}
	return p.run(c, min(c.inputs.newest, limit))
}

// reconcile moves the prediction onto the newest snapshot, and runs it again if it was wrong there.
func (p *predictor) reconcile(c *Client) error {
	head := p.head
	p.base = c.replica.newest
	p.truth.fromSnapshot(&c.replica)
	guess := p.frame(p.base)
	foreseen := head >= p.base && guess.tick == p.base
	switch {
	case !c.format.claims || p.rebukes != c.rebukes || head == 0:
		p.rebukes = c.rebukes
	case foreseen:
		c.keepPlaces(&p.truth, guess)
	case head < p.base:
		c.keepPlaces(&p.truth, p.frame(head))
	}
	if foreseen {
		same, wrong := guess.compare(&p.truth)
		if wrong {
			c.Counts.Corrections++
		}
		if same {
			return p.load(c, p.frame(head), false)
		}
	}
	if head != 0 {
		p.old.set(p.frame(head))
	}
	p.head = p.base
	if head > p.base && !c.On(sametick.Reconcile) {
		p.head = head // the inputs since the snapshot are simply lost
	}
	p.frame(p.head - 1).tick = 0
	p.frame(p.head).set(&p.truth)
	p.frame(p.head).tick = p.head
	c.events.rerun(p.head)
	if err := p.load(c, p.frame(p.head), true); err != nil {
		return err
	}
	if err := p.run(c, head); err != nil {
		return err
	}
	if head != 0 && p.head == head && c.On(sametick.Smooth) {
		c.viewer.absorb(&p.old, p.frame(head))
	}
	return nil
}

// run steps the world on to the tick last.
func (p *predictor) run(c *Client, last uint64) error {
	for w := p.world; p.head < last; {
		previous := p.frame(p.head)
		p.head++
		w.Tick, p.seat.InputTick = p.head, p.head
		given, input := c.inputs.given.slot(p.head)
		if p.saw = given.saw; given.tick != p.head {
			input, p.saw = w.Plan.Input.Zero(), c.viewer.moment
		}
		if earliest := model.Minus(p.head*subticks, c.timing.subticks(c.timing.maxRewind)); p.saw.time < earliest && c.On(sametick.Rewind) {
			p.saw = moment{time: earliest, newest: c.replica.newest} // as the host will
		}
		w.Plan.Input.UnpackInput(p.seat.Input, input)
		from, commands := 0, uint64(0)
		for i, command := range c.commands.list {
			// One that missed its tick will run as soon as it can.
			if max(command.tick, p.base+1) == p.head {
				if err := c.commands.run(w.World, c.player, math.MaxUint32, command, from); err != nil {
					return err
				}
				commands = c.commands.done + uint64(i) + 1
			}
			from += command.size
		}
		w.Step()
		c.events.predict(c, w.World, commands)
		w.EndTick()
		next := p.frame(p.head)
		next.fromWorld(w.World, c.player, previous)
		for _, store := range w.Tables {
			if store.Touched {
				if err := loadTable(store, &next.tables[store.Index], c.replica.tables[store.Index].tracks, false); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// load brings the scenery up to date, and sets the rest from f if reset is true.
func (p *predictor) load(c *Client, f *frame, reset bool) error {
	w := p.world
	if reset {
		if err := w.Plan.Globals.Unpack(w.Root(), f.globals, state.Exact); err != nil {
			return err
		}
	}
	for i, store := range w.Tables {
		if err := loadTable(store, &f.tables[i], c.replica.tables[i].tracks, reset); err != nil {
			return err
		}
	}
	return nil
}

// loadTable makes a store hold the predicted rows and the scenery, which undoes
// whatever Step did to rows that are not this client's to change.
func loadTable(store *state.Store, predicted *frameTable, tracks trackList, reset bool) error {
	rewriter := store.Rewrite()
	defer rewriter.Finish()
	return merge(predicted, tracks, true, func(row int, t *track) error {
		if t == nil {
			m := predicted.rows[row]
			held := store.Find(m.ID)
			kept := !reset && held >= 0 && store.Meta()[held].Predicted
			if dst, _ := rewriter.Put(m); !kept {
				return store.Layout.Unpack(dst, predicted.records.At(row), state.Exact)
			}
			return nil
		}
		if !t.shown() {
			return nil
		}
		m := t.meta(t.count - 1)
		m.Stamp = t.newest().tick
		if dst, current := rewriter.Put(m); !current {
			return store.Layout.Unpack(dst, t.record(t.count-1), t.newest().form)
		}
		return nil
	})
}

// merge visits, in order of id, the predicted rows by their number and the
// other rows by their track. If predicting is false, every track is another row.
func merge(predicted *frameTable, tracks trackList, predicting bool, visit func(row int, t *track) error) error {
	for row := 0; row < len(predicted.rows) || len(tracks) > 0; {
		var err error
		if row < len(predicted.rows) && (len(tracks) == 0 || predicted.rows[row].ID <= tracks[0].id) {
			if len(tracks) > 0 && tracks[0].id == predicted.rows[row].ID {
				tracks = tracks[1:]
			}
			err = visit(row, nil)
			row++
		} else {
			if t := tracks[0]; t.count > 0 && (!predicting || !t.predicted()) {
				err = visit(0, t)
			}
			tracks = tracks[1:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}
