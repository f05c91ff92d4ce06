package crowd

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// avatarSpeed is how far an avatar goes in a second, at most.
const avatarSpeed = 2 * fixed.One

// grounds gives the bounds of an avatar's coordinates. They keep its whole view,
// margin and all, inside the square, unless that would leave it no room.
func (s *State) grounds() (low, high fixed.Num) {
	inset := min(sight+sight/10, s.Side*9/20)
	return inset, s.Side - inset
}

func (s *State) steerAvatars(t *tick) {
	low, high := s.grounds()
	for _, p := range t.Joined() {
		random := t.Rand(uint64(p))
		s.Avatars.Spawn(p, Avatar{Pos: fixed.Vec2{X: random.Between(low, high), Y: random.Between(low, high)}})
	}
	for p := range t.Left() {
		id, _ := s.Avatars.OwnedBy(p)
		s.Avatars.Remove(id)
	}
	stride := avatarSpeed.Mul(t.Seconds())
	for id, avatar := range s.Avatars.Simulated() {
		to := avatar.Pos.Add(t.Input(s.Avatars.Owner(id)).Move.Limit(fixed.One).Scale(stride))
		avatar.Pos = fixed.Vec2{X: to.X.Clamp(low, high), Y: to.Y.Clamp(low, high)}
	}
}

func allowMove(s *State, _ sametick.Entity, _, to fixed.Vec3) bool {
	return min(to.X, to.Y) >= 0 && max(to.X, to.Y) <= s.Side
}
