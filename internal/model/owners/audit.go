package owners

import (
	"fmt"

	"github.com/sametick/sametick/internal/state"
)

// author is whose writes an audit finds. Step's count for the host's own rows,
// and a hook's for all.
type author bool

const (
	byStep author = false
	byHook author = true
)

// audit takes what has been written to the host's World into the roster, and undoes what does not count.
func (h *Host) audit(by author) error {
	for _, t := range h.stores() {
		overrules := t.overwritten() || by == byHook
		if !t.shared() {
			for i := range t.Meta() {
				t.Meta()[i].Predicted = true
			}
			continue
		}
		err := h.compare(t, func(r *row, i int, now state.Record) {
			switch {
			case r == nil && (overrules || t.Meta()[i].Predicted):
				r = h.add(t, t.Meta()[i].ID)
				r.owner, r.untold = t.Meta()[i].Owner, true
				r.note(now, t.Meta()[i].Jumps, h.Live.Tick)
			case r == nil, i < 0 && r.remote && !overrules:
				h.discard(t.Name)
			case i < 0:
				h.bury(r)
			case r.remote:
				h.auditRemote(r, t.Meta()[i], now, overrules)
			default:
				h.auditOwn(r, i, now, by)
			}
		})
		if err != nil {
			return err
		}
	}
	if h.count > maxRows {
		return fmt.Errorf("the match has %d rows, and under owners the limit is %d", h.count, maxRows)
	}
	g := h.globals
	if err := g.table.layout.Pack(g.value, h.Live.Root(), state.Exact, g.value); err != nil {
		return err
	}
	if g.public.number == 0 || !g.value.Equal(g.public.Record) {
		h.versions++
		g.public.Set(g.value)
		g.public.number = h.versions
	}
	return h.load(true)
}

func (h *Host) auditOwn(r *row, i int, now state.Record, by author) {
	t := r.table
	m := t.Meta()[i]
	if m.Owner != r.owner {
		r.owner, r.untold = m.Owner, true
	}
	switch {
	case by == byStep:
		if !r.measure(now, m.Jumps, h.Live.Tick) {
			return
		}
	case t.alike(now, r.drawn) && m.Jumps == r.jumps:
		return
	default:
		if m.Jumps == r.jumps {
			copy(t.velocity(now), t.velocity(r.drawn))
		}
		r.note(now, m.Jumps, h.Live.Tick)
	}
	h.relay(r, t.Row(i))
}

func (h *Host) auditRemote(r *row, m state.Meta, now state.Record, overrules bool) {
	if m.Owner != r.owner {
		h.recallRow(r, recall{to: m.Owner})
	}
	switch {
	case r.table.alike(now, r.drawn) && m.Jumps == r.drawnJumps:
	case overrules:
		h.amendRow(r, now, m.Jumps != r.drawnJumps)
	default:
		h.discard(r.table.Name)
		r.stale = true
	}
}

// relay readies a row's value, which from holds, for the outlets.
func (h *Host) relay(r *row, from state.Ref) {
	s := sample{r.value, r.epoch, r.jumps}
	if h.publish(&r.public, r, from, s, state.Coarse); r.confides() {
		h.publish(&r.private, r, from, s, state.Owned)
	}
}

// confides reports that the host keeps the row's owner up to date on its secrets.
func (r *row) confides() bool { return r.table.secretive && !r.remote && r.owner != 0 }

// amendment is what hooks have written to a row, until its decider has it too.
type amendment struct {
	// The words in which these differ are written.
	before, after state.Record
	count         uint64
}

// amendRow sends a hook's writes to the row's decider, and lays them over whatever that sends meanwhile.
func (h *Host) amendRow(r *row, now state.Record, jumped bool) {
	t := r.table
	if r.amend == nil {
		r.amend = &amendment{before: t.take(), after: t.take()}
	}
	a := r.amend
	a.count++
	t.overlay(a.after, r.drawn, now)
	for i, v := range now.Words[:t.own] {
		if v != r.drawn.Words[i] {
			a.before.Words[i] = ^v
		}
	}
	for i, v := range now.Blobs {
		if v != r.drawn.Blobs[i] && v == a.before.Blobs[i] {
			a.before.Blobs[i] = r.drawn.Blobs[i]
		}
	}
	if w := h.player(r.owner).item(newsAmend); w != nil {
		r.id.Write(w)
		w.Bool(jumped)
		t.write(w, r.drawn)
		t.write(w, now)
	}
	t.overlay(r.value, r.drawn, now)
	r.stale = true
}

func (r *row) endAmendment() {
	if a := r.amend; a != nil {
		r.table.free(a.before)
		r.table.free(a.after)
		r.amend = nil
	}
}
