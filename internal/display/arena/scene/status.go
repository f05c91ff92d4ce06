package scene

import (
	"image/color"
	"strconv"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/draw"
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
		p.Box(draw.Faded(draw.Black, 0.4), draw.Point{}, draw.Point{X: draw.Width, Y: draw.Height})
		p.Text(draw.Point{X: draw.Width / 2, Y: 15.3}, 1, draw.Centre, "Respawning in "+strconv.FormatFloat(wait.Seconds(), 'f', 1, 64), draw.White)
		p.Bar(draw.Point{X: draw.Width/2 - 4, Y: 16.3}, 8, 0.16, 1-float64(wait)/float64(arena.RespawnTime), draw.Own)
		return
	}
	if t := s.tracks[id]; t != nil && s.now < t.flashEnds {
		p.Frame(0.6, draw.Faded(draw.Red, 0.55), draw.Point{}, draw.Point{X: draw.Width, Y: draw.Height})
	}
	gun := max(0, 1-float64(time.Duration(ship.GunReload)*s.tick)/float64(arena.GunReload))
	rocket := 1 - float64(time.Duration(ship.RocketReload)*s.tick)/float64(arena.RocketReload)
	s.drawGauge(0, "HULL", float64(ship.Health)/arena.FullHealth, draw.Own)
	s.drawGauge(1, "GUN", gun, draw.White)
	if rocket < 1 {
		s.drawGauge(2, "RELOADING", rocket, draw.Grey)
		p.Arc(draw.At(ship.Pos), shipRadius+0.16, -draw.FullTurn/4, draw.FullTurn*(max(rocket, 0)-0.25), 0.06, draw.Faded(draw.Flame, 0.7))
	} else {
		s.drawGauge(2, "ROCKET", 1, draw.Flame)
	}
}

func (s *Scene) drawGauge(place int, name string, share float64, paint color.NRGBA) {
	left := draw.Point{X: 0.9 + 3.8*float64(place), Y: draw.Height - 0.75}
	s.pen.Text(left.Plus(-0.08, -0.52), 0.44, draw.Left, name, draw.Grey)
	s.pen.Bar(left, 3.1, 0.18, share, paint)
}
