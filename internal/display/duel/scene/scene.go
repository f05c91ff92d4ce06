// Package scene draws one player's View of the duel on any Canvas, and reads their controls.
package scene

import (
	"image/color"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	// metre is the length of one in the drawing, and ground the height of the fighters' feet.
	metre, ground = 4.0, 20.5

	sparkLife = 280 * time.Millisecond
)

// Scene remembers what outlasts a tick: poses, sparks and the health just lost.
type Scene struct {
	me  sametick.Player
	now time.Duration
	pen draw.Pen

	figures [2]figure
	sparks  []spark
}

// spark is a hit. It plays on the event's first showing, and goes out if that is cancelled.
type spark struct {
	duel.Hit
	event uint64
	born  time.Duration
}

// New makes the Scene of one player in one match.
func New(me sametick.Player) *Scene { return &Scene{me: me} }

// Input reads a frame of the controls.
func (s *Scene) Input(_ *duel.State, f controls.Frame) duel.Input {
	x, y := f.Stick()
	return duel.Input{
		X: int8(x), Y: int8(-y),
		Light: f.Pressed(controls.KeyJ | controls.KeyZ), Heavy: f.Pressed(controls.KeyK | controls.KeyX),
	}
}

// Observe takes in a View and its events. Call it once after every Update,
// drawn or not, with a time that never decreases.
func (s *Scene) Observe(view *duel.State, now time.Duration) {
	for _, f := range view.Fighters.All() {
		s.figure(f).follow(f, now, now-s.now)
	}
	s.now = now
	s.sparks = slices.DeleteFunc(s.sparks, func(k spark) bool { return now-k.born >= sparkLife })
	for hit := range view.Hits.All() {
		if hit.Status == sametick.Cancelled {
			s.sparks = slices.DeleteFunc(s.sparks, func(k spark) bool { return k.event == hit.ID })
		} else if hit.First {
			s.sparks = append(s.sparks, spark{hit.Value, hit.ID, now})
		}
	}
}

// Draw paints the whole drawing, as of the last Observe.
func (s *Scene) Draw(c draw.Canvas, view *duel.State) {
	s.pen.Canvas = c
	s.drawStage()
	for _, attacking := range [...]bool{false, true} { // a blow shows in front of its target
		for id, f := range view.Fighters.All() {
			if (f.Attack() != nil) == attacking {
				s.drawFighter(f, view.Fighters.Owner(id))
			}
		}
	}
	s.drawSparks()
	s.drawStatus(view)
}

func (s *Scene) figure(f *duel.Fighter) *figure { return &s.figures[max(min(f.Corner, 1), 0)] }

func (s *Scene) colour(p sametick.Player) color.NRGBA { return draw.Colour(s.me, p) }

// onStage turns metres from mid-stage and above the floor into a place in the drawing.
func onStage(p draw.Point) draw.Point {
	return draw.Point{X: draw.Width/2 + p.X*metre, Y: ground - p.Y*metre}
}

func (s *Scene) drawSparks() {
	p := &s.pen
	for _, k := range s.sparks {
		at, left, size := onStage(draw.At(k.At)), 1-float64(s.now-k.born)/float64(sparkLife), 1.6
		if k.Heavy {
			size = 2.6
		}
		radius := size * (1 - left*left*left)
		if k.Blocked {
			p.Glow(at, size, draw.Faded(draw.Grey, left))
			p.Ring(at, 0.3+radius/2, 0.25*left, draw.Faded(draw.White, left))
			continue
		}
		p.Glow(at, 1.4*size, draw.Faded(draw.Flame, left))
		p.Glow(at, 0.6*size, draw.Faded(draw.White, left))
		p.Sparks(at, radius, left, draw.White)
	}
}
