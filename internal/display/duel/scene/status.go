package scene

import (
	"image/color"
	"strconv"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	middle = draw.Width / 2
	// A health bar runs outwards from a gap for the clock.
	barGap, barLength = 2.2, 16.4
	bannerY           = 7.5
	// fightFrames is how long the call to fight shows.
	fightFrames = 35
)

func name(view *duel.State, p sametick.Player) string {
	if _, entrant := view.Entrants.OwnedBy(p); entrant != nil {
		return draw.Short(entrant.Name)
	}
	return "Someone"
}

func (s *Scene) drawStatus(view *duel.State) {
	for id, f := range view.Fighters.All() {
		owner := view.Fighters.Owner(id)
		s.drawCorner(f, name(view, owner), s.colour(owner))
	}
	clock := "–"
	if view.Bout.Phase == duel.Fighting {
		clock = strconv.Itoa((int(view.Bout.Clock) + duel.FrameRate - 1) / duel.FrameRate)
	}
	s.pen.Text(draw.Point{X: middle, Y: 1.7}, 1.7, draw.Centre, clock, draw.White)
	s.drawCall(view)
	if _, f := view.Fighters.OwnedBy(s.me); f == nil {
		text := "You are in line to fight"
		if view.Next() == s.me {
			text = "You fight the winner"
		}
		s.pen.Text(draw.Point{X: middle, Y: draw.Height - 1.1}, 0.7, draw.Centre, text, draw.Own)
	}
}

func (s *Scene) drawCorner(f *duel.Fighter, name string, paint color.NRGBA) {
	p, side, align := &s.pen, float64(f.Corner), draw.Left
	if side > 0 {
		align = draw.Right
	}
	at := func(out, y float64) draw.Point { return draw.Point{X: middle + side*(barGap+out), Y: y} }
	bar := func(health float64, paint color.NRGBA) {
		if length := barLength * health / duel.FullHealth; length > 0 {
			p.Polygon(paint, at(0, 1.1), at(length+0.3, 1.1), at(length, 2.1), at(-0.3, 2.1))
		}
	}
	bar(duel.FullHealth, draw.Faded(draw.White, 0.12))
	bar(s.figure(f).health, draw.Red)
	bar(float64(f.Health), paint)
	p.Text(at(barLength, 2.9), 0.75, align, name, paint)
	for round := range uint8(duel.RoundsToWin) {
		if pip := at(0.2+0.9*float64(round), 2.85); round < f.Rounds {
			p.Disc(pip, 0.32, draw.White)
		} else {
			p.Ring(pip, 0.28, 0.07, draw.Grey)
		}
	}
	if f.Combo > 1 {
		p.Text(draw.Point{X: middle - side*14, Y: 5}, 1.1, draw.Centre, strconv.Itoa(int(f.Combo))+" hits", draw.Flame)
	}
}

// drawCall paints what the referee says.
func (s *Scene) drawCall(view *duel.State) {
	p, bout := &s.pen, view.Bout
	switch bout.Phase {
	case duel.Waiting:
		p.Banner(bannerY, "Waiting for an opponent", draw.Grey, 1)
	case duel.Countdown:
		p.Banner(bannerY, "Round "+strconv.Itoa(int(bout.Round)), draw.White, 1)
	case duel.Fighting:
		if left := int(bout.Clock) + fightFrames - duel.RoundFrames; left > 0 {
			p.Banner(bannerY, "Fight!", draw.Flame, 3*float64(left)/fightFrames)
		}
	case duel.RoundOver:
		s.drawWinner(view, "round")
	case duel.BoutOver:
		s.drawWinner(view, "bout")
		if prompt := s.prompt(view); bout.Clock == 0 && prompt != "" {
			p.Text(draw.Point{X: middle, Y: bannerY + 2.2}, 0.75, draw.Centre, prompt, draw.White)
		}
	}
}

func (s *Scene) drawWinner(view *duel.State, of string) {
	switch winner := view.Bout.Winner; winner {
	case 0:
		s.pen.Banner(bannerY, "Draw", draw.White, 1)
	case s.me:
		s.pen.Banner(bannerY, "You win the "+of, draw.Own, 1)
	default:
		s.pen.Banner(bannerY, name(view, winner)+" wins the "+of, s.colour(winner), 1)
	}
}

func (s *Scene) prompt(view *duel.State) string {
	switch _, f := view.Fighters.OwnedBy(s.me); {
	case f == nil:
		return ""
	case f.Rematch:
		return "Waiting for your opponent"
	}
	return "Press J or K for a rematch"
}
