package fixed

// Quat is a rotation in space, as a quaternion of length one. Quat{W: One} is no
// rotation. Negating all four numbers gives the same rotation.
type Quat struct{ X, Y, Z, W Num }

// AxisAngle returns the rotation by angle radians about axis, which may have any
// length. About +Z, a positive angle turns +X toward +Y. Within a full turn either
// way, the worst error of each number is 2.5 steps. A zero axis gives no rotation.
func AxisAngle(axis Vec3, angle Num) Quat {
	if axis == (Vec3{}) {
		return Quat{W: One}
	}
	v := axis.Unit().Scale((angle / 2).Sin())
	return Quat{v.X, v.Y, v.Z, (angle / 2).Cos()}
}

// FromTo returns the smallest rotation that turns the direction of from into that
// of to. Its worst error is 8 steps of angle. Opposite directions give a half turn
// about some axis across them, and a zero vector gives no rotation.
func FromTo(from, to Vec3) Quat {
	// At this length the products keep 62 bits, so that the axis is still true
	// when the two are nearly opposite.
	const length = 1 << 47
	from, to = from.resize(length), to.resize(length)
	axis := from.Cross(to)
	sin := axis.Len()
	if sin < Half { // in line to within two steps of angle, so any axis across will do
		axis = Vec3{0, -from.Z, from.Y}
		if from.X.Abs() > from.Z.Abs() {
			axis = Vec3{-from.Y, from.X, 0}
		}
	}
	return AxisAngle(axis, Atan2(sin, from.Dot(to)))
}

// Mul returns the rotation by r and then by q, with each number rounded like
// [Vec2.Dot]. Rounding shortens a running product, so pass it through [Quat.Unit].
func (q Quat) Mul(r Quat) Quat {
	return Quat{
		terms{}.plus(q.W, r.X).plus(q.X, r.W).plus(q.Y, r.Z).minus(q.Z, r.Y).total(),
		terms{}.plus(q.W, r.Y).plus(q.Y, r.W).plus(q.Z, r.X).minus(q.X, r.Z).total(),
		terms{}.plus(q.W, r.Z).plus(q.Z, r.W).plus(q.X, r.Y).minus(q.Y, r.X).total(),
		terms{}.plus(q.W, r.W).minus(q.X, r.X).minus(q.Y, r.Y).minus(q.Z, r.Z).total(),
	}
}

// Conjugate returns the rotation that undoes q.
func (q Quat) Conjugate() Quat {
	return Quat{-q.X, -q.Y, -q.Z, q.W}
}

// Rotate returns v turned by q. For a q from [AxisAngle], the worst error of a
// coordinate is one step, and 13 more for each unit of length. It saturates. The
// zero Quat leaves v as it is.
func (q Quat) Rotate(v Vec3) Vec3 {
	x, y, z := q.X.Mul(2*One), q.Y.Mul(2*One), q.Z.Mul(2*One)
	xx, yy, zz := x.Mul(q.X), y.Mul(q.Y), z.Mul(q.Z)
	xy, yz, zx := x.Mul(q.Y), y.Mul(q.Z), z.Mul(q.X)
	xw, yw, zw := x.Mul(q.W), y.Mul(q.W), z.Mul(q.W)
	return Vec3{
		v.Dot(Vec3{One - yy - zz, xy - zw, zx + yw}),
		v.Dot(Vec3{xy + zw, One - xx - zz, yz - xw}),
		v.Dot(Vec3{zx - yw, yz + xw, One - xx - yy}),
	}
}

// Unit returns q at length one, rounded like [Vec2.Unit]. The zero Quat stays zero.
func (q Quat) Unit() Quat {
	c := resize([4]Num{q.X, q.Y, q.Z, q.W}, uint64(One))
	return Quat{c[0], c[1], c[2], c[3]}
}

// Nlerp returns the rotation the share t of the way from q to r, by the shorter
// turn, with t limited to [0, One]. The worst error of each number is 2.5 steps,
// but its pace is not quite even: it leads or lags by up to 1° in a quarter turn,
// and 8.2° in a half turn.
func (q Quat) Nlerp(r Quat, t Num) Quat {
	t = t.Clamp(0, One)
	dot := terms{}.plus(q.X, r.X).plus(q.Y, r.Y).plus(q.Z, r.Z).plus(q.W, r.W).total()
	shares := Vec2{One - t, negateIf(dot < 0, t)}
	return Quat{
		shares.Dot(Vec2{q.X, r.X}), shares.Dot(Vec2{q.Y, r.Y}), shares.Dot(Vec2{q.Z, r.Z}), shares.Dot(Vec2{q.W, r.W}),
	}.Unit()
}

// Slerp is [Quat.Nlerp] at an even pace, with a worst error of 14 steps of angle.
// A t of 0 or less gives q itself, and One or more gives r. The zero Quat counts
// as no rotation.
func (q Quat) Slerp(r Quat, t Num) Quat {
	switch {
	case t <= 0:
		return q
	case t >= One:
		return r
	}
	axis, angle := q.turnTo(r)
	return q.orIdentity().Mul(AxisAngle(axis, angle.Mul(t))).Unit()
}

// AngleTo returns the angle in [0, Pi] of the shorter turn from q to r. Its worst
// error is 6 steps. The zero Quat counts as no rotation.
func (q Quat) AngleTo(r Quat) Num {
	_, angle := q.turnTo(r)
	return angle
}

// turnTo returns the shorter turn from q to r, about an axis in q's own frame.
func (q Quat) turnTo(r Quat) (axis Vec3, angle Num) {
	turn := q.orIdentity().Conjugate().Mul(r.orIdentity())
	axis = Vec3{turn.X, turn.Y, turn.Z}
	if turn.W < 0 {
		axis = axis.Neg()
	}
	return axis, 2 * Atan2(axis.Len(), turn.W.Abs())
}

func (q Quat) orIdentity() Quat {
	if q == (Quat{}) {
		return Quat{W: One}
	}
	return q
}
