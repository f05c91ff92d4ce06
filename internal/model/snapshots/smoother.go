package snapshots

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/state"
)

// smoothing is the time in which a correction shrinks to about a third.
const smoothing = 80 * time.Millisecond

// smoother makes rows glide when they would jump: because a prediction was
// wrong, or because a row has changed from one timeline to the other.
type smoother struct {
	plan        *state.Plan
	corrections []correction
	// By table: unused offsets, and a row just before and after a handover.
	spare         [][]state.Offset
	before, after []state.Record
}

// correction is what is left to smooth away of one row's jumps.
type correction struct {
	id     state.ID
	jumps  uint8
	offset state.Offset
	weight float64 // the share of offset that still shows
}

func newSmoother(p *state.Plan) smoother {
	s := smoother{plan: p, spare: make([][]state.Offset, len(p.Tables))}
	for _, table := range p.Tables {
		s.before, s.after = append(s.before, table.Layout.NewRecord()), append(s.after, table.Layout.NewRecord())
	}
	return s
}

func (s *smoother) find(id state.ID) *correction {
	for i := range s.corrections {
		if s.corrections[i].id == id {
			return &s.corrections[i]
		}
	}
	return nil
}

// absorb keeps the predicted rows where they were shown, as their prediction
// changes from was to now.
func (s *smoother) absorb(was, now *frame) {
	for i, table := range s.plan.Tables {
		old, fresh := &was.tables[i], &now.tables[i]
		for j, m := range fresh.rows {
			if k, ok := old.find(m.ID); ok && old.rows[k].Jumps == m.Jumps && !old.records.At(k).Equal(fresh.records.At(j)) {
				s.add(table, m, old.records.At(k), fresh.records.At(j))
			}
		}
	}
}

func (s *smoother) add(table *state.Field, m state.Meta, before, after state.Record) {
	e := s.find(m.ID)
	if e == nil {
		spare := &s.spare[table.Index]
		if len(*spare) == 0 {
			*spare = append(*spare, table.Layout.NewOffset())
		}
		s.corrections = append(s.corrections, correction{id: m.ID, offset: (*spare)[len(*spare)-1]})
		*spare, e = (*spare)[:len(*spare)-1], &s.corrections[len(s.corrections)-1]
	}
	if e.jumps != m.Jumps {
		e.weight = 0
	}
	for i := range e.offset {
		e.offset[i] *= e.weight
	}
	e.jumps, e.weight = m.Jumps, 1
	table.Layout.Absorb(e.offset, before, after)
}

// leaving notes where a row is shown, before a handover overwrites it. Only
// numbers are smoothed, so here and in smooth a blob that fails does not matter.
func (s *smoother) leaving(table *state.Field, row state.Ref) {
	_ = table.Layout.Pack(s.before[table.Index], row, state.Exact, s.before[table.Index])
}

// smooth moves a row that has just been written by what is left of its correction.
func (s *smoother) smooth(table *state.Field, m state.Meta, row state.Ref, handedOver bool) {
	e := s.find(m.ID)
	if handedOver {
		if e != nil {
			e.weight = 0 // where the row was shown includes it
		}
		after := s.after[table.Index]
		_ = table.Layout.Pack(after, row, state.Exact, after)
		s.add(table, m, s.before[table.Index], after)
		e = s.find(m.ID)
	}
	if e != nil && e.jumps == m.Jumps {
		table.Layout.Shift(row, e.offset, e.weight)
	}
}

// fade shrinks the corrections, and drops those that no longer show.
func (s *smoother) fade(elapsed time.Duration) {
	x := float64(elapsed) / float64(smoothing)
	factor := 1 / (1 + x + float64(x*x)/2) // near enough to exp(-x), and the same on every machine
	for i := range s.corrections {
		s.corrections[i].weight *= factor
	}
	s.corrections = slices.DeleteFunc(s.corrections, func(e correction) bool {
		if e.weight > 0.001 {
			return false
		}
		table := state.TableOf(e.id)
		s.spare[table] = append(s.spare[table], e.offset)
		return true
	})
}
