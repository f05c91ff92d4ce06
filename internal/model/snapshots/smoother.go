package snapshots

import (
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/glide"
	"github.com/sametick/sametick/internal/state"
)

// smoother makes rows glide when they would jump: because a prediction was
// wrong, or because a row has changed from one timeline to the other.
type smoother struct {
	plan        *state.Plan
	corrections glide.Corrections
	// By table: a row just before and after a handover.
	before, after []state.Record
}

func newSmoother(p *state.Plan) smoother {
	return smoother{plan: p, corrections: glide.New(p), before: model.NewRecords(p.Tables), after: model.NewRecords(p.Tables)}
}

// absorb keeps the predicted rows where they were shown, as their prediction
// changes from was to now.
func (s *smoother) absorb(was, now *frame) {
	for i, table := range s.plan.Tables {
		old, fresh := &was.tables[i], &now.tables[i]
		for j, m := range fresh.rows {
			if k, ok := old.find(m.ID); ok && old.rows[k].Jumps == m.Jumps && !old.records.At(k).Equal(fresh.records.At(j)) {
				s.corrections.Add(table, m, old.records.At(k), fresh.records.At(j))
			}
		}
	}
}

// leaving notes where a row is shown, before a handover overwrites it. Only
// numbers are smoothed, so here and in smooth a blob that fails does not matter.
func (s *smoother) leaving(table *state.Field, row state.Ref) {
	_ = table.Layout.Pack(s.before[table.Index], row, state.Exact, s.before[table.Index])
}

// smooth moves a row that has just been written by what is left of its correction.
func (s *smoother) smooth(table *state.Field, m state.Meta, row state.Ref, handedOver bool) {
	if handedOver {
		s.corrections.Cancel(m.ID) // where the row was shown includes it
		after := s.after[table.Index]
		_ = table.Layout.Pack(after, row, state.Exact, after)
		s.corrections.Add(table, m, s.before[table.Index], after)
	}
	s.corrections.Shift(table, m, row)
}
