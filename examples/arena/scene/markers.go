package scene

import (
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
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
	at     Point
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
			s.markers = append(s.markers, marker{hit.ID, at(target.Pos), hit.Status, s.now})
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
				p.line(0.09, Faded(white, max(1-age, 0.55)), m.at.towards(angle, 0.25), m.at.towards(angle, 0.6))
			}
		case sametick.Confirmed:
			c := m.at.plus(0, -0.5*age)
			p.line(0.28, Faded(black, 0.6*left), c.plus(-0.38, 0), c.plus(-0.1, 0.3), c.plus(0.42, -0.34))
			p.line(0.15, Faded(green, left), c.plus(-0.38, 0), c.plus(-0.1, 0.3), c.plus(0.42, -0.34))
		case sametick.Cancelled:
			p.ring(m.at, 0.42, 0.12, Faded(red, left))
			p.line(0.12, Faded(red, left), m.at.plus(-0.29, 0.29), m.at.plus(0.29, -0.29))
		}
	}
}
