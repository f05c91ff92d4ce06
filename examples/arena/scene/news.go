package scene

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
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
		left, arrow := 6*(1-s.progress(k.time, feedLife)), Point{Width - 4.6, 0.9 + 0.8*float64(i)}
		p.Text(arrow.plus(-0.55, 0), 0.54, Right, k.killer, Faded(s.Colour(k.Killer), left))
		p.polygon(Faded(grey, left), arrow.plus(0.25, 0), arrow.plus(-0.25, 0.2), arrow.plus(-0.12, 0), arrow.plus(-0.25, -0.2))
		p.Text(arrow.plus(0.55, 0), 0.54, Left, k.victim, Faded(s.Colour(k.Victim), left))
	}
	if k := s.news.winning; k != nil {
		left := 5 * (1 - s.progress(k.time, bannerLife))
		p.box(Faded(Faded(black, 0.5), left), Point{0, 5.2}, Point{Width, 7.8})
		p.Text(Point{Width / 2, 6.5}, 1.3, Centre, s.victory(k.Killer, k.killer), Faded(s.Colour(k.Killer), left))
	}
}

func (s *Scene) victory(winner sametick.Player, name string) string {
	if winner == s.me {
		return "You win the round"
	}
	return name + " wins the round"
}
