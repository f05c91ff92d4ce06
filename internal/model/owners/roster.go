package owners

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// roster is every row that travels, as one peer has them, and the World in which it runs Step.
type roster struct {
	world  *model.World
	share  state.Share
	timing model.Timing

	tables  []*table // and last, the global fields
	odds    codec.Model
	globals *row
	slots   []*row // with gaps
	gaps    []int
	spare   [][]*row // by table
	count   int

	versions uint64
	walked   []*row // scratch
	coder    coder
}

func (ro *roster) open(w *model.World, me state.Player, speaks func(state.Player) bool, discarded func(string)) {
	if discarded == nil {
		discarded = func(string) {}
	}
	ro.world, ro.timing = w, model.NewTiming(w.TickRate)
	ro.share = state.Share{Me: me, Speaks: speaks, Discard: discarded}
	w.Share = &ro.share
	ro.odds.Add(headerOdds)
	for _, store := range w.Tables {
		ro.tables = append(ro.tables, newTable(store, false, &ro.odds, w.TickRate))
	}
	t := newTable(w.Globals(), true, &ro.odds, w.TickRate)
	ro.tables, ro.spare = append(ro.tables, t), make([][]*row, len(w.Tables))
	ro.globals = &row{table: t, value: t.take(), public: version{sample: sample{Record: t.take()}}}
	ro.slots = []*row{ro.globals}
}

// discard notes that Step did something to a field that was not this peer's to do.
func (ro *roster) discard(field string) { ro.share.Discard(field) }

// stores is the tables without the global fields.
func (ro *roster) stores() []*table { return ro.tables[:len(ro.tables)-1] }

// tableOf is nil for an id of no table.
func (ro *roster) tableOf(id state.ID) *table {
	if i := state.TableOf(id); id != 0 && i < len(ro.stores()) {
		return ro.tables[i]
	}
	return nil
}

func (ro *roster) find(id state.ID) *row {
	if t := ro.tableOf(id); t != nil {
		if i, ok := t.find(id); ok {
			return t.rows[i]
		}
	}
	return nil
}

// rows yields them all, in no order. The loop may remove any.
func (ro *roster) rows(yield func(*row) bool) {
	for i := 1; i < len(ro.slots); i++ {
		if r := ro.slots[i]; r != nil && !yield(r) {
			return
		}
	}
}

func (ro *roster) decides(r *row) bool { return r != nil && r.decider() == ro.share.Me }

func (ro *roster) simulates(r *row) bool { return r.claim != 0 || ro.decides(r) }

// records lists the records that a row keeps for good.
func (r *row) records() [6]*state.Record {
	return [...]*state.Record{&r.value, &r.drawn, &r.public.Record, &r.private.Record, &r.base, &r.prior}
}

// add makes a zero row, which the roster must not have.
func (ro *roster) add(t *table, id state.ID) *row {
	var r *row
	if spare := &ro.spare[t.Index]; len(*spare) > 0 {
		r, *spare = (*spare)[len(*spare)-1], (*spare)[:len(*spare)-1]
	} else {
		r = new(row)
	}
	*r = row{id: id, table: t, slot: len(ro.slots), stale: true, fresh: true}
	for _, record := range r.records() {
		*record = t.take()
	}
	if last := len(ro.gaps) - 1; last >= 0 {
		r.slot, ro.gaps = ro.gaps[last], ro.gaps[:last]
		ro.slots[r.slot] = r
	} else {
		ro.slots = append(ro.slots, r)
	}
	i, _ := t.find(id)
	t.rows = slices.Insert(t.rows, i, r)
	ro.count++
	return r
}

func (ro *roster) remove(r *row) {
	t := r.table
	i, _ := t.find(r.id)
	t.rows = slices.Delete(t.rows, i, i+1)
	for _, record := range r.records() {
		t.free(*record)
	}
	ro.slots[r.slot], ro.gaps, ro.spare[t.Index] = nil, append(ro.gaps, r.slot), append(ro.spare[t.Index], r)
	ro.count--
}

