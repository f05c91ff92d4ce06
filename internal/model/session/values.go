package session

import "github.com/sametick/sametick/internal/state"

// values holds those of one field's events or commands, each in a slot.
type values struct {
	records state.Records
	used    int
	free    []int
}

// newValues makes one for each field, with room for so many to begin with.
func newValues(fields []*state.Field, room int) []values {
	all := make([]values, len(fields))
	for i, f := range fields {
		all[i] = values{records: f.Layout.NewRecords(room), free: make([]int, 0, room)}
	}
	return all
}

// take returns a slot that is not in use.
func (v *values) take() int {
	if n := len(v.free); n > 0 {
		slot := v.free[n-1]
		v.free = v.free[:n-1]
		return slot
	}
	v.used++
	v.records.Grow(v.used)
	return v.used - 1
}

// at returns a slot's record, until the next take.
func (v *values) at(slot int) state.Record { return v.records.At(slot) }

// release gives a slot back.
func (v *values) release(slot int) { v.free = append(v.free, slot) }
