package scene

import (
	"image/color"
	"strconv"
	"time"

	"github.com/sametick/sametick/examples/arena"
)

// drawStatus paints what only the viewer knows: reloads, wounds and the wait to respawn.
func (s *Scene) drawStatus(view *arena.State) {
	p := &s.pen
	id, ship := view.Ships.OwnedBy(s.me)
	if ship == nil {
		return
	}
	if ship.Health == 0 {
		wait := time.Duration(ship.Timer) * s.tick
		p.box(Faded(black, 0.4), Point{}, Point{Width, Height})
		p.Text(Point{Width / 2, 15.3}, 1, Centre, "Respawning in "+strconv.FormatFloat(wait.Seconds(), 'f', 1, 64), white)
		p.bar(Point{Width/2 - 4, 16.3}, 8, 0.16, 1-float64(wait)/float64(arena.RespawnTime), own)
		return
	}
	if t := s.tracks[id]; t != nil && s.now < t.flashEnds {
		p.frame(0.6, Faded(red, 0.55), Point{}, Point{Width, Height})
	}
	gun := max(0, 1-float64(time.Duration(ship.GunReload)*s.tick)/float64(arena.GunReload))
	rocket := 1 - float64(time.Duration(ship.RocketReload)*s.tick)/float64(arena.RocketReload)
	s.drawGauge(0, "HULL", float64(ship.Health)/arena.FullHealth, own)
	s.drawGauge(1, "GUN", gun, white)
	if rocket < 1 {
		s.drawGauge(2, "RELOADING", rocket, grey)
		p.Arc(at(ship.Pos), shipRadius+0.16, -fullTurn/4, fullTurn*(max(rocket, 0)-0.25), 0.06, Faded(flame, 0.7))
	} else {
		s.drawGauge(2, "ROCKET", 1, flame)
	}
}

func (s *Scene) drawGauge(place int, name string, share float64, paint color.NRGBA) {
	left := Point{0.9 + 3.8*float64(place), Height - 0.75}
	s.pen.Text(left.plus(-0.08, -0.52), 0.44, Left, name, grey)
	s.pen.bar(left, 3.1, 0.18, share, paint)
}