// meta is the row's as Step and the View have it.
func (ro *roster) meta(r *row) state.Meta {
	m := state.Meta{ID: r.id, Owner: r.owner, Jumps: r.jumps, Predicted: ro.simulates(r), Claimed: r.claim != 0}
	if m.Predicted {
		m.Jumps = r.drawnJumps
	}
	if m.Claimed {
		m.Owner = ro.share.Me
	}
	return m
}

// load makes the World's tables the roster's, with others' rows moved on to its tick.
func (ro *roster) load(reckoning bool) (err error) {
	var limit float64
	if reckoning {
		limit = float64(ro.timing.Ticks(maxReckoning))
	}
	for _, t := range ro.stores() {
		if !t.shared() {
			continue
		}
		rewriter := t.Rewrite()
		for _, r := range t.rows {
			_, there := rewriter.Peek(r.id)
			m := ro.meta(r)
			dst, _ := rewriter.Put(m)
			switch {
			case m.Predicted && (r.stale || !there):
				err = cmp.Or(err, t.layout.Unpack(dst, r.drawn, whole))
			case !m.Predicted && (r.stale || !there || t.moving(r.value)):
				err = cmp.Or(err, t.pose(dst, r.value, float64(ro.world.Tick), limit), t.layout.Pack(r.drawn, dst, whole, r.value))
			}
			r.drawnJumps, r.stale = m.Jumps, false
		}
		rewriter.Finish()
	}
	return err
}

// compare walks a table after the game's code has run. It calls visit with nil
// for a row that is new, and with a negative index for one that is gone. now is
// the row as the World has it.
func (ro *roster) compare(t *table, visit func(r *row, index int, now state.Record)) error {
	ro.walked = append(ro.walked[:0], t.rows...)
	rest, now := ro.walked, t.scratch[0]
	for i, m := range t.Meta() {
		for ; len(rest) > 0 && rest[0].id < m.ID; rest = rest[1:] {
			visit(rest[0], -1, now)
		}
		var r *row
		like := t.layout.Zero()
		if len(rest) > 0 && rest[0].id == m.ID {
			r, like, rest = rest[0], rest[0].drawn, rest[1:]
		}
		if err := t.layout.Pack(now, t.Row(i), whole, like); err != nil {
			return err
		}
		clear(t.tail(now))
		visit(r, i, now)
	}
	for _, r := range rest {
		visit(r, -1, now)
	}
	return nil
}

// overwritten reports, once, that the game has replaced the whole table.
func (t *table) overwritten() bool {
	was := t.adoptions
	t.adoptions = t.Adoptions
	return was != t.Adoptions
}

// adopt makes a record the row's value, and leaves it in the table's scratch row.
// Unless it is the host's word, it is confined, and may name no player above last.
func (r *row) adopt(record state.Record, form state.Form, trusted bool, last state.Player) error {
	t, scratch := r.table, r.table.Scratch()
	if err := t.layout.Unpack(scratch, record, form); err != nil {
		return err
	}
	if !trusted {
		t.layout.Confine(scratch)
		t.layout.ForgetPlayersAbove(scratch, last)
	}
	now := t.scratch[1]
	if err := t.layout.Pack(now, scratch, whole, record); err != nil {
		return err
	}
	if copy(t.tail(now), t.tail(record)); !trusted {
		t.confineVelocity(now)
	}
	r.value.Set(now)
	r.resting, r.stale = false, true
	r.broken = r.broken || r.claim == 0
	return nil
}

// verdict is what is to be done with a sample.
type verdict uint8

const (
	tooOld verdict = iota
	tooEarly
	timely
)

// judge tells whether a sample from a peer is the row's next value. Anything
// that the host relays is from the row's decider.
func (ro *roster) judge(r *row, s sample, from state.Player) verdict {
	switch {
	case r == nil || r.guessed || int32(s.epoch-r.epoch) > 0:
		return tooEarly
	case s.epoch != r.epoch || ro.decides(r) || from != 0 && from != r.decider():
		return tooOld
	case r.fresh || r.table.stamp(s.Record) > r.table.stamp(r.value):
		return timely
	}
	return tooOld
}
