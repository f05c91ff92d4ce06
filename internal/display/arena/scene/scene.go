// Package scene draws one player's View of the arena on any Canvas, and reads their controls.
// The drawing's unit is the arena's metre.
package scene

import (
	"image/color"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/draw"
)

var (
	shadow   = color.NRGBA{6, 9, 16, 255}
	wallTop  = color.NRGBA{33, 45, 71, 255}
	wallEdge = color.NRGBA{78, 101, 148, 255}
)

// Scene remembers what outlasts a tick: trails, tracers, markers and news.
type Scene struct {
	// Ghosts are drawn beside the ships that they belong to.
	Ghosts []Ghost
	// Unveiled draws the ships and rockets that are in the shadows too, for a reviewer.
	Unveiled bool

	me   sametick.Player
	tick time.Duration
	now  time.Duration
	pen  draw.Pen
	eye  eye
	veil veil

	tracks  map[sametick.Entity]*track
	effects []effect
	markers []marker
	news    news
	ribbon  []draw.Point // scratch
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

// Draw paints the whole drawing, as of the last Observe.
func (s *Scene) Draw(c draw.Canvas, view *arena.State) {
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
	s.pen.Box(draw.Floor, draw.Point{}, draw.Point{X: draw.Width, Y: draw.Height})
	s.drawShadows(view)
	s.pen.Grid()
	s.pen.Ring(draw.Point{X: draw.Width / 2, Y: draw.Height / 2}, 5, 0.08, draw.GridLine)
}

// drawWalls paints in layers, so that walls that touch look like one.
func (s *Scene) drawWalls(view *arena.State) {
	const edge = 0.07
	for _, w := range view.Walls {
		s.pen.Box(draw.Faded(draw.Black, 0.7), draw.At(w.Min).Plus(0.15, 0.25), draw.At(w.Max).Plus(0.2, 0.3))
	}
	for _, w := range view.Walls {
		s.pen.Box(wallEdge, draw.At(w.Min).Plus(-edge, -edge), draw.At(w.Max).Plus(edge, edge))
	}
	for _, w := range view.Walls {
		s.pen.Box(wallTop, draw.At(w.Min).Plus(-edge/4, -edge/4), draw.At(w.Max).Plus(edge/4, edge/4))
	}
}

// Name is a player's name, or a stand-in if the View does not have it.
func Name(view *arena.State, p sametick.Player) string {
	if _, pilot := view.Pilots.OwnedBy(p); pilot != nil {
		return pilot.Name
	}
	return "Someone"
}

func label(view *arena.State, p sametick.Player) string { return draw.Short(Name(view, p)) }

func (s *Scene) colour(p sametick.Player) color.NRGBA { return draw.Colour(s.me, p) }
