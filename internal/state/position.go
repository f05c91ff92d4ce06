package state

import (
	"unsafe"

	"github.com/sametick/sametick/fixed"
)

// Point is a row's position. The axes that the row lacks are zero.
type Point [3]float64

// Squared is the square of the distance to q, alike on every machine.
func (p Point) Squared(q Point) float64 {
	x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]
	return float64(x*x) + float64(y*y) + float64(z*z)
}

// Plus is p with a multiple of q added, alike on every machine.
func (p Point) Plus(q Point, times float64) Point {
	return Point{p[0] + float64(q[0]*times), p[1] + float64(q[1]*times), p[2] + float64(q[2]*times)}
}

// Narrow rounds p for a spatial index.
func (p Point) Narrow() [3]float32 { return [3]float32{float32(p[0]), float32(p[1]), float32(p[2])} }

// Place is a row's position exactly, as the words of an exact record.
type Place [3]int64

// Axes is how many numbers are tagged position. The other methods on positions
// need at most three.
func (l *Layout) Axes() int { return len(l.axes) }

// Place returns where a row is.
func (l *Layout) Place(row Ref) (p Place) {
	for axis, i := range l.axes {
		p[axis] = l.words[i].canonical(l.words[i].load(row.p))
	}
	return p
}

// SetPlace moves a row.
func (l *Layout) SetPlace(row Ref, p Place) {
	for axis, i := range l.axes {
		l.words[i].store(row.p, p[axis])
	}
}

// PlaceIn returns the position's words of a record.
func (l *Layout) PlaceIn(r Record) (p Place) {
	for axis, i := range l.axes {
		p[axis] = r.Words[i]
	}
	return p
}

// SetPlaceIn replaces the position's words of a record.
func (l *Layout) SetPlaceIn(r Record, p Place) {
	for axis, i := range l.axes {
		r.Words[i] = p[axis]
	}
}

// Point gives as numbers the words of a record of the form f. Those that the
// form keeps secret are zero.
func (l *Layout) Point(place Place, f Form) (p Point) {
	for axis, i := range l.axes {
		if w := &l.words[i]; w.to <= f.audience() {
			p[axis] = w.number(w.value(place[axis], f))
		}
	}
	return p
}

// Locate returns where a row is, as numbers.
func (l *Layout) Locate(row Ref) Point { return l.Point(l.Place(row), Exact|Hosted) }

// SetPoint moves a row as near to p as its numbers allow.
func (l *Layout) SetPoint(row Ref, p Point) {
	for axis, i := range l.axes {
		l.words[i].store(row.p, l.words[i].fromNumber(p[axis]))
	}
}

// Vec3 gives a place in fixed numbers, which is exact for those that are fixed.
func (l *Layout) Vec3(place Place) fixed.Vec3 {
	var v [3]fixed.Num
	for axis, i := range l.axes {
		if v[axis] = fixed.Num(place[axis]); l.words[i].kind != kindFixed {
			v[axis] = fixed.Float(l.words[i].number(place[axis]))
		}
	}
	return fixed.Vec3{X: v[0], Y: v[1], Z: v[2]}
}

// Positions sets dst, which has a point for each row of a settled store, as
// Locate and Narrow would. It leaves the axes that the rows lack.
func (s *Store) Positions(dst [][3]float32) {
	if len(dst) == 0 {
		return
	}
	first, size := s.rows.at(0), s.row.size
	for axis, i := range s.Whole.axes {
		w := &s.Whole.words[i]
		if w.kind != kindFixed {
			for row := range dst {
				dst[row][axis] = float32(w.number(w.load(unsafe.Add(first, uintptr(row)*size))))
			}
			continue
		}
		column := unsafe.Add(first, w.offset)
		for row := range dst {
			dst[row][axis] = float32((*fixed.Num)(unsafe.Add(column, uintptr(row)*size)).Float())
		}
	}
}
