package scene

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	feedLines  = 5
	feedLife   = 5 * time.Second
	bannerLife = 4 * time.Second
)

// news is the kill feed, and the kill that won the last round.
type news struct {
	feed    []kill
	winning *kill
}

// kill keeps its names, since their players may leave.
type kill struct {
	arena.Kill
	killer, victim string
	time           time.Duration
}

func (s *Scene) observeKills(view *arena.State) {
	n := &s.news
	for event := range view.Kills.All() {
		if event.First {
			k := kill{event.Value, label(view, event.Value.Killer), label(view, event.Value.Victim), s.now}
			if n.feed = append(n.feed, k); k.Wins {
				n.winning = &k
			}
		}
	}
	n.feed = slices.Delete(n.feed, 0, max(len(n.feed)-feedLines, 0))
	n.feed = slices.DeleteFunc(n.feed, func(k kill) bool { return s.now-k.time >= feedLife })
	if n.winning != nil && s.now-n.winning.time >= bannerLife {
		n.winning = nil
	}
}

func (s *Scene) drawNews() {
	p := &s.pen
	for i, k := range s.news.feed {
		left, arrow := 6*(1-s.progress(k.time, feedLife)), draw.Point{X: draw.Width - 4.6, Y: 0.9 + 0.8*float64(i)}
		p.Text(arrow.Plus(-0.55, 0), 0.54, draw.Right, k.killer, draw.Faded(s.colour(k.Killer), left))
		p.Polygon(draw.Faded(draw.Grey, left), arrow.Plus(0.25, 0), arrow.Plus(-0.25, 0.2), arrow.Plus(-0.12, 0), arrow.Plus(-0.25, -0.2))
		p.Text(arrow.Plus(0.55, 0), 0.54, draw.Left, k.victim, draw.Faded(s.colour(k.Victim), left))
	}
	if k := s.news.winning; k != nil {
		left := 5 * (1 - s.progress(k.time, bannerLife))
		p.Banner(6.5, s.victory(k.Killer, k.killer), s.colour(k.Killer), left)
	}
}

func (s *Scene) victory(winner sametick.Player, name string) string {
	if winner == s.me {
		return "You win the round"
	}
	return name + " wins the round"
}
