package state

import (
	"math"
	"unsafe"

	"github.com/sametick/sametick/fixed"
)

// lane sorts the commonest words for the loops that run for every row of every
// tick. Each shortcut gives the bits that the word's own methods do, and leaves
// them whatever is out of the ordinary.
type lane uint8

const (
	laneOther lane = iota
	laneBits       // not a float, and without a precision
	laneFixed      // this and the rest have a precision
	laneFloat32
	laneFloat64
)

func (w *word) chooseLane() lane {
	switch {
	case w.step == 0 && w.kind == kindFloat:
		return laneOther
	case w.step == 0:
		return laneBits
	case w.kind == kindFixed:
		return laneFixed
	case w.size == 4:
		return laneFloat32
	}
	return laneFloat64
}

func packWords(dst []int64, words []word, base unsafe.Pointer, f Form) {
	dst = dst[:len(words)]
	audience, exact := f.audience(), f.Exact()
	for i := range words {
		w := &words[i]
		p := unsafe.Add(base, w.offset)
		var x, halfTurn float64
		switch {
		case w.to > audience:
			dst[i] = 0
			continue
		case w.lane == laneBits:
			dst[i] = w.load(base)
			continue
		case exact || w.lane == laneOther:
			dst[i] = w.canonical(w.load(base))
			continue
		case w.lane == laneFixed:
			x, halfTurn = float64(*(*int64)(p)), float64(fixed.Pi)
		case w.lane == laneFloat32:
			x, halfTurn = float64(*(*float32)(p)), math.Pi
		default:
			x, halfTurn = *(*float64)(p), math.Pi
		}
		if steps := x * w.perStep; within(steps, maxRounded) && (w.set&optAngle == 0 || within(x, halfTurn)) {
			dst[i] = round(steps)
		} else {
			dst[i] = w.coarsen(w.load(base))
		}
	}
}

func within(x, limit float64) bool { return x < limit && x > -limit }

func unpackWords(base unsafe.Pointer, words []word, src []int64, f Form) {
	src = src[:len(words)]
	exact := f.Exact()
	for i := range words {
		w, v := &words[i], src[i]
		switch p, x := unsafe.Add(base, w.offset), float64(v)*w.step; {
		case exact || w.lane <= laneBits:
			w.store(base, v)
		case w.lane == laneFloat32:
			*(*float32)(p) = float32(x)
		case w.lane == laneFloat64:
			*(*float64)(p) = x
		case within(x, maxRounded):
			*(*int64)(p) = round(x)
		default:
			*(*int64)(p) = saturate(x)
		}
	}
}

// blendSteps blends coarse words, for a t between zero and one. It returns how
// many it did before one that it has no shortcut for. It makes no calls, so
// that its variables stay in registers.
func blendSteps(base unsafe.Pointer, words []word, from, to, rest []int64, t fixed.Num) int {
	from, to, rest = from[:len(words)], to[:len(words)], rest[:len(words)]
	share := t.Float()
	for i := range words {
		w := &words[i]
		if w.lane <= laneBits {
			if w.blended && from[i] != to[i] {
				return i
			}
			w.store(base, rest[i])
			continue
		}
		x, y := float64(float64(from[i])*w.step), float64(float64(to[i])*w.step)
		if !w.blended || w.to != ToAll || !within(x, maxRounded) || !within(y, maxRounded) {
			return i
		}
		p := unsafe.Add(base, w.offset)
		if w.lane == laneFixed {
			v := round(x)
			d := round(y) - v
			if w.set&optAngle != 0 && max(d, -d) > int64(fixed.Pi) {
				return i
			}
			*(*int64)(p) = v + shareOf(d, t)
			continue
		}
		if w.lane == laneFloat32 {
			x, y = float64(float32(x)), float64(float32(y))
		}
		if w.set&optAngle != 0 && !within(y-x, math.Pi) {
			return i
		}
		if x += float64((y - x) * share); w.lane == laneFloat32 {
			*(*float32)(p) = float32(x)
		} else {
			*(*float64)(p) = x
		}
	}
	return len(words)
}

// shareOf is d.Mul(t) for a t between zero and one, without a branch on the sign.
func shareOf(d int64, t fixed.Num) int64 {
	low := int64(uint32(d))*int64(t) + int64(uint32(d>>63))
	return (d>>32)*int64(t) + int64(uint64(low)>>32)
}
