// Package fixed has Q32.32 numbers, vectors, rotations and trigonometry that give
// the same bits on every platform, which floats and package math do not.
//
// Add, subtract and compare a [Num] with Go's operators, min and max. Go's * and
// / are right only with a plain integer on the other side, as in speed*2. For
// two Nums use [Num.Mul] and [Num.Div]. An untyped constant counts steps of
// 2⁻³², not units: one more than x is x + fixed.One, never x + 1.
//
// Nothing here panics. A result that does not fit saturates at [Min] or [Max],
// except that Go's operators wrap as they do for any int64, and so do a vector's
// Add, Sub, Neg and Perp, and [Quat.Conjugate]. Only wrapping and [Parse] can make
// the lowest int64, one step below Min, and every function takes it as -2³¹.
//
// Rounding is symmetric about zero, but for Floor, Ceil and Mod, so a mirrored
// game plays out as the exact mirror image. The exception is an angle computed
// from mirrored coordinates: Atan2(y, -x) and Pi-Atan2(y, x) may be a step apart.
//
// A function's worst error is measured against math/big, in steps. Its results
// never change from one release to the next, since replays depend on every bit.
//
// Everything is a value, and safe for concurrent use. Angles are in radians.
package fixed
