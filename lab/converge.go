package lab

import (
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// converged reports whether every View holds just what the host would have its
// player know, and every predicted event has met its fate.
func (m *match) converged() bool {
	for _, counts := range m.events {
		if counts.Predicted != counts.Confirmed+counts.Cancelled {
			return false
		}
	}
	for _, p := range m.players {
		if !p.excused() && (p.failure() != nil || !m.agrees(p.client)) {
			return false
		}
	}
	return true
}

func (m *match) agrees(c *session.Client) bool {
	host, want := m.host.World(), m.expected
	if m.sync == sametick.Owners {
		return m.agreesOnRows(c)
	}
	if m.sync != sametick.Snapshots {
		return (host.Ended || min(host.Tick, c.View().Tick) > m.last) && host.Hash() == c.View().Hash()
	}
	ok := carry(host.Plan.Const, want.Root(), host.Root(), state.Exact) && carry(host.Plan.Globals, want.Root(), host.Root(), state.Exact)
	for i, store := range host.Tables {
		rewriter := want.Tables[i].Rewrite()
		for j, meta := range store.Meta() {
			if form, shown := m.host.Shows(c.Player(), store, j); shown {
				dst, _ := rewriter.Put(meta)
				ok = ok && carry(store.Layout, dst, store.Row(j), form)
			}
		}
		rewriter.Finish()
	}
	return ok && want.Hash() == c.View().Hash()
}

// agreesOnRows reports that, under owners, a View has the host's rows with the
// same owners and values, and that exactly one peer decides each.
func (m *match) agreesOnRows(c *session.Client) bool {
	host, view := m.host.World(), c.View()
	same := func(l *state.Layout, a, b state.Ref, form state.Form) bool {
		x, y := l.NewRecord(), l.NewRecord()
		return l.Pack(x, a, form, x) == nil && l.Pack(y, b, form, y) == nil && x.Equal(y)
	}
	if !host.Ended && min(host.Tick, view.Tick) <= m.last || !same(host.Plan.Globals, host.Root(), view.Root(), state.Exact) {
		return false
	}
	for i, store := range host.Tables {
		if store.To == state.ToHost {
			continue
		}
		seen := view.Tables[i]
		if !slices.EqualFunc(store.Meta(), seen.Meta(), func(a, b state.Meta) bool { return a.ID == b.ID && a.Owner == b.Owner }) {
			return false
		}
		for j, meta := range store.Meta() {
			form, _ := m.host.Shows(c.Player(), store, j)
			if seen.Meta()[j].Predicted {
				form &^= state.Exact // the host has it at its precision
			}
			alike := same(store.Layout, store.Row(j), seen.Row(j), form) || same(store.Layout, m.carried(store, j, form), seen.Row(j), form)
			if !alike || !host.Ended && m.deciders(meta) != 1 {
				return false
			}
		}
	}
	return true
}

// carried is a row as it arrives, until the next call. An angle that rounds past a half turn then has the other sign.
func (m *match) carried(store *state.Store, i int, form state.Form) state.Ref {
	rewriter := m.expected.Tables[store.Index].Rewrite()
	dst, _ := rewriter.Put(store.Meta()[i])
	carry(store.Layout, dst, store.Row(i), form) // a row that fails differs
	rewriter.Finish()
	return m.expected.Tables[store.Index].Row(0)
}

// deciders counts the peers that simulate one of the host's rows.
func (m *match) deciders(row state.Meta) (count int) {
	if row.Predicted {
		count++
	}
	for _, p := range m.players {
		if store, i := p.client.View().Find(row.ID); (!p.excused() || p.cheats() && p.err == nil) && store != nil && store.Meta()[i].Predicted {
			count++
		}
	}
	return count
}

// carry copies a value as the network would, in a form.
func carry(l *state.Layout, to, from state.Ref, form state.Form) bool {
	record := l.NewRecord()
	return l.Pack(record, from, form, record) == nil && l.Unpack(to, record, form) == nil
}
