package scene

import (
	"slices"
	"strconv"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/display/draw"
)

// fateLife is how long a marker shows once its order has run or been dropped.
const fateLife = 900 * time.Millisecond

// marker acknowledges one of the viewer's orders, from the frame in which it is
// given. That hides the wait for the tick on which every peer runs it.
type marker struct {
	skirmish.Order
	id     uint64
	status sametick.CommandStatus
	// given is when it first showed, and since when it took its status.
	given, since time.Duration
}

// send marks only an order that is refused. The others come back through Orders.Sent.
func (s *Scene) send(view *skirmish.State, order skirmish.Order) {
	if view.Orders.Send(order) != nil {
		s.markers = append(s.markers, marker{order, 0, sametick.CommandDropped, s.now, s.now})
	}
}

func (s *Scene) observeOrders(view *skirmish.State) {
	s.markers = slices.DeleteFunc(s.markers, func(m marker) bool { return m.status != sametick.CommandPending && s.now-m.since >= fateLife })
	for sent := range view.Orders.Sent() {
		if sent.First {
			s.markers = append(s.markers, marker{sent.Value, sent.ID, sent.Status, s.now, s.now})
		} else if i := slices.IndexFunc(s.markers, func(m marker) bool { return m.id == sent.ID }); i >= 0 {
			s.markers[i].status, s.markers[i].since = sent.Status, s.now
		}
	}
}

// drawMarkers tells the three states apart by shape and words as well as by colour.
func (s *Scene) drawMarkers() {
	p := &s.pen
	for _, m := range s.markers {
		at, age := s.place(m.To), float64(s.now-m.since)/float64(fateLife)
		paint, text, left := draw.White, "sent", 2*(1-age)
		switch m.status {
		case sametick.CommandPending:
			left = 1
			p.DashedRing(at, 0.75, 5*s.now.Seconds(), 0.11, paint)
		case sametick.CommandRan:
			if paint, text = draw.Green, "move"; m.Attack {
				paint, text = draw.Flame, "attack"
			}
			text += " after " + strconv.FormatInt((m.since-m.given).Milliseconds(), 10) + " ms"
			p.Glow(at, 1.6, draw.Faded(paint, 0.5*(1-age)))
			p.Ring(at, 0.3+0.45*(1-age)*(1-age), 0.14, draw.Faded(paint, left))
		case sametick.CommandDropped:
			paint, text = draw.Red, "not sent"
			p.Refusal(at, draw.Faded(paint, left))
		}
		for i, q := range s.squads {
			if q.present && m.Squads>>i&1 != 0 && m.status != sametick.CommandDropped {
				p.Line(0.04, draw.Faded(draw.Faded(paint, 0.35), left), q.lead, at)
			}
		}
		label := draw.Point{X: min(max(at.X, 3), draw.Width-3), Y: min(at.Y+1.3, draw.Height-0.5)}
		p.Line(0.7, draw.Faded(draw.Faded(draw.Black, 0.7), left), label.Plus(-0.14*float64(len(text)), 0), label.Plus(0.14*float64(len(text)), 0))
		p.Text(label, 0.5, draw.Centre, text, draw.Faded(paint, left))
	}
}
