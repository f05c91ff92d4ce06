package scene

import (
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/examples/arena"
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
	at    Point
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
				kind: tracer, at: at(ship.Pos), paint: s.Colour(view.Ships.Owner(shot.Source)),
				aim: shot.Value.Aim.Float(), length: shot.Value.Length.Float(),
			})
		}
	}
	for event := range view.Blasts.All() {
		if event.First {
			s.add(effect{kind: blast, at: at(event.Value.At), paint: flame})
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
			muzzle, end := e.at.towards(e.aim, min(0.85, e.length)), e.at.towards(e.aim, e.length)
			p.line(0.22*left, Faded(e.paint, 0.45*left), muzzle, end)
			p.line(0.05, Faded(white, left*left), muzzle, end)
			p.Glow(muzzle, 0.7, Faded(e.paint, left))
			p.Glow(end, 0.4+0.5*spread, Faded(e.paint, left))
		case blast:
			radius := arena.BlastRadius.Float()
			p.Glow(e.at, radius*(0.7+0.5*spread), Faded(flame, 0.9*left))
			p.Glow(e.at, radius*0.5, Faded(white, left*left))
			p.ring(e.at, radius*spread, 0.03+0.2*left, Faded(flame, left))
			p.sparks(e, radius*spread, left)
		case wreck:
			p.Glow(e.at, 2.4, Faded(e.paint, 0.8*left*left))
			p.ring(e.at, shipRadius+1.4*spread, 0.02+0.12*left, Faded(white, left*left))
			p.sparks(e, 3*spread, left)
		}
	}
}

// sparks scatters lines by the golden ratio, which looks random and needs no state.
func (p *pen) sparks(e effect, radius, left float64) {
	for i := range 14 {
		angle := e.at.X + float64(i)*fullTurn/14
		reach := radius * (0.45 + 0.55*math.Mod(float64(i)*math.Phi, 1))
		p.line(0.09, Faded(e.paint, left), e.at.towards(angle, reach), e.at.towards(angle, reach+0.5*left))
	}
}
