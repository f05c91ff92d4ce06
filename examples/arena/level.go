package arena

import "github.com/sametick/sametick/fixed"

// The arena's size, and a ship's, in metres.
const (
	Width      = 40 * fixed.One
	Height     = 24 * fixed.One
	ShipRadius = 6 * fixed.One / 10
)

// Wall is a box that stops ships, shots and rockets.
type Wall struct{ Min, Max fixed.Vec2 }

// walls lays out one quarter of the level, and mirrors it.
func walls() []Wall {
	all := []Wall{{fixed.V(19, 10), fixed.V(21, 14)}}
	for _, w := range []Wall{{fixed.V(6, 5), fixed.V(12, 6)}, {fixed.V(6, 6), fixed.V(7, 9)}, {fixed.V(16, 3), fixed.V(17, 7)}} {
		across := Wall{fixed.Vec2{X: Width - w.Max.X, Y: w.Min.Y}, fixed.Vec2{X: Width - w.Min.X, Y: w.Max.Y}}
		for _, w := range []Wall{w, across} {
			all = append(all, w, Wall{fixed.Vec2{X: w.Min.X, Y: Height - w.Max.Y}, fixed.Vec2{X: w.Max.X, Y: Height - w.Min.Y}})
		}
	}
	return all
}

// nearest is the point of the wall that is closest to p.
func (w Wall) nearest(p fixed.Vec2) fixed.Vec2 {
	return fixed.Vec2{X: p.X.Clamp(w.Min.X, w.Max.X), Y: p.Y.Clamp(w.Min.Y, w.Max.Y)}
}

// clear reports whether a ship fits at p.
func (s *State) clear(p fixed.Vec2) bool {
	if p.X < ShipRadius || p.Y < ShipRadius || p.X > Width-ShipRadius || p.Y > Height-ShipRadius {
		return false
	}
	for _, w := range s.Walls {
		if gap := p.Sub(w.nearest(p)); gap.Dot(gap) < ShipRadius.Mul(ShipRadius) {
			return false
		}
	}
	return true
}

// slide moves a ship by step, along whatever it runs into. It goes less than a
// radius at a time, so that no tick rate lets it pass through a wall.
func (s *State) slide(ship *Ship, step fixed.Vec2) {
	parts := 1 + step.Len()/(ShipRadius/2)
	for range parts {
		ship.Pos = ship.Pos.Add(fixed.Vec2{X: step.X / parts, Y: step.Y / parts})
		for _, w := range s.Walls {
			stopAt(ship, w.nearest(ship.Pos))
		}
		stopAt(ship, fixed.Vec2{X: 0, Y: ship.Pos.Y})
		stopAt(ship, fixed.Vec2{X: Width, Y: ship.Pos.Y})
		stopAt(ship, fixed.Vec2{X: ship.Pos.X, Y: 0})
		stopAt(ship, fixed.Vec2{X: ship.Pos.X, Y: Height})
	}
}

func stopAt(ship *Ship, point fixed.Vec2) {
	gap := ship.Pos.Sub(point)
	if gap.X.Abs() >= ShipRadius || gap.Y.Abs() >= ShipRadius || gap.Len() >= ShipRadius {
		return
	}
	out := gap.Unit()
	ship.Pos = point.Add(out.Scale(ShipRadius))
	ship.Vel = ship.Vel.Sub(out.Scale(min(ship.Vel.Dot(out), 0)))
}

// reach is how far a ray goes, in the unit direction dir, before it meets a
// wall or the edge of the arena.
func (s *State) reach(from, dir fixed.Vec2) fixed.Num {
	_, reach := Wall{Max: fixed.Vec2{X: Width, Y: Height}}.cross(from, dir)
	for _, w := range s.Walls {
		if in, out := w.cross(from, dir); in <= out && out >= 0 {
			reach = min(reach, in)
		}
	}
	return max(reach, 0)
}

// cross gives the distances at which a line enters and leaves the wall. It
// misses if the first is the greater.
func (w Wall) cross(from, dir fixed.Vec2) (in, out fixed.Num) {
	// Division saturates, which is right for a line along an axis.
	x0, x1 := (w.Min.X - from.X).Div(dir.X), (w.Max.X - from.X).Div(dir.X)
	y0, y1 := (w.Min.Y - from.Y).Div(dir.Y), (w.Max.Y - from.Y).Div(dir.Y)
	return max(min(x0, x1), min(y0, y1)), min(max(x0, x1), max(y0, y1))
}

// strikes gives how far a ray goes before it meets a ship at centre, if it does.
func strikes(from, dir, centre fixed.Vec2) (fixed.Num, bool) {
	to := centre.Sub(from)
	along, aside := to.Dot(dir), to.Cross(dir)
	if along < 0 || aside.Abs() > ShipRadius {
		return 0, false
	}
	return max(along-(ShipRadius.Mul(ShipRadius)-aside.Mul(aside)).Sqrt(), 0), true
}

// InSight reports whether a shot could reach the centre of a ship, or either of its sides.
func (s *State) InSight(from, centre fixed.Vec2) bool {
	ahead := centre.Sub(from).Unit()
	for _, aside := range [...]fixed.Num{0, -ShipRadius, ShipRadius} {
		to := centre.Add(fixed.Vec2{X: -ahead.Y, Y: ahead.X}.Scale(aside)).Sub(from)
		if s.reach(from, to.Unit()) >= to.Len() {
			return true
		}
	}
	return false
}
