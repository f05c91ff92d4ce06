// Package skirmish is a strategy game, written on Sametick's public API alone.
//
// Each player commands an army of five squads, and scores by holding flags. The
// armies share a fixed number of units, and one that falls is replaced at its camp.
// Its one setting is units=N, the number in all, from 10 to 20,000.
package skirmish

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// Game is the skirmish's rules.
var Game = sametick.Game[State, Input]{
	Name: "skirmish", Version: "1", TickRate: 20,
	Models: []sametick.Model{sametick.Lockstep, sametick.Bucket, sametick.Rollback},
	Setup:  setup, PureSetup: true, Step: step, Bot: newBot,
}

const defaultUnits, maxUnits = 200, 20_000

// The sizes of a match.
const (
	// MaxArmies is the most players who have an army. Others watch until one leaves.
	MaxArmies = 32
	// Squads is the number in each army, however large it is.
	Squads = 5
)

// Input is empty: all that a player does is an Order.
type Input struct{}

// State is the whole match. Lengths are in metres, and timers in ticks.
type State struct {
	// Strength is the number of units that the armies share.
	Strength int32 `net:"const"`
	// Field is the far corner of the ground, which grows with Strength.
	Field fixed.Vec2 `net:"const"`

	Flags  [5]Flag
	Armies sametick.Table[Army]
	Units  sametick.Table[Unit]

	Falls     sametick.Events[Fall] `net:"unreliable"`
	Victories sametick.Events[Victory]

	Orders sametick.Commands[Order] `net:"rate=10"`
}

// Order sends squads to a place. It names no unit, so its size is the same in any match.
type Order struct {
	// Squads has a bit for each, from the lowest.
	Squads uint8      `net:"max=31"`
	To     fixed.Vec2 `net:"precision=0.25,min=0,max=500"`
	// Attack has them stop and fight whoever they meet. Otherwise they hold their fire until they arrive.
	Attack bool
}

// AllSquads is the Order.Squads for a whole army.
const AllSquads = 1<<Squads - 1

// Army is a player's side.
type Army struct {
	Name string `net:"max=32"`
	// Camp is a number below MaxArmies that no other army has, and Home is where it lies.
	Camp uint8
	Home fixed.Vec2
	// Size is its number of units.
	Size  int32
	Goals [Squads]Goal

	Score, Kills uint32
	Wins         uint16
}

// Goal is a squad's standing order.
type Goal struct {
	To     fixed.Vec2 `net:"discrete"`
	Attack bool
}

// Unit is one soldier.
type Unit struct {
	Pos fixed.Vec2 `net:"precision=0.05,position"`
	// Post is its place in the formation, from the squad's goal.
	Post fixed.Vec2 `net:"discrete"`
	// Aim is where its last shot went.
	Aim fixed.Vec2 `net:"precision=0.05,discrete"`
	// Slot is its number in its army, which its replacement takes over.
	Slot uint16
	// Reload runs down to its next look for a target.
	Reload uint16
	// Camp is its army's.
	Camp   uint8
	Health uint8
	// Engaged says that it found a target when it last looked.
	Engaged bool
}

// Squad is the unit's, from zero.
func (u *Unit) Squad() int { return int(u.Slot % Squads) }

// Fall is the source unit dying.
type Fall struct {
	At   fixed.Vec2 `net:"precision=0.25"`
	Camp uint8
}

// Victory is a player reaching the winning score. The scores then start again.
type Victory struct{ Winner sametick.Player }

func setup(s *State, match *sametick.Setup) error {
	s.Strength = int32(match.Int("units", defaultUnits, 10, maxUnits))
	// The same ground for each unit keeps the cost of a Step in line with their number.
	s.Field = fixed.V(50, 30).Scale(max(fixed.Ratio(int(s.Strength), defaultUnits).Sqrt(), fixed.One))
	s.plantFlags()
	return nil
}

type tick = sametick.Tick[Input]

// camps finds each army by its Camp.
type camps [MaxArmies]*Army

func step(s *State, t *tick) {
	s.muster(t)
	for p, order := range s.Orders.All() {
		if _, army := s.Armies.OwnedBy(p); army != nil {
			s.obey(army, order)
		}
	}
	var armies camps
	for _, army := range s.Armies.All() {
		armies[army.Camp] = army
	}
	g := grids.Get().(*grid)
	defer grids.Put(g)
	g.fill(s)
	s.battle(t, g, &armies)
	if t.Number()%uint64(t.Rate()) == 0 {
		s.contest(g, &armies)
	}
	s.replaceFallen(&armies)
}
