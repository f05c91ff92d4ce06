package scene

import (
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	// verdictLife is how long the host's verdict on a hit shows.
	verdictLife = 500 * time.Millisecond
	// pendingLife outlasts the round trip of any link that can be played on.
	pendingLife = 3 * time.Second
)

// marker is one of the viewer's hits. It stays where the hit landed, and
// changes its look when the host confirms or cancels it.
type marker struct {
	event  uint64
	at     draw.Point
	status sametick.EventStatus
	since  time.Duration
}

func (s *Scene) observeHits(view *arena.State) {
	s.markers = slices.DeleteFunc(s.markers, func(m marker) bool {
		return s.now-m.since >= pendingLife || m.status != sametick.Predicted && s.now-m.since >= verdictLife
	})
	for hit := range view.Hits.All() {
		if view.Ships.Owner(hit.Source) != s.me {
			continue
		}
		if target := view.Ships.Get(hit.Value.Target); hit.First && target != nil {
			s.markers = append(s.markers, marker{hit.ID, draw.At(target.Pos), hit.Status, s.now})
		} else if i := slices.IndexFunc(s.markers, func(m marker) bool { return m.event == hit.ID }); i >= 0 {
			s.markers[i].status, s.markers[i].since = hit.Status, s.now
		}
	}
}

// drawMarkers tells the three states apart by shape as well as by colour.
func (s *Scene) drawMarkers() {
	p := &s.pen
	for _, m := range s.markers {
		age := s.progress(m.since, verdictLife)
		left := 2 * (1 - age)
		switch m.status {
		case sametick.Predicted:
			for corner := range 4 {
				angle := (float64(corner) + 0.5) * math.Pi / 2
				p.Line(0.09, draw.Faded(draw.White, max(1-age, 0.55)), m.at.Towards(angle, 0.25), m.at.Towards(angle, 0.6))
			}
		case sametick.Confirmed:
			c := m.at.Plus(0, -0.5*age)
			p.Line(0.28, draw.Faded(draw.Black, 0.6*left), c.Plus(-0.38, 0), c.Plus(-0.1, 0.3), c.Plus(0.42, -0.34))
			p.Line(0.15, draw.Faded(draw.Green, left), c.Plus(-0.38, 0), c.Plus(-0.1, 0.3), c.Plus(0.42, -0.34))
		case sametick.Cancelled:
			p.Refusal(m.at, draw.Faded(draw.Red, left))
		}
	}
}
