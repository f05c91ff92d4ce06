package scene

import (
	"image/color"
	"slices"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/draw"
)

type effectKind uint8

const (
	tracer effectKind = iota
	blast
	wreck
)

var effectLives = [...]time.Duration{tracer: 200 * time.Millisecond, blast: 450 * time.Millisecond, wreck: 800 * time.Millisecond}

// effect is something brief that cannot be taken back, and so plays on an event's first showing.
type effect struct {
	kind  effectKind
	born  time.Duration
	at    draw.Point
	paint color.NRGBA
	// A tracer's direction and length.
	aim, length float64
}

func (s *Scene) add(e effect) {
	e.born = s.now
	s.effects = append(s.effects, e)
}

func (s *Scene) observeEffects(view *arena.State) {
	s.effects = slices.DeleteFunc(s.effects, func(e effect) bool { return s.now-e.born >= effectLives[e.kind] })
	for shot := range view.Shots.All() {
		if ship := view.Ships.Get(shot.Source); shot.First && ship != nil {
			s.add(effect{
				kind: tracer, at: draw.At(ship.Pos), paint: s.colour(view.Ships.Owner(shot.Source)),
				aim: shot.Value.Aim.Float(), length: shot.Value.Length.Float(),
			})
		}
	}
	for event := range view.Blasts.All() {
		if event.First {
			s.add(effect{kind: blast, at: draw.At(event.Value.At), paint: draw.Flame})
		}
	}
}

func (s *Scene) drawEffects() {
	p := &s.pen
	for _, e := range s.effects {
		left := 1 - s.progress(e.born, effectLives[e.kind])
		spread := 1 - left*left*left
		switch e.kind {
		case tracer:
			muzzle, end := e.at.Towards(e.aim, min(0.85, e.length)), e.at.Towards(e.aim, e.length)
			p.Line(0.22*left, draw.Faded(e.paint, 0.45*left), muzzle, end)
			p.Line(0.05, draw.Faded(draw.White, left*left), muzzle, end)
			p.Glow(muzzle, 0.7, draw.Faded(e.paint, left))
			p.Glow(end, 0.4+0.5*spread, draw.Faded(e.paint, left))
		case blast:
			radius := arena.BlastRadius.Float()
			p.Glow(e.at, radius*(0.7+0.5*spread), draw.Faded(draw.Flame, 0.9*left))
			p.Glow(e.at, radius*0.5, draw.Faded(draw.White, left*left))
			p.Ring(e.at, radius*spread, 0.03+0.2*left, draw.Faded(draw.Flame, left))
			p.Sparks(e.at, radius*spread, left, e.paint)
		case wreck:
			p.Glow(e.at, 2.4, draw.Faded(e.paint, 0.8*left*left))
			p.Ring(e.at, shipRadius+1.4*spread, 0.02+0.12*left, draw.Faded(draw.White, left*left))
			p.Sparks(e.at, 3*spread, left, e.paint)
		}
	}
}
