package arena

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// aimError is how far from its centre a moving ship is hit, in radii. Someone who
// aims anywhere at the ship averages a half.
var aimError = sametick.Statistic{Name: "aim error", Samples: 12, Below: 0.1}

// measureAim follows a hit. Anyone can hit the middle of a ship that stands still.
func (s *State) measureAim(t *tick, shooter sametick.Player, from, dir fixed.Vec2, target sametick.Entity) {
	if ship := s.Ships.Get(target); ship == nil || ship.Vel.Len() < topSpeed/3 || !t.Decides(sametick.Entity{}) {
		return
	}
	if seen, ok := s.Ships.SeenBy(shooter).Get(target); ok {
		t.Measure(shooter, aimError, seen.Pos.Sub(from).Cross(dir).Abs().Div(ShipRadius).Float())
	}
}

var cheats = sametick.Cheats[State, Input]{Aim: aimbot, Hit: wounded, Health: health}

// aimbot keeps the gun firing at the middle of the nearest ship in sight.
func aimbot(view *State, me sametick.Player, in *Input) {
	own, ship := view.Ships.OwnedBy(me)
	if ship == nil {
		return
	}
	if _, target := new(bot).choose(view, own, ship.Pos); target != nil {
		in.Aim, in.Hold = target.Pos.Sub(ship.Pos).Angle(), true
	}
}

func wounded(s *State, p sametick.Player) bool {
	own, ship := s.Ships.OwnedBy(p)
	for hit := range s.Hits.All() {
		if hit.Value.Target == own && ship != nil && !ship.Shielded && !s.Harmless {
			return true
		}
	}
	return false
}

func health(s *State, p sametick.Player) int64 {
	if _, ship := s.Ships.OwnedBy(p); ship != nil {
		return int64(ship.Health)
	}
	return 0
}
