package state

import (
	"math"
	"unsafe"

	"github.com/sametick/sametick/fixed"
)

// word describes one scalar. Its value is held in an int64: an integer as
// itself, and a float as its bits.
type word struct {
	offset  uintptr
	kind    kind
	size    uint8
	to      Audience
	set     option
	blended bool
	lane    lane
	// A coarse value is a count of steps. Both are zero without a precision.
	step, perStep float64
	low, high     int64 // the bounds, as values
}

func newWord(k kind, size uintptr, t tags) word {
	w := word{kind: k, size: uint8(size), to: t.to, set: t.set}
	w.blended = (k == kindFixed || k == kindFloat) && !t.has(optDiscrete|optRotation)
	if t.has(optPrecision) && !t.has(optRotation) {
		w.step = t.precision
		if k == kindFixed {
			w.step *= float64(fixed.One)
		}
		w.perStep = 1 / w.step
	}
	w.lane = w.chooseLane()
	low, high := math.Inf(-1), math.Inf(1)
	if t.has(optMin) {
		low = t.min
	}
	if t.has(optMax) {
		high = t.max
	}
	bits := 8 * size
	switch k {
	case kindBool:
		w.high = 1
	case kindInt:
		w.low = max(saturate(math.Ceil(low)), -1<<(bits-1))
		w.high = min(saturate(math.Floor(high)), 1<<(bits-1)-1)
	case kindUint, kindPlayer, kindEntity:
		w.low = int64(saturateUnsigned(math.Ceil(low)))
		w.high = int64(min(saturateUnsigned(math.Floor(high)), math.MaxUint64>>(64-bits)))
	case kindFixed:
		w.low, w.high = w.fromNumber(low), w.fromNumber(high)
	case kindFloat:
		widest := math.MaxFloat64
		if size == 4 {
			widest = math.MaxFloat32
		}
		w.low, w.high = w.fromNumber(max(low, -widest)), w.fromNumber(min(high, widest))
	}
	return w
}

// saturate converts alike on every machine, which Go's own conversion does not
// promise out of range.
func saturate(x float64) int64 {
	switch {
	case x >= 1<<63:
		return math.MaxInt64
	case x <= -(1 << 63):
		return math.MinInt64
	case math.IsNaN(x):
		return 0
	}
	return int64(x)
}

func saturateUnsigned(x float64) uint64 {
	if x >= 1<<64 {
		return math.MaxUint64
	}
	return uint64(max(x, 0))
}

// nearest is saturate(math.Round(x)).
func nearest(x float64) int64 {
	if math.Abs(x) < maxRounded {
		return round(x)
	}
	return saturate(x)
}

const maxRounded = 1 << 61

// round is nearest for an x under maxRounded in size. Counting whole halves
// leaves no float sum to be rounded or fused.
func round(x float64) int64 {
	halves := int64(float64(x) * 2)
	return (halves + 1 + halves>>63) >> 1
}

func (w *word) load(base unsafe.Pointer) int64 {
	p := unsafe.Add(base, w.offset)
	var v int64
	switch w.size {
	case 8:
		return *(*int64)(p)
	case 1:
		v = int64(*(*uint8)(p))
	case 2:
		v = int64(*(*uint16)(p))
	default:
		v = int64(*(*uint32)(p))
	}
	if w.kind == kindInt {
		unused := 64 - 8*w.size
		v = v << unused >> unused
	}
	return v
}

func (w *word) store(base unsafe.Pointer, v int64) {
	p := unsafe.Add(base, w.offset)
	switch {
	case w.size == 8:
		*(*int64)(p) = v
	case w.kind == kindBool:
		*(*bool)(p) = v != 0
	case w.size == 1:
		*(*uint8)(p) = uint8(v)
	case w.size == 2:
		*(*uint16)(p) = uint16(v)
	default:
		*(*uint32)(p) = uint32(v)
	}
}

const nan32, nan64 = 0x7fc00000, 0x7ff8 << 48

// canonical gives every NaN the same bits, since machines make different ones.
func (w *word) canonical(v int64) int64 {
	switch {
	case w.kind != kindFloat || !math.IsNaN(w.number(v)):
		return v
	case w.size == 4:
		return nan32
	}
	return nan64
}

// number gives a fixed or float value as a float64.
func (w *word) number(v int64) float64 {
	switch {
	case w.kind == kindFixed:
		return fixed.Num(v).Float()
	case w.size == 4:
		return float64(math.Float32frombits(uint32(v)))
	}
	return math.Float64frombits(uint64(v))
}

func (w *word) fromNumber(x float64) int64 {
	switch {
	case w.kind == kindFixed:
		return int64(fixed.Float(x))
	case w.size == 4:
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

// coarsen turns a value into a count of steps. An angle loses its whole turns,
// unless that could take it outside a min or a max.
func (w *word) coarsen(v int64) int64 {
	wraps := w.set&(optAngle|optMin|optMax) == optAngle
	if w.kind == kindFixed {
		if wraps {
			v = int64(fixed.WrapAngle(fixed.Num(v)))
		}
		return nearest(float64(v) * w.perStep)
	}
	x := w.number(v)
	if wraps {
		x = w.shortest(x)
	}
	return nearest(x * w.perStep)
}

// value turns a word of a record back into a value.
func (w *word) value(v int64, f Form) int64 {
	switch {
	case w.step == 0 || f.Exact():
		return v
	case w.kind == kindFixed:
		return nearest(float64(v) * w.step)
	}
	return w.fromNumber(float64(float64(v) * w.step))
}

// shortest takes whole turns off an angle, and leaves other numbers alone.
func (w *word) shortest(x float64) float64 {
	if w.set&optAngle != 0 && math.Abs(x) > math.Pi {
		return math.Remainder(x, 2*math.Pi)
	}
	return x
}

// blend goes the share t of the way from a to b, alike on every machine. It
// reports false if the way or the result is out of the type's range.
func (w *word) blend(a, b int64, t fixed.Num) (int64, bool) {
	switch {
	case a == b || t == 0:
		return a, true
	case t == fixed.One:
		return b, true
	case w.kind == kindFloat:
		x, y := w.number(a), w.number(b)
		v := w.fromNumber(x + float64(w.shortest(y-x)*t.Float()))
		return v, math.Abs(w.number(v)) <= math.MaxFloat64
	}
	d := fixed.Num(b - a)
	if (d > 0) != (b > a) {
		return 0, false
	}
	if w.set&optAngle != 0 {
		d = fixed.WrapAngle(d)
	}
	way := d.Mul(t)
	v := a + int64(way)
	return v, (v > a) == (way > 0) && way.Abs() < fixed.Max
}

func (w *word) less(a, b int64) bool {
	switch w.kind {
	case kindFloat:
		return w.number(a) < w.number(b)
	case kindInt, kindFixed:
		return a < b
	}
	return uint64(a) < uint64(b)
}

func (w *word) inOrder() bool { return !w.less(w.high, w.low) }

// clamp brings v within bounds, and makes a NaN zero first.
func (w *word) clamp(v int64) int64 {
	if w.kind == kindFloat && math.IsNaN(w.number(v)) {
		v = 0
	}
	switch {
	case w.less(v, w.low):
		return w.low
	case w.less(w.high, v):
		return w.high
	}
	return v
}
