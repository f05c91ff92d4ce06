package lab

import (
	"math"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// sharesInputs reports that the match is under an input model.
func (m *match) sharesInputs() bool { return m.sync != sametick.Snapshots && m.sync != sametick.Owners }

// discard counts something that Step did on a peer that does not decide it.
func (m *match) discard(field string) {
	if m.discarded == nil {
		m.discarded = map[string]int64{}
	}
	m.discarded[field]++
}

func (m *match) discards() (total int64) {
	for _, count := range m.discarded {
		total += count
	}
	return total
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
	rewriter, record := m.expected.Tables[store.Index].Rewrite(), store.Layout.NewRecord()
	dst, _ := rewriter.Put(store.Meta()[i])
	_, _ = store.Layout.Pack(record, store.Row(i), form, record), store.Layout.Unpack(dst, record, form) // a row that fails differs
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

// compareWithDecider counts how far a row is shown from where the peer that simulates it last had it.
func (m *match) compareWithDecider(row state.Meta, shown state.Ref) {
	store, i := m.host.World().Find(row.ID)
	if store != nil && !store.Meta()[i].Predicted {
		store = nil
	}
	for _, p := range m.players {
		if s, j := p.client.View().Find(row.ID); store == nil && s != nil && s.Meta()[j].Predicted && p.err == nil && !p.frozen {
			store, i = s, j
		}
	}
	if store == nil || store.Meta()[i].Jumps != row.Jumps {
		return
	}
	if l := store.Layout; located(l) {
		m.truth.errors.Add(math.Sqrt(l.Locate(shown).Squared(l.Locate(store.Row(i)))))
	}
}
