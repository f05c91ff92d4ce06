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

func ExampleParse() {
	fmt.Println(fixed.Parse("2.5e-2"))
	_, err := fixed.Parse("1,5")
	fmt.Println(err)
	_, err = fixed.Parse("3e9")
	fmt.Println(err)
	// Output:
	// 0.025 <nil>
	// fixed: "1,5" is not a number; write it like -1234.5 or 2e-3
	// fixed: "3e9" is out of range; a number must lie between -2147483648 and 2147483648
}

// Drag leaves a quarter of the speed after a second, at any tick rate.
func ExampleNum_Pow() {
	for _, rate := range []int{20, 60} {
		speed, drag := fixed.Int(100), (fixed.One / 4).Pow(fixed.Ratio(1, rate))
		for range rate {
			speed = speed.Mul(drag)
		}
		fmt.Printf("%.4f\n", speed.Float())
	}
	// Output:
	// 25.0000
	// 25.0000
}
