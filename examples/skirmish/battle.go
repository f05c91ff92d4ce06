package skirmish

import (
	"time"

	"github.com/sametick/sametick/fixed"
)

// The rules that a renderer shows.
const (
	// FullHealth is a new unit's. Each shot takes one.
	FullHealth = 4
	// Reload is the time from one of a unit's shots to the next.
	Reload = 700 * time.Millisecond
)

const (
	gunRange   = 3 * fixed.One
	marchSpeed = 4 * fixed.One // a second
	lookEvery  = 300 * time.Millisecond
	// elbowRoom is how near two units get before they push each other apart.
	elbowRoom = fixed.One * 6 / 10
	// atPost is how near to its post a unit that was told to move starts to fire again.
	atPost = fixed.One
)

// battle has each unit fire and move. All go by where the others stood as the
// tick began, and one that is killed still acts, so their order favours nobody.
func (s *State) battle(t *tick, g *grid, armies *camps) {
	stride, reload, look := marchSpeed.Mul(t.Seconds()), uint16(t.Ticks(Reload)), uint16(t.Ticks(lookEvery))
	for i := range g.spots {
		me := &g.spots[i]
		u, army := me.unit, armies[me.camp]
		goal := &army.Goals[u.Squad()]
		way := s.within(goal.To.Add(u.Post), 0).Sub(u.Pos)
		fights := goal.Attack || max(way.X.Abs(), way.Y.Abs()) < atPost
		u.Engaged = u.Engaged && fights
		if u.Reload -= min(u.Reload, 1); u.Reload == 0 {
			u.Engaged, u.Reload = false, look
			if fights && g.fire(me, army) {
				u.Engaged, u.Reload = true, reload
			}
		}
		if u.Engaged {
			way = fixed.Vec2{}
		}
		u.Pos = s.within(u.Pos.Add(way.Limit(stride)).Add(g.crowding(me, stride)), 0)
	}
}

// fire shoots the nearest enemy in range, and reports whether there was one.
func (g *grid) fire(me *spot, army *Army) bool {
	reach := steps(gunRange)
	var target *spot
	least, q := int64(reach)*int64(reach), g.around(me.x, me.y, reach)
	for row := q.top; row <= q.bottom; row++ {
		others := g.row(q, row)
		for i := range others {
			if other := &others[i]; other.camp != me.camp && other.squared(me.x, me.y) < least {
				target, least = other, other.squared(me.x, me.y)
			}
		}
	}
	if target == nil {
		return false
	}
	me.unit.Aim = fixed.Vec2{X: fixed.Num(target.x) << stepShift, Y: fixed.Num(target.y) << stepShift}
	if target.unit.Health == 1 {
		army.Kills++
	}
	target.unit.Health -= min(target.unit.Health, 1)
	return true
}

// crowding is the push on a unit from those that stand too near, up to most along each axis.
func (g *grid) crowding(me *spot, most fixed.Num) fixed.Vec2 {
	reach := steps(elbowRoom)
	room, q := int64(reach)*int64(reach), g.around(me.x, me.y, reach)
	var x, y int64
	for row := q.top; row <= q.bottom; row++ {
		others := g.row(q, row)
		for i := range others {
			if overlap := room - others[i].squared(me.x, me.y); overlap > 0 {
				x, y = x+int64(me.x-others[i].x)*overlap, y+int64(me.y-others[i].y)*overlap
			}
		}
	}
	return fixed.Vec2{X: (fixed.Num(x/room) << stepShift).Clamp(-most, most), Y: (fixed.Num(y/room) << stepShift).Clamp(-most, most)}
}
