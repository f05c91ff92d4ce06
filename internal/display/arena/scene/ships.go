package scene

import (
	"math"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/draw"
)

const shipRadius = float64(arena.ShipRadius) / float64(fixed.One)

// drawShips paints the viewer's last, so that nothing hides it.
func (s *Scene) drawShips(view *arena.State) {
	mine, ship := view.Ships.OwnedBy(s.me)
	for id, other := range view.Ships.All() {
		if id != mine && other.Health > 0 {
			s.whileInSight(id, func() { s.drawShip(view, id, other) })
		}
	}
	if ship == nil || ship.Health == 0 {
		return
	}
	centre, aim := draw.At(ship.Pos), ship.Aim.Float()
	for step := range 4 {
		from := 1.3 + 0.6*float64(step)
		s.pen.Line(0.05, draw.Faded(draw.Own, 0.5-0.11*float64(step)), centre.Towards(aim, from), centre.Towards(aim, from+0.25))
	}
	if ship.Shielded { // a beacon, since a ship respawns anywhere
		pulse := math.Mod(s.now.Seconds()*2, 1)
		s.pen.Ring(centre, 1+2.5*(1-pulse), 0.07, draw.Faded(draw.Own, 0.7*pulse))
	}
	s.drawShip(view, mine, ship)
}

func (s *Scene) drawShip(view *arena.State, id sametick.Entity, ship *arena.Ship) {
	p, owner := &s.pen, view.Ships.Owner(id)
	centre, aim, paint := draw.At(ship.Pos), ship.Aim.Float(), s.colour(owner)
	hull := paint
	if t := s.tracks[id]; t != nil && s.now < t.flashEnds {
		hull = draw.White
	}
	p.Glow(centre, 1.7, draw.Faded(hull, 0.3))
	p.Ring(centre, shipRadius/2, shipRadius, draw.Faded(draw.Black, 0.75))
	p.Ring(centre, shipRadius-0.03, 0.06, draw.Faded(hull, 0.75))
	nose, tail := centre.Towards(aim, 0.85), centre.Towards(aim, -0.2)
	p.Polygon(hull, nose, centre.Towards(aim+2.35, 0.62), tail, centre.Towards(aim-2.35, 0.62))
	p.Polygon(draw.Faded(draw.Black, 0.28), nose, centre.Towards(aim+2.35, 0.62), tail)
	if ship.Shielded {
		p.Ring(centre, 0.85, 0.2, draw.Faded(draw.White, 0.12))
		p.Ring(centre, 0.95, 0.05, draw.Faded(draw.White, 0.85))
	}

	above := centre.Plus(0, -1.2)
	name := above.Plus(0, -0.48)
	if name.Y < 0.4 {
		above = centre.Plus(0, 1.2)
		name = above.Plus(0, 0.52)
	}
	health, gauge := float64(ship.Health)/arena.FullHealth, paint
	if health < 0.35 {
		gauge = draw.Red
	}
	p.Bar(above.Plus(-0.7, 0), 1.4, 0.13, health, gauge)
	name.X = min(max(name.X, 1.3), draw.Width-1.3)
	p.Text(name, 0.54, draw.Centre, label(view, owner), paint)
}

func (s *Scene) drawRockets(view *arena.State) {
	for id, rocket := range view.Rockets.All() {
		s.whileInSight(id, func() { s.drawRocket(rocket, view.Rockets.Owner(id)) })
	}
}

func (s *Scene) drawRocket(rocket *arena.Rocket, owner sametick.Player) {
	centre, heading := draw.At(rocket.Pos), rocket.Heading.Float()
	s.pen.Glow(centre.Towards(heading, -0.35), 1.1, draw.Faded(draw.Flame, 0.6))
	s.pen.Line(0.26, s.colour(owner), centre.Towards(heading, -0.3), centre.Towards(heading, 0.1))
	s.pen.Polygon(draw.White, centre.Towards(heading, 0.42), centre.Towards(heading+1, 0.17), centre.Towards(heading-1, 0.17))
}
