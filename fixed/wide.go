package fixed

import (
	"math"
	"math/bits"
)

// wide is an unsigned 128-bit integer. It holds the product of two Nums, or the
// sum of a few such products, exactly.
type wide struct{ hi, lo uint64 }

func product(a, b uint64) wide {
	hi, lo := bits.Mul64(a, b)
	return wide{hi, lo}
}

func (w wide) add(x wide) wide {
	lo, carry := bits.Add64(w.lo, x.lo, 0)
	return wide{w.hi + x.hi + carry, lo}
}

func (w wide) sub(x wide) wide {
	lo, borrow := bits.Sub64(w.lo, x.lo, 0)
	return wide{w.hi - x.hi - borrow, lo}
}

func (w wide) less(x wide) bool {
	return w.hi < x.hi || w.hi == x.hi && w.lo < x.lo
}

// shiftUp and shiftDown move w by at most 64 bits.
func (w wide) shiftUp(n uint) wide {
	return wide{w.hi<<n | w.lo>>(64-n), w.lo << n}
}

func (w wide) shiftDown(n uint) wide {
	return wide{w.hi >> n, w.lo>>n | w.hi<<(64-n)}
}

// times returns w×n, which must fit.
func (w wide) times(n uint64) wide {
	return product(w.lo, n).add(wide{hi: w.hi * n})
}

// scale returns w×x/2⁶⁴, rounded down.
func (w wide) scale(x uint64) wide {
	return product(w.hi, x).add(wide{lo: mulFraction(w.lo, x)})
}

// mulFraction returns w×x/2¹²⁸, rounded down by less than 3.
func (w wide) mulFraction(x wide) wide {
	return w.scale(x.hi).add(wide{lo: mulFraction(w.hi, x.lo)})
}

// narrow turns a product back into a Num, truncated and saturated.
func (w wide) narrow() Num {
	if w.hi >= 1<<31 {
		return Max
	}
	return Num(w.hi<<32 | w.lo>>32)
}

// sqrt rounds down. w is at most 2¹²⁷. The float only picks where the search
// starts, so its rounding cannot change the result.
func (w wide) sqrt() uint64 {
	root := uint64(math.Sqrt(float64(w.hi)*(1<<64) + float64(w.lo)))
	if root >= 1<<52 {
		// The guess has run out of bits. One Newton step supplies the rest.
		q, _ := bits.Div64(w.hi, w.lo, root)
		root = root/2 + q/2
	}
	for w.less(product(root, root)) {
		root--
	}
	for !w.less(product(root+1, root+1)) {
		root++
	}
	return root
}

// signedSum returns ±p ± q as a Num.
func signedSum(p wide, pNegative bool, q wide, qNegative bool) Num {
	switch {
	case pNegative == qNegative:
		return negateIf(pNegative, p.add(q).narrow())
	case p.less(q):
		return negateIf(qNegative, q.sub(p).narrow())
	}
	return negateIf(pNegative, p.sub(q).narrow())
}

// terms is an exact sum of up to four products, kept apart by sign.
type terms struct{ positive, negative wide }

func (t terms) plus(a, b Num) terms {
	if p := product(magnitude(a), magnitude(b)); a^b < 0 {
		t.negative = t.negative.add(p)
	} else {
		t.positive = t.positive.add(p)
	}
	return t
}

func (t terms) minus(a, b Num) terms {
	t = terms{t.negative, t.positive}.plus(a, b)
	return terms{t.negative, t.positive}
}

func (t terms) total() Num {
	return signedSum(t.positive, false, t.negative, true)
}
