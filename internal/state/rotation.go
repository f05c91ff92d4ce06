package state

import (
	"math"
	"unsafe"

	"github.com/sametick/sametick/fixed"
)

// rotation is four neighbouring words that hold a quaternion. The words
// themselves have no step and do not blend, so a Layout first treats them as
// exact numbers, and then has the rotation overwrite them.
//
// Coarse, the first word is the place of the largest number, from 1 to 4, or 0
// for the zero value. The rest are the other three, as counts of steps.
type rotation struct {
	first   int // in the layout
	words   [4]word
	step    float64 // zero without a precision
	blended bool
}

const (
	// float32Slack is more than storing a unit quaternion as float32 can change
	// one of its numbers by, or the difference between two.
	float32Slack = 2.5e-7
	// Finer steps would be lost in a float32, and coarser ones leave little of a rotation.
	finestRotation, coarsestRotation = 1e-6, 0.1
)

// addToRotation takes the layout's next word, and returns its place from 0 to 3.
func (l *Layout) addToRotation(w word, t tags) int {
	if n := len(l.rotations); n == 0 || l.rotations[n-1].first+4 <= len(l.words) {
		l.rotations = append(l.rotations, rotation{first: len(l.words), step: t.precision, blended: !t.has(optDiscrete)})
	}
	r := &l.rotations[len(l.rotations)-1]
	place := len(l.words) - r.first
	r.words[place] = w
	return place
}

func (r *rotation) in(record Record) *[4]int64 { return (*[4]int64)(record.Words[r.first:]) }

func (r *rotation) coarse(f Form) bool { return r.step != 0 && !f.Exact() }

func (r *rotation) numbers(v *[4]int64) quaternion {
	return quaternion{r.words[0].number(v[0]), r.words[1].number(v[1]), r.words[2].number(v[2]), r.words[3].number(v[3])}
}

func (r *rotation) load(base unsafe.Pointer) quaternion {
	var v [4]int64
	for i := range v {
		v[i] = r.words[i].load(base)
	}
	return r.numbers(&v)
}

func (r *rotation) store(base unsafe.Pointer, q quaternion) {
	for i, x := range [...]float64{q.x, q.y, q.z, q.w} {
		r.words[i].store(base, r.words[i].fromNumber(x))
	}
}

// coarsen turns exact words into coarse ones, in place.
func (r *rotation) coarsen(v *[4]int64) {
	q := r.numbers(v).unit()
	if *v = [4]int64{}; q.isZero() {
		return
	}
	parts := [...]float64{q.x, q.y, q.z, q.w}
	largest := 0
	for i, x := range parts {
		if math.Abs(x) > math.Abs(parts[largest]) {
			largest = i
		}
	}
	v[0] = int64(largest + 1)
	perStep := math.Copysign(1/r.step, parts[largest])
	for i, place := range otherPlaces[largest] {
		v[1+i] = nearest(parts[place] * perStep)
	}
	// Rounding can lift another number above the largest. The unpacked value
	// would then pack to other words, so the rival gives up a step.
	for {
		rival := &v[1]
		for i := 2; i < len(v); i++ {
			if max(v[i], -v[i]) > max(*rival, -*rival) {
				rival = &v[i]
			}
		}
		three, bar := r.smallest(v), float64(math.Abs(float64(*rival))*r.step)+float32Slack
		if 1-three.dot(three) > float64(bar*bar) {
			return
		}
		*rival -= *rival>>63 | 1
	}
}

var otherPlaces = [4][3]uint8{{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}}

func (r *rotation) smallest(v *[4]int64) quaternion {
	return quaternion{float64(v[1]), float64(v[2]), float64(v[3]), 0}.scale(r.step)
}

// value has length one or is zero, whatever the words are.
func (r *rotation) value(v *[4]int64, f Form) quaternion {
	if !r.coarse(f) {
		return r.numbers(v).unit()
	}
	q := r.smallest(v)
	if square := q.dot(q); square <= 1 {
		q.w = math.Sqrt(1 - square)
	} else {
		q = q.unit()
	}
	switch v[0] {
	case 1:
		return quaternion{q.w, q.x, q.y, q.z}
	case 2:
		return quaternion{q.x, q.w, q.y, q.z}
	case 3:
		return quaternion{q.x, q.y, q.w, q.z}
	case 4:
		return q
	}
	return quaternion{}
}

func (r *rotation) unpack(base unsafe.Pointer, s Sample) {
	v := r.in(s.Record)
	if r.coarse(s.Form) {
		r.store(base, r.value(v, s.Form))
		return
	}
	for i := range v {
		r.words[i].store(base, v[i])
	}
}

// blend reports false, and stores nothing, if either end is no rotation.
func (r *rotation) blend(base unsafe.Pointer, a, b Sample, t fixed.Num) bool {
	from, to := r.value(r.in(a.Record), a.Form), r.value(r.in(b.Record), b.Form)
	switch {
	case from.isZero() || to.isZero():
		return false
	case t == fixed.One:
		r.unpack(base, b)
	case t == 0 || from == to:
		r.unpack(base, a)
	default:
		r.store(base, from.toward(to, t.Float()))
	}
	return true
}

// absorb keeps the turn from after to what is shown in three numbers of o.
func (r *rotation) absorb(o Offset, before, after Record) {
	if !r.blended || *r.in(before) == *r.in(after) {
		return
	}
	p := (*[3]float64)(o[r.first:])
	shown := fromRodrigues(*p).times(r.value(r.in(before), Exact))
	*p = shown.times(r.value(r.in(after), Exact).conjugate()).rodrigues()
}

func (r *rotation) shift(base unsafe.Pointer, o Offset, weight float64) {
	p := [3]float64(o[r.first:])
	for i := range p {
		p[i] *= weight
	}
	if p == [3]float64{} {
		return
	}
	if q := r.load(base).unit(); !q.isZero() {
		r.store(base, fromRodrigues(p).times(q))
	}
}

// normalise gives the value length one, or makes it zero. It leaves a value
// that it has seen alone.
func (r *rotation) normalise(base unsafe.Pointer) {
	if q := r.load(base); !(math.Abs(q.dot(q)-1) <= 2*float32Slack) {
		r.store(base, q.unit())
	}
}
