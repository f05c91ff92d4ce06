package scene

import (
	"strconv"

	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

// clickReach is how far outside the box a unit still counts, so that a click selects too.
const clickReach = 0.4

// selection never leaves this machine, so it answers at once under any model.
type selection struct {
	squads uint8
	// boxing is set while the left button drags a box from low to high.
	boxing    bool
	low, high draw.Point
}

func (c *selection) has(squad int) bool { return c.squads>>squad&1 != 0 }

// Input reads a frame of the controls, and sends any order through the View.
func (s *Scene) Input(view *skirmish.State, f controls.Frame) skirmish.Input {
	if s.metre == 0 { // nothing has been shown to point at
		return skirmish.Input{}
	}
	s.pick(view, f)
	attack := f.Pressed(controls.MouseRight | controls.KeyA)
	if attack || f.Pressed(controls.KeyM) {
		to := fixed.Vec2{
			X: fixed.Float(f.Pointer.X/s.metre).Clamp(0, view.Field.X),
			Y: fixed.Float(f.Pointer.Y/s.metre).Clamp(0, view.Field.Y),
		}
		s.send(view, skirmish.Order{Squads: s.selection.squads, To: to, Attack: attack})
	}
	return skirmish.Input{}
}

// pick selects by key, or every squad that has a unit in the box. An empty box changes nothing.
func (s *Scene) pick(view *skirmish.State, f controls.Frame) {
	c, picked := &s.selection, uint8(0)
	if c.boxing || f.Pressed(controls.MouseLeft) {
		c.low = draw.Point{X: min(f.Anchor.X, f.Pointer.X), Y: min(f.Anchor.Y, f.Pointer.Y)}
		c.high = draw.Point{X: max(f.Anchor.X, f.Pointer.X), Y: max(f.Anchor.Y, f.Pointer.Y)}
		if c.boxing = f.Held(controls.MouseLeft); !c.boxing {
			picked = s.squadsWithin(view, c.low.Plus(-clickReach, -clickReach), c.high.Plus(clickReach, clickReach))
		}
	}
	for squad := range skirmish.Squads {
		if f.Pressed(controls.Digit1<<squad | controls.Space) {
			picked |= 1 << squad
		}
	}
	if picked != 0 {
		c.squads = picked
	}
}

func (s *Scene) squadsWithin(view *skirmish.State, low, high draw.Point) (squads uint8) {
	for _, u := range view.Units.All() {
		if at := s.place(u.Pos); s.side(u.Camp).player == s.me && at.X >= low.X && at.X <= high.X && at.Y >= low.Y && at.Y <= high.Y {
			squads |= 1 << u.Squad()
		}
	}
	return squads
}

// drawSelection puts each squad's number on its lead, and shows the box.
func (s *Scene) drawSelection() {
	p, c := &s.pen, &s.selection
	for i, q := range s.squads {
		if !q.present {
			continue
		}
		at, back, ink := q.lead.Plus(0, -0.75), draw.Faded(draw.Black, 0.75), draw.Own
		if c.has(i) {
			back, ink = draw.White, draw.Black
		}
		p.Disc(at, 0.34, back)
		p.Text(at.Plus(0, 0.03), 0.48, draw.Centre, strconv.Itoa(i+1), ink)
	}
	if c.boxing {
		p.Box(draw.Faded(draw.Own, 0.08), c.low, c.high)
		p.Frame(0.05, draw.Own, c.low, c.high)
	}
}
