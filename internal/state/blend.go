package state

import (
	"math"

	"github.com/sametick/sametick/fixed"
)

// Blend sets dst to the share t of the way from a to b. Fields that do not
// blend come from a until t reaches one, so that dst shows one moment.
func (l *Layout) Blend(dst Ref, a, b Sample, t fixed.Num) error {
	if t >= fixed.One {
		return l.Unpack(dst, b.Record, b.Form)
	}
	return l.mix(dst, &a, &b, &a, t, 0)
}

// Lead is Blend for a prediction: fields that do not blend come from b, so
// that a press shows at once.
func (l *Layout) Lead(dst Ref, a, b Sample, t fixed.Num) error {
	return l.mix(dst, &a, &b, &b, t, 0)
}

// Extrapolate sets dst to b, with its position moved on along the line from a.
// The share t is one at b.
func (l *Layout) Extrapolate(dst Ref, a, b Sample, t fixed.Num) error {
	return l.mix(dst, &a, &b, &b, t, optPosition)
}

func (l *Layout) mix(dst Ref, a, b, rest *Sample, t fixed.Num, only option) error {
	visible := min(a.Form.audience(), b.Form.audience())
	usual := only == 0 && !(a.Form | b.Form).Exact() && t > 0 && t < fixed.One
	for i := 0; i < len(l.words); i++ {
		if usual {
			if i += blendSteps(dst.p, l.words[i:], a.Words[i:], b.Words[i:], rest.Words[i:], t); i == len(l.words) {
				break
			}
		}
		w := &l.words[i]
		if w.blended && w.set&only == only && w.to <= visible {
			if v, ok := w.blend(w.value(a.Words[i], a.Form), w.value(b.Words[i], b.Form), t); ok {
				w.store(dst.p, v)
				continue
			}
		}
		w.store(dst.p, w.value(rest.Words[i], rest.Form))
	}
	for i := range l.rotations {
		r := &l.rotations[i]
		if blends := r.blended && only == 0 && r.words[0].to <= visible; !blends || !r.blend(dst.p, *a, *b, t) {
			r.unpack(dst.p, *rest)
		}
	}
	return l.unpackBlobs(dst, rest.Record)
}

// Offset is how far a shown row is from its prediction, word by word. It may
// be scaled down, number by number.
type Offset []float64

// NewOffset makes a zero offset.
func (l *Layout) NewOffset() Offset { return make(Offset, len(l.words)) }

// Absorb adds to o what keeps a row in place as its exact record changes from
// before to after.
func (l *Layout) Absorb(o Offset, before, after Record) {
	for i := range l.words {
		if w := &l.words[i]; w.blended && before.Words[i] != after.Words[i] {
			o[i] = w.shortest(o[i] + w.number(before.Words[i]) - w.number(after.Words[i]))
			if math.IsNaN(o[i]) || math.IsInf(o[i], 0) {
				o[i] = 0
			}
		}
	}
	for i := range l.rotations {
		l.rotations[i].absorb(o, before, after)
	}
}

// Shift adds the share weight of o to dst.
func (l *Layout) Shift(dst Ref, o Offset, weight float64) {
	for i, d := range o {
		if w := &l.words[i]; d != 0 && w.blended {
			w.store(dst.p, w.fromNumber(w.number(w.load(dst.p))+float64(d*weight)))
		}
	}
	for i := range l.rotations {
		l.rotations[i].shift(dst.p, o, weight)
	}
}
