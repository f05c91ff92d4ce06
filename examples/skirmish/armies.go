package skirmish

import (
	"math/bits"
	"strconv"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

const (
	// A formation is a sunflower: each post turns by the golden angle from the last,
	// and lies spacing times the root of its rank from the middle.
	goldenAngle = fixed.Pi * 763_932 / 1_000_000
	spacing     = fixed.One * 45 / 100
)

// muster disbands the armies of those who left, raises them for those who have
// none, and shares out the units anew.
func (s *State) muster(t *tick) {
	changed := len(t.Joined()) > 0
	for p := range t.Left() {
		if id, army := s.Armies.OwnedBy(p); army != nil {
			s.resize(p, army, 0)
			s.Armies.Remove(id)
			s.lowerFlags(p)
			changed = true
		}
	}
	if !changed {
		return
	}
	for _, p := range t.Players() {
		if _, army := s.Armies.OwnedBy(p); army == nil && s.Armies.Len() < MaxArmies {
			s.raise(p, t.Identity(p).Name)
		}
	}
	left, armies := s.Strength, int32(s.Armies.Len())
	for id, army := range s.Armies.All() {
		s.resize(s.Armies.Owner(id), army, left/armies)
		left, armies = left-army.Size, armies-1
	}
}

func (s *State) raise(p sametick.Player, name string) {
	if name == "" {
		name = "General " + strconv.Itoa(int(p))
	}
	var taken uint32
	for _, army := range s.Armies.All() {
		taken |= 1 << army.Camp
	}
	army := Army{Name: name, Camp: uint8(bits.TrailingZeros32(^taken))}
	// With its bits reversed, each camp's number falls in the widest gap that those before it leave.
	dir := fixed.Dir(fixed.Pi + 2*fixed.Pi*fixed.Num(bits.Reverse8(army.Camp))/256)
	dir = dir.Scale(fixed.One.Div(max(dir.X.Abs(), dir.Y.Abs()))) // out to the edge, and clear of the flags
	army.Home = s.place(50+(dir.X*41).Round(), 50+(dir.Y*36).Round())
	for squad := range army.Goals {
		army.Goals[squad] = Goal{To: s.tent(&army, squad), Attack: true}
	}
	s.Armies.Spawn(p, army)
}

// place is a point given in hundredths of the field's width and height.
func (s *State) place(x, y int) fixed.Vec2 {
	return fixed.Vec2{X: s.Field.X / 100 * fixed.Num(x), Y: s.Field.Y / 100 * fixed.Num(y)}
}

// tent is where in its camp a squad's units appear.
func (s *State) tent(army *Army, squad int) fixed.Vec2 {
	return army.Home.Add(fixed.Dir(2 * fixed.Pi / Squads * fixed.Num(squad)).Scale(s.Field.Y / 13))
}

// resize sends home the units in the highest slots, or recruits more.
func (s *State) resize(p sametick.Player, army *Army, size int32) {
	if size < army.Size {
		for id, u := range s.Units.All() {
			if u.Camp == army.Camp && int32(u.Slot) >= size {
				s.Units.Remove(id)
			}
		}
	}
	for slot := army.Size; slot < size; slot++ {
		s.recruit(p, army, uint16(slot))
	}
	army.Size = size
}

func (s *State) recruit(p sametick.Player, army *Army, slot uint16) {
	rank := fixed.Num(slot / Squads)
	u := Unit{Post: fixed.Dir(rank * goldenAngle).Scale(formationRadius(int(rank))), Slot: slot, Camp: army.Camp, Health: FullHealth}
	u.Pos = s.within(s.tent(army, u.Squad()).Add(u.Post), 0)
	u.Reload = slot % 6 // so that they do not all look on one tick
	s.Units.Spawn(p, u)
}

func formationRadius(rank int) fixed.Num { return (fixed.Int(rank) + fixed.Half).Sqrt().Mul(spacing) }

// squadRadius is how far the formation of one of the army's squads reaches.
func (a *Army) squadRadius() fixed.Num { return formationRadius(int(a.Size / Squads)) }

// within is the nearest point that is a margin inside the field.
func (s *State) within(p fixed.Vec2, margin fixed.Num) fixed.Vec2 {
	return fixed.Vec2{X: p.X.Clamp(margin, s.Field.X-margin), Y: p.Y.Clamp(margin, s.Field.Y-margin)}
}

// obey gives one squad the order's place, and several a ring around it.
func (s *State) obey(army *Army, order Order) {
	count, radius := bits.OnesCount8(order.Squads), army.squadRadius()
	if count == 0 {
		return
	}
	var ring fixed.Num
	if count > 1 {
		ring = (radius + spacing).Div((fixed.Pi / fixed.Num(count)).Sin())
	}
	centre, turn := s.within(order.To, min(ring+radius, s.Field.Y/2)), fixed.Num(0)
	for squad := range army.Goals {
		if order.Squads>>squad&1 != 0 {
			army.Goals[squad] = Goal{To: centre.Add(fixed.Dir(turn).Scale(ring)), Attack: order.Attack}
			turn += 2 * fixed.Pi / fixed.Num(count)
		}
	}
}

func (s *State) replaceFallen(armies *camps) {
	for id, u := range s.Units.All() {
		if u.Health == 0 {
			s.Falls.Emit(id, Fall{At: u.Pos, Camp: u.Camp})
			s.recruit(s.Units.Owner(id), armies[u.Camp], u.Slot)
			s.Units.Remove(id)
		}
	}
}
