package state

import "unsafe"

// PackCoarse is Layout.Pack, in the form Coarse, for many rows of a settled store
// whose layout has no blobs. The words of row indexes[i] start at dst[i*stride].
// A negative index is skipped.
func (s *Store) PackCoarse(dst []int64, stride int, indexes []int32) {
	if len(s.meta) == 0 {
		return
	}
	l, first, size := s.Layout, s.rows.at(0), s.row.size
	for column := range l.words {
		w, out := &l.words[column], dst[column:]
		simple := w.lane == laneFixed && w.to == ToAll && w.set&optAngle == 0
		for i, index := range indexes {
			if index < 0 {
				continue
			}
			row := unsafe.Add(first, uintptr(index)*size)
			if simple {
				if steps := float64(*(*int64)(unsafe.Add(row, w.offset))) * w.perStep; within(steps, maxRounded) {
					out[i*stride] = round(steps)
					continue
				}
			}
			packWords(out[i*stride:], l.words[column:column+1], row, Coarse)
		}
	}
	for k := range l.rotations {
		for i, r := 0, &l.rotations[k]; i < len(indexes) && r.coarse(Coarse); i++ {
			if indexes[i] >= 0 {
				r.coarsen(r.in(Record{Words: dst[i*stride:]}))
			}
		}
	}
}
