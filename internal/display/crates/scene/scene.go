// Package scene draws one player's View of crates on any Canvas, and reads their controls.
package scene

import (
	"image/color"
	"slices"
	"strconv"
	"time"

	"github.com/jakecoffman/cp/v2"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	// ground is the height of the floor in the drawing, whose unit is the metre.
	ground = 22.4

	puffLife, labelLife, bannerLife = 250 * time.Millisecond, 900 * time.Millisecond, 3 * time.Second
)

// Scene remembers what outlasts a tick: the pointer, and the marks of events.
type Scene struct {
	me  sametick.Player
	now time.Duration
	pen draw.Pen

	aim   cp.Vector
	marks []mark
	// winner is the crew that last shipped, which shows until cheered.
	winner  uint8
	cheered time.Duration
}

// mark is a label that floats up from a place, or without a text, a puff there.
type mark struct {
	at         draw.Point
	text       string
	born, life time.Duration
}

// New makes the Scene of one player in one match.
func New(me sametick.Player) *Scene { return &Scene{me: me} }

// Input reads a frame of the controls.
func (s *Scene) Input(view *crates.State, f controls.Frame) crates.Input {
	if _, d := view.Dockers.OwnedBy(s.me); d != nil {
		s.aim = cp.Vector{X: f.Pointer.X, Y: ground - f.Pointer.Y}.Sub(d.Pos).Clamp(crates.Reach)
	}
	x, y := f.Stick()
	return crates.Input{
		Run: int8(x), Jump: y < 0, Aim: s.aim,
		Grab: f.Pressed(controls.MouseLeft), Hold: f.Held(controls.MouseLeft), Shove: f.Pressed(controls.MouseRight | controls.Space),
	}
}

// Observe takes in a View's events. Call it once after every Update, drawn or not, with a time that never decreases.
func (s *Scene) Observe(view *crates.State, now time.Duration) {
	s.now = now
	s.marks = slices.DeleteFunc(s.marks, func(m mark) bool { return now-m.born >= m.life })
	for e := range view.Shoves.All() {
		if e.First {
			s.marks = append(s.marks, mark{place(e.Value.At), "", now, puffLife})
		}
	}
	for e := range view.Stacked.All() {
		if e.First {
			s.marks = append(s.marks, mark{place(e.Value.At), "+" + strconv.Itoa(int(e.Value.Worth)), now, labelLife})
		}
	}
	for e := range view.Shipping.All() {
		s.winner, s.cheered = e.Value.Crew, now+bannerLife
	}
}

// Draw paints the whole drawing, as of the last Observe.
func (s *Scene) Draw(c draw.Canvas, view *crates.State) {
	s.pen.Canvas = c
	_, me := view.Dockers.OwnedBy(s.me)
	s.drawYard(view, me)
	for _, held := range [...]bool{false, true} {
		for id, crate := range view.Crates.All() {
			if crate.Held == held {
				s.drawCrate(view, crate, view.Crates.Owner(id))
			}
		}
	}
	for id, d := range view.Dockers.All() {
		s.drawDocker(view, d, view.Dockers.Owner(id))
	}
	if me != nil {
		s.drawHand(view, me)
	}
	s.drawMarks()
	if s.now < s.cheered {
		text, paint := "The other crew ships first", draw.Red
		if me != nil && me.Crew == s.winner {
			text, paint = "Your crew ships first!", draw.Green
		}
		s.pen.Banner(6, text, paint, 4*float64(s.cheered-s.now)/float64(bannerLife))
	}
}

func (s *Scene) colour(p sametick.Player) color.NRGBA { return draw.Colour(s.me, p) }

// place keeps a body's middle in the yard, since dead reckoning carries one that falls on into the floor.
func place(v cp.Vector) draw.Point {
	const half = 0.47
	return draw.Point{X: cp.Clamp(v.X, half, crates.Width-half), Y: ground - max(v.Y, half)}
}

func (s *Scene) drawMarks() {
	for _, m := range s.marks {
		left := 1 - float64(s.now-m.born)/float64(m.life)
		if m.text == "" {
			s.pen.Sparks(m.at, 1.3*(1-left*left), left, draw.White)
		} else {
			s.pen.Text(m.at.Plus(0, left-2), 0.8, draw.Centre, m.text, draw.Faded(draw.White, 2*left))
		}
	}
}
