package skirmish

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// ScoreToWin is in points, of which each flag gives its holder one a second.
const ScoreToWin = 200

// Flag is held by the last army that had more units near it than all the others together.
type Flag struct {
	At     fixed.Vec2
	Holder sametick.Player
}

// FlagRadius is how near to a flag a unit counts.
func (s *State) FlagRadius() fixed.Num { return s.Field.Y / 11 }

func (s *State) plantFlags() {
	s.Flags = [...]Flag{{At: s.place(50, 50)}, {At: s.place(31, 34)}, {At: s.place(69, 34)}, {At: s.place(31, 66)}, {At: s.place(69, 66)}}
}

func (s *State) lowerFlags(p sametick.Player) {
	for i := range s.Flags {
		if s.Flags[i].Holder == p {
			s.Flags[i].Holder = 0
		}
	}
}

// contest runs once a second. Of armies that pass the winning score together, the highest wins, and a tie plays on.
func (s *State) contest(g *grid, armies *camps) {
	var owners [MaxArmies]sametick.Player
	for id, army := range s.Armies.All() {
		owners[army.Camp] = s.Armies.Owner(id)
	}
	for i := range s.Flags {
		flag := &s.Flags[i]
		if camp, ok := g.majority(flag.At, s.FlagRadius()); ok {
			flag.Holder = owners[camp]
		}
		if _, army := s.Armies.OwnedBy(flag.Holder); army != nil {
			army.Score++
		}
	}
	var leader *Army
	best := uint32(ScoreToWin - 1)
	for _, army := range armies {
		switch {
		case army == nil || army.Score < best:
		case army.Score == best:
			leader = nil
		default:
			leader, best = army, army.Score
		}
	}
	if leader == nil {
		return
	}
	leader.Wins++
	s.Victories.Emit(sametick.Entity{}, Victory{Winner: owners[leader.Camp]})
	s.plantFlags()
	for _, army := range s.Armies.All() {
		army.Score, army.Kills = 0, 0
	}
}

// majority finds the camp that has over half of the units near a point.
func (g *grid) majority(at fixed.Vec2, radius fixed.Num) (camp int, ok bool) {
	var counts [MaxArmies]int
	x, y, reach, total := steps(at.X), steps(at.Y), steps(radius), 0
	q := g.around(x, y, reach)
	for row := q.top; row <= q.bottom; row++ {
		for _, near := range g.row(q, row) {
			if near.squared(x, y) <= int64(reach)*int64(reach) {
				counts[near.camp]++
				total++
			}
		}
	}
	for camp, count := range counts {
		if 2*count > total {
			return camp, true
		}
	}
	return 0, false
}
