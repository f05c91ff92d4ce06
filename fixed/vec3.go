package fixed

// Vec3 is a point or a direction in space.
type Vec3 struct{ X, Y, Z Num }
