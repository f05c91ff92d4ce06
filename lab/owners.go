package lab

import (
	"math"

	"github.com/sametick/sametick"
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
