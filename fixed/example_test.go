package fixed_test

import (
	"fmt"

	"github.com/sametick/sametick/fixed"
)

// A ship is kicked past its top speed, and coasts to a full stop.
func Example() {
	topSpeed, friction := fixed.Int(10), fixed.Ratio(9, 10)

	var pos fixed.Vec2
	vel := fixed.V(-30, 40).Limit(topSpeed)
	fmt.Println("velocity", vel)

	for vel != (fixed.Vec2{}) {
		pos = pos.Add(vel)
		vel = vel.Scale(friction)
	}
	fmt.Println("stopped at", pos.X.Round(), pos.Y.Round())
	// Output:
	// velocity (-6, 8)
	// stopped at -60 80
}

// A shot hits a circle that lies ahead, within its radius of the line of fire.
func ExampleVec2_Cross() {
	aim := fixed.Dir(fixed.Pi / 2)
	toTarget, radius := fixed.V(1, 20), fixed.Float(1.5)

	along, aside := aim.Dot(toTarget), aim.Cross(toTarget).Abs()
	fmt.Println(along, aside, along > 0 && aside <= radius)
	// Output: 20 1 true
}
