package state

import "math"

// quaternion is a rotation's four numbers in field order. Which of them is the
// real part is not known, and nothing here depends on it: times takes it to be
// the last, which under another order still composes rotations, on one side or
// the other.
//
// Every product is converted to float64, so that no machine fuses it with a sum.
type quaternion struct{ x, y, z, w float64 }

func (q quaternion) dot(r quaternion) float64 {
	return float64(q.x*r.x) + float64(q.y*r.y) + float64(q.z*r.z) + float64(q.w*r.w)
}

func (q quaternion) scale(k float64) quaternion {
	return quaternion{float64(q.x * k), float64(q.y * k), float64(q.z * k), float64(q.w * k)}
}

func (q quaternion) times(r quaternion) quaternion {
	return quaternion{
		q.dot(quaternion{r.w, r.z, -r.y, r.x}),
		q.dot(quaternion{-r.z, r.w, r.x, r.y}),
		q.dot(quaternion{r.y, -r.x, r.w, r.z}),
		q.dot(r.conjugate()),
	}
}

func (q quaternion) conjugate() quaternion { return quaternion{-q.x, -q.y, -q.z, q.w} }

func (q quaternion) isZero() bool { return q == quaternion{} }

// unit gives q at length one, or zero if q is zero or not finite.
func (q quaternion) unit() quaternion {
	square := q.dot(q)
	if square > 1e-200 && square < 1e200 {
		return q.scale(1 / math.Sqrt(square))
	}
	largest := max(math.Abs(q.x), math.Abs(q.y), math.Abs(q.z), math.Abs(q.w))
	if largest > 0 && largest <= math.MaxFloat64 {
		return quaternion{q.x / largest, q.y / largest, q.z / largest, q.w / largest}.unit()
	}
	return quaternion{}
}

// toward goes the share t of the way from q to r, by the shorter turn. Both
// have length one.
func (q quaternion) toward(r quaternion, t float64) quaternion {
	if q.dot(r) < 0 {
		r = r.scale(-1)
	}
	q, r = q.scale(1-t), r.scale(t)
	return quaternion{q.x + r.x, q.y + r.y, q.z + r.z, q.w + r.w}.unit()
}

// rodrigues gives the modified Rodrigues parameters of the shorter turn: its
// axis times tan(angle/4). Scaling them down shrinks the turn almost evenly.
func (q quaternion) rodrigues() [3]float64 {
	q = q.scale(1 / (q.w + math.Copysign(1, q.w)))
	return [3]float64{q.x, q.y, q.z}
}

func fromRodrigues(p [3]float64) quaternion {
	q := quaternion{p[0], p[1], p[2], 0}
	square := q.dot(q)
	q.w = float64((1 - square) / 2)
	return q.scale(2 / (1 + square))
}
