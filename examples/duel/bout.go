package duel

import (
	"cmp"
	"strconv"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// The rules that a renderer shows.
const (
	// FrameRate is the frames in a second, each of which is one tick.
	FrameRate = 60
	// FullHealth is a fighter's at the start of a round.
	FullHealth = 100
	// RoundsToWin end a bout.
	RoundsToWin = 2
	// RoundFrames is the longest that a round lasts.
	RoundFrames = 60 * FrameRate
)

const (
	countdownFrames = 3 * FrameRate / 2
	roundOverFrames = 2 * FrameRate
	// boutOverFrames is the least time for which the result shows.
	boutOverFrames = 2 * FrameRate
	// mark is how far from mid-stage each fighter starts a round.
	mark = 150 * cm
)

// enrol takes in who came and went. A fighter who leaves forfeits the bout.
func (s *State) enrol(t *tick) {
	for _, p := range t.Joined() {
		name := cmp.Or(t.Identity(p).Name, "Fighter "+strconv.Itoa(int(p)))
		s.Entrants.Spawn(p, Entrant{Name: name, Since: t.Number()})
	}
	for p := range t.Left() {
		entrant, _ := s.Entrants.OwnedBy(p)
		s.Entrants.Remove(entrant)
		if id, f := s.Fighters.OwnedBy(p); f != nil {
			other := s.corner(-f.Corner)
			if s.Fighters.Remove(id); other.Fighter != nil {
				if s.Bout.Phase != BoutOver {
					s.record(other.player, p)
				}
				s.toMark(other)
			}
			s.Bout = Bout{}
		}
	}
}

// referee moves the bout from phase to phase.
func (s *State) referee(t *tick) {
	b, left, right := &s.Bout, s.corner(-1), s.corner(1)
	b.Clock -= min(b.Clock, 1)
	switch {
	case b.Phase == Waiting:
		s.callUp()
	case b.Phase == Fighting && (b.Clock == 0 || left.Health == 0 || right.Health == 0):
		s.judge(left, right)
	case b.Clock > 0:
	case b.Phase == Countdown:
		b.Phase, b.Clock = Fighting, RoundFrames
	case b.Phase == RoundOver && max(left.Rounds, right.Rounds) < RoundsToWin:
		s.startRound(b.Round + 1)
	case b.Phase == RoundOver:
		b.Phase, b.Clock = BoutOver, boutOverFrames
		s.record(b.Winner, s.loser(left, right).player)
	case s.Next() != 0:
		loser := s.loser(left, right)
		_, entrant := s.Entrants.OwnedBy(loser.player)
		entrant.Since = t.Number()
		next := s.Next()
		s.Fighters.Remove(loser.id)
		s.enter(next, loser.Corner)
		s.startBout()
	default:
		for _, c := range [...]contender{left, right} {
			in := t.Input(c.player)
			c.Rematch = c.Rematch || in.Light || in.Heavy
		}
		if left.Rematch && right.Rematch {
			s.startBout()
		}
	}
}

// Next is the player at the head of the line, or zero.
func (s *State) Next() (next sametick.Player) {
	var since uint64
	for id, entrant := range s.Entrants.All() {
		p := s.Entrants.Owner(id)
		if _, f := s.Fighters.OwnedBy(p); f == nil && (next == 0 || entrant.Since < since || entrant.Since == since && p < next) {
			next, since = p, entrant.Since
		}
	}
	return next
}

// callUp fills the empty corners, and starts a bout once both are taken.
func (s *State) callUp() {
	for _, corner := range [...]int8{-1, 1} {
		if next := s.Next(); next != 0 && s.corner(corner).Fighter == nil {
			s.enter(next, corner)
		}
	}
	if s.Fighters.Len() == 2 {
		s.startBout()
	}
}

func (s *State) enter(p sametick.Player, corner int8) {
	s.Fighters.Spawn(p, Fighter{Corner: corner})
	s.toMark(s.corner(corner))
}

func (s *State) startBout() {
	for _, f := range s.Fighters.All() {
		f.Rounds = 0
	}
	s.startRound(1)
}

func (s *State) startRound(round uint8) {
	s.Bout = Bout{Phase: Countdown, Clock: countdownFrames, Round: max(round, 1)}
	s.toMark(s.corner(-1))
	s.toMark(s.corner(1))
}

func (s *State) toMark(c contender) {
	*c.Fighter = Fighter{
		Pos: fixed.Vec2{X: fixed.Num(c.Corner) * mark}, Corner: c.Corner, Facing: -c.Corner, Health: FullHealth, Rounds: c.Rounds,
	}
	s.Fighters.Teleport(c.id)
}

// judge gives the round to the healthier fighter. A draw counts for neither.
func (s *State) judge(a, b contender) {
	s.Bout.Phase, s.Bout.Clock = RoundOver, roundOverFrames
	if a.Health < b.Health {
		a, b = b, a
	}
	if a.Health > b.Health {
		a.Rounds++
		s.Bout.Winner = a.player
	}
}

func (s *State) loser(a, b contender) contender {
	if a.player == s.Bout.Winner {
		return b
	}
	return a
}

func (s *State) record(winner, loser sametick.Player) {
	if _, entrant := s.Entrants.OwnedBy(winner); entrant != nil {
		entrant.Wins++
	}
	if _, entrant := s.Entrants.OwnedBy(loser); entrant != nil {
		entrant.Losses++
	}
}
