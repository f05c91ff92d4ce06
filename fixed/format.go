package fixed

import (
	"math/bits"
	"strconv"
)

// String returns the shortest decimal whose nearest Num is a, such as "-1.5" or
// "0.1". It has no exponent, and at most ten digits after the point.
func (a Num) String() string {
	var buf [24]byte
	return string(appendDecimal(buf[:0], a))
}

// MarshalText gives the text of [Num.String].
func (a Num) MarshalText() ([]byte, error) {
	return appendDecimal(nil, a), nil
}

// MarshalJSON gives the text of [Num.String], as a JSON number. A reader that
// holds it in a float64 may lose digits of a Num beyond ±100,000.
func (a Num) MarshalJSON() ([]byte, error) {
	return a.MarshalText()
}

// String returns v as "(x, y)".
func (v Vec2) String() string {
	return "(" + v.X.String() + ", " + v.Y.String() + ")"
}

// String returns v as "(x, y, z)".
func (v Vec3) String() string {
	return "(" + v.X.String() + ", " + v.Y.String() + ", " + v.Z.String() + ")"
}

// String returns q as "(x, y, z, w)".
func (q Quat) String() string {
	return "(" + q.X.String() + ", " + q.Y.String() + ", " + q.Z.String() + ", " + q.W.String() + ")"
}

func appendDecimal(text []byte, a Num) []byte {
	if a < 0 {
		text = append(text, '-')
	}
	text = strconv.AppendUint(text, magnitude(a)>>32, 10)
	fraction := magnitude(a) << 32
	if fraction == 0 {
		return text
	}
	for scale := uint64(10); ; scale *= 10 {
		digits, rest := bits.Mul64(fraction, scale)
		// How far the nearest decimal of this length is, in steps times scale.
		miss := min(rest, -rest) >> 32
		if 2*miss < scale {
			// Adding scale keeps the leading zeros, behind a 1 that becomes the point.
			point := len(text)
			text = strconv.AppendUint(text, scale+digits+rest>>63, 10)
			text[point] = '.'
			return text
		}
	}
}
