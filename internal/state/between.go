package state

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/sametick/sametick/fixed"
)

// ShowBetween makes w, a third World, a copy of to. It then takes the globals,
// and each row that from also has with the same Jumps, back to the share of the
// way from from. As in Layout.Blend, what does not blend stays from's until the
// share reaches one.
func (w *World) ShowBetween(from, to *World, share float64) error {
	return w.showBetween(from, to, max(fixed.Float(share), 0), false)
}

// ShowLeading is ShowBetween as in Layout.Lead: what does not blend is to's, so
// that a press shows at once.
func (w *World) ShowLeading(from, to *World, share float64) error {
	return w.showBetween(from, to, max(fixed.Float(share), 1), true)
}

func (w *World) showBetween(from, to *World, t fixed.Num, lead bool) error {
	err := w.CopyFrom(to)
	switch {
	case t >= fixed.One:
		return err
	case lead:
		w.Plan.Whole.advance(w.root.p, from.root.p, 1, fixed.One-t)
	default:
		err = cmp.Or(err, w.Plan.assignParts(w.Plan.variable, w.root.p, from.root.p, w.slices))
		w.Plan.Whole.advance(w.root.p, to.root.p, 1, t)
	}
	for i, s := range w.Tables {
		err = cmp.Or(err, s.showBetween(from.Tables[i], to.Tables[i], t, lead))
	}
	return err
}

func (s *Store) showBetween(from, to *Store, t fixed.Num, lead bool) (err error) {
	block := 2 * s.chunkRows()
	for i, j := 0, 0; i < from.settled && j < to.settled; {
		limit, count := min(from.settled-i, to.settled-j, block), 0
		if i == j && from.shares(to, i, limit) {
			count = limit
		}
		for count < limit && from.meta[i+count].ID == to.meta[j+count].ID && from.meta[i+count].Jumps == to.meta[j+count].Jumps {
			count++
		}
		switch {
		case count > 0:
			switch {
			case s.row.identical(from.rows.at(i), to.rows.at(j), count):
			case lead:
				s.Whole.advance(s.rows.at(j), from.rows.at(i), uintptr(count), fixed.One-t)
			default:
				err = cmp.Or(err, s.copyRows(j, from, i, count))
				s.Whole.advance(s.rows.at(j), to.rows.at(j), uintptr(count), t)
			}
			i, j = i+count, j+count
		case from.meta[i].ID < to.meta[j].ID:
			i++
		default:
			j++
		}
	}
	return err
}

// advance moves the fields that blend, in count neighbouring values, the share t
// of the way to their goals. The share is under one.
func (l *Layout) advance(values, goals unsafe.Pointer, count uintptr, t fixed.Num) {
	if t == 0 {
		return
	}
	dst, to := strided{values, l.root.size}, strided{goals, l.root.size}
	for k := range l.words {
		w := &l.words[k]
		for i := uintptr(0); w.blended && i < count; i++ {
			if i = w.advanceUsual(dst, to, i, count, t); i == count {
				break
			}
			if v, ok := w.blend(w.load(dst.at(i)), w.load(to.at(i)), t); ok {
				w.store(dst.at(i), v)
			}
		}
	}
	for k := range l.rotations {
		for i, r := uintptr(0), &l.rotations[k]; r.blended && i < count; i++ {
			if a, b := r.load(dst.at(i)).unit(), r.load(to.at(i)).unit(); !a.isZero() && !b.isZero() && a != b {
				r.store(dst.at(i), a.toward(b, t.Float()))
			}
		}
	}
}

// advanceUsual gives word.blend's bits, from the value i on, and returns the
// first that it has no shortcut for.
func (w *word) advanceUsual(dst, to strided, i, count uintptr, t fixed.Num) uintptr {
	dst, to = dst.plus(w.offset), to.plus(w.offset)
	switch {
	case w.kind == kindFixed:
		reach := int64(maxRounded)
		if w.set&optAngle != 0 {
			reach = int64(fixed.Pi)
		}
		for ; i < count; i++ {
			a, b := *(*int64)(dst.at(i)), *(*int64)(to.at(i))
			d := b - a
			if (a^b)&(b^d) < 0 || uint64(d+reach-1) >= uint64(2*reach-1) { // it overflowed, or is out of reach
				break
			}
			*(*int64)(dst.at(i)) = a + shareOf(d, t)
		}
		return i
	case w.size == 4:
		return advanceFloats[float32](dst, to, i, count, w.reach(), t.Float())
	}
	return advanceFloats[float64](dst, to, i, count, w.reach(), t.Float())
}

// reach is how far a float may have to go for a plain blend.
func (w *word) reach() float64 {
	if w.set&optAngle != 0 {
		return 3
	}
	return maxRounded
}

func advanceFloats[F float32 | float64](dst, to strided, i, count uintptr, reach, share float64) uintptr {
	for ; i < count; i++ {
		x, y := float64(*(*F)(dst.at(i))), float64(*(*F)(to.at(i)))
		if math.Float64bits(x) == math.Float64bits(y) {
			continue
		}
		d := y - x
		if !within(d, reach) {
			break
		}
		*(*F)(dst.at(i)) = F(x + float64(d*share))
	}
	return i
}
