package state

import "unsafe"

// Pick is a row to pack: its index in a store, and its place among the records.
type Pick struct{ Index, Place int32 }

// PackCoarse is Layout.Pack, in the form Coarse, for many rows of a settled store
// whose layout has no blobs. A record starts every stride words of dst.
func (s *Store) PackCoarse(dst []int64, stride int, picks []Pick) {
	if len(picks) == 0 {
		return
	}
	l, first, size := s.Layout, s.rows.at(0), s.row.size
	for column := range l.words {
		w, out := &l.words[column], dst[column:]
		rest := picks
		if w.lane == laneFixed && w.to == ToAll && w.set&optAngle == 0 {
			rest = picks[packFixed(out, stride, picks, unsafe.Add(first, w.offset), size, w.perStep):]
		}
		for _, p := range rest {
			packWords(out[int(p.Place)*stride:], l.words[column:column+1], unsafe.Add(first, uintptr(p.Index)*size), Coarse)
		}
	}
	for k := range l.rotations {
		for i, r := 0, &l.rotations[k]; i < len(picks) && r.coarse(Coarse); i++ {
			r.coarsen(r.in(Record{Words: dst[int(picks[i].Place)*stride:]}))
		}
	}
}

// packFixed packs one column until a number is too large for it, and returns how many it did.
func packFixed(dst []int64, stride int, picks []Pick, column unsafe.Pointer, size uintptr, perStep float64) int {
	for i, p := range picks {
		steps := float64(*(*int64)(unsafe.Add(column, uintptr(p.Index)*size))) * perStep
		if !within(steps, maxRounded) {
			return i
		}
		dst[int(p.Place)*stride] = round(steps)
	}
	return len(picks)
}
