package model

import "github.com/sametick/sametick/internal/state"

// Values holds those of one field's events or commands, each in a slot.
type Values struct {
	records state.Records
	used    int
	free    []int
}

// NewValues makes one for each field, with room for so many to begin with.
func NewValues(fields []*state.Field, room int) []Values {
	values := make([]Values, len(fields))
	for i, f := range fields {
		values[i] = Values{records: f.Layout.NewRecords(room), free: make([]int, 0, room)}
	}
	return values
}

// Take returns a slot that is not in use.
func (v *Values) Take() int {
	if n := len(v.free); n > 0 {
		slot := v.free[n-1]
		v.free = v.free[:n-1]
		return slot
	}
	v.used++
	v.records.Grow(v.used)
	return v.used - 1
}

// At returns a slot's record, until the next Take.
func (v *Values) At(slot int) state.Record { return v.records.At(slot) }

// Free gives a slot back.
func (v *Values) Free(slot int) { v.free = append(v.free, slot) }
