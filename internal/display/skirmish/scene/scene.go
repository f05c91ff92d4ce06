// Package scene draws one player's View of the skirmish on any Canvas, and turns their controls into orders.
package scene

import (
	"image/color"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	fallLife   = 500 * time.Millisecond
	bannerLife = 4 * time.Second
)

// Scene remembers what the State does not: the selection, the markers of orders, and the fallen.
type Scene struct {
	me   sametick.Player
	tick time.Duration
	now  time.Duration
	pen  draw.Pen
	// metre is the length of one in the drawing, which always shows the whole field.
	metre float64

	sides  [skirmish.MaxArmies]side
	squads [skirmish.Squads]squad

	selection selection
	markers   []marker
	falls     []fall
	// winner won the last round, and its banner shows until bannerEnds.
	winner     sametick.Player
	bannerEnds time.Duration
}

// side is the army in one camp. Its goals are copied, since rows last only until the next Update.
type side struct {
	player sametick.Player
	paint  color.NRGBA
	goals  [skirmish.Squads]skirmish.Goal
}

// squad is one of the viewer's. Its lead is the unit nearest to its goal, since replacements straggle.
type squad struct {
	lead     draw.Point
	distance float64
	present  bool
}

type fall struct {
	skirmish.Fall
	born time.Duration
}

// New makes the Scene of one player in one match, with all squads selected.
func New(me sametick.Player, tickRate int) *Scene {
	return &Scene{me: me, tick: time.Second / time.Duration(tickRate), selection: selection{squads: skirmish.AllSquads}}
}

// Observe takes in a View and its events. Call it once after every Update,
// drawn or not, with a time that never decreases.
func (s *Scene) Observe(view *skirmish.State, now time.Duration) {
	s.now, s.metre = now, draw.Width/view.Field.X.Float()
	clear(s.sides[:])
	for id, army := range view.Armies.All() {
		p := view.Armies.Owner(id)
		s.sides[army.Camp%skirmish.MaxArmies] = side{p, draw.Colour(s.me, p), army.Goals}
	}
	clear(s.squads[:])
	for _, u := range view.Units.All() {
		if side := s.side(u.Camp); side.player == s.me {
			at, q := s.place(u.Pos), &s.squads[u.Squad()]
			if distance := at.Distance(s.place(side.goals[u.Squad()].To)); !q.present || distance < q.distance {
				*q = squad{at, distance, true}
			}
		}
	}
	s.observeOrders(view)
	s.falls = slices.DeleteFunc(s.falls, func(f fall) bool { return now-f.born >= fallLife })
	for event := range view.Falls.All() {
		if event.First {
			s.falls = append(s.falls, fall{event.Value, now})
		}
	}
	for event := range view.Victories.All() {
		if event.Status == sametick.Confirmed {
			s.winner, s.bannerEnds = event.Value.Winner, now+bannerLife
		}
	}
}

// Draw paints the whole drawing, as of the last Observe.
func (s *Scene) Draw(c draw.Canvas, view *skirmish.State) {
	s.pen.Canvas = c
	s.pen.Box(draw.Floor, draw.Point{}, draw.Point{X: draw.Width, Y: draw.Height})
	s.pen.Grid()
	s.drawCamps(view)
	s.drawFlags(view)
	s.drawFalls()
	s.drawUnits(view)
	s.drawSelection()
	s.drawMarkers()
	s.drawNews(view)
}

func (s *Scene) side(camp uint8) *side { return &s.sides[camp%skirmish.MaxArmies] }

func (s *Scene) place(v fixed.Vec2) draw.Point {
	return draw.Point{X: v.X.Float() * s.metre, Y: v.Y.Float() * s.metre}
}

func (s *Scene) drawNews(view *skirmish.State) {
	if _, army := view.Armies.OwnedBy(s.me); army == nil {
		s.pen.Text(draw.Point{X: draw.Width / 2, Y: draw.Height - 0.8}, 0.6, draw.Centre, "You get an army when a camp is free", draw.Own)
	}
	if _, army := view.Armies.OwnedBy(s.winner); army != nil && s.now < s.bannerEnds {
		text := draw.Short(army.Name) + " wins the round"
		if s.winner == s.me {
			text = "You win the round"
		}
		s.pen.Banner(6.5, text, draw.Colour(s.me, s.winner), 5*float64(s.bannerEnds-s.now)/float64(bannerLife))
	}
}
