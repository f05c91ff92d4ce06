// Package scene draws one player's View of the arena on any Canvas.
package scene

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
)

// The size of a drawing, in the arena's metres.
const (
	Width  = float64(arena.Width) / float64(fixed.One)
	Height = float64(arena.Height) / float64(fixed.One)
)

// Scene remembers what outlasts a tick: trails, tracers, markers and news.
type Scene struct {
	// Ghosts are drawn beside the ships that they belong to.
	Ghosts []Ghost

	me   sametick.Player
	tick time.Duration
	now  time.Duration
	pen  pen
	eye  eye
	veil veil

	tracks  map[sametick.Entity]*track
	effects []effect
	markers []marker
	news    news
}

// New makes the Scene of one player in one match.
func New(me sametick.Player, tickRate int) *Scene {
	return &Scene{me: me, tick: time.Second / time.Duration(tickRate), tracks: map[sametick.Entity]*track{}}
}

// Observe takes in a View and its events. Call it once after every Update,
// drawn or not, with a time that never decreases.
func (s *Scene) Observe(view *arena.State, now time.Duration) {
	s.now = now
	s.follow(view)
	s.observeEffects(view)
	s.observeHits(view)
	s.observeKills(view)
}

// Draw paints all of the area from zero to Width and Height, as of the last Observe.
func (s *Scene) Draw(c Canvas, view *arena.State) {
	s.pen.Canvas = c
	s.drawFloor(view)
	s.drawTrails()
	s.drawWalls(view)
	s.drawGhosts(view)
	s.drawRockets(view)
	s.drawEffects()
	s.drawShips(view)
	s.drawMarkers()
	s.drawStatus(view)
	s.drawNews()
}

// progress is how far something that began at since is through its life: 1 or more once over.
func (s *Scene) progress(since, life time.Duration) float64 {
	return float64(s.now-since) / float64(life)
}

func (s *Scene) drawFloor(view *arena.State) {
	s.pen.box(floor, Point{}, Point{Width, Height})
	s.drawShadows(view)
	for x := 2.0; x < Width; x += 2 {
		s.pen.box(gridLine, Point{x - 0.02, 0}, Point{x + 0.02, Height})
	}
	for y := 2.0; y < Height; y += 2 {
		s.pen.box(gridLine, Point{0, y - 0.02}, Point{Width, y + 0.02})
	}
	s.pen.ring(Point{Width / 2, Height / 2}, 5, 0.08, gridLine)
}

// drawWalls paints in layers, so that walls that touch look like one.
func (s *Scene) drawWalls(view *arena.State) {
	const edge = 0.07
	for _, w := range view.Walls {
		s.pen.box(Faded(black, 0.7), at(w.Min).plus(0.15, 0.25), at(w.Max).plus(0.2, 0.3))
	}
	for _, w := range view.Walls {
		s.pen.box(wallEdge, at(w.Min).plus(-edge, -edge), at(w.Max).plus(edge, edge))
	}
	for _, w := range view.Walls {
		s.pen.box(wallTop, at(w.Min).plus(-edge/4, -edge/4), at(w.Max).plus(edge/4, edge/4))
	}
}

// Name is a player's name, or a stand-in if the View does not have it.
func Name(view *arena.State, p sametick.Player) string {
	if _, pilot := view.Pilots.OwnedBy(p); pilot != nil {
		return pilot.Name
	}
	return "Someone"
}

// label is a Name that is short enough to leave the arena visible.
func label(view *arena.State, p sametick.Player) string {
	const most = 14
	name, count := Name(view, p), 0
	for i := range name {
		if count++; count > most {
			return name[:i] + "…"
		}
	}
	return name
}
