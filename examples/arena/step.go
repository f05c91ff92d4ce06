package arena

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// The rules that a renderer shows.
const (
	// FullHealth is a new ship's.
	FullHealth = 100
	// BlastRadius is how far a rocket's blast reaches, in metres.
	BlastRadius = 3 * fixed.One
	// KillsToWin end a round.
	KillsToWin = 10
	// GunReload is the least time between a ship's shots.
	GunReload = 180 * time.Millisecond
	// RocketReload is the least time between its rockets.
	RocketReload = 2500 * time.Millisecond
	// RespawnTime is how long a ship stays dead.
	RespawnTime = 2 * time.Second
)

const (
	topSpeed     = 9 * fixed.One  // a second
	acceleration = 55 * fixed.One // a second squared
	gunDamage    = 17
	rocketSpeed  = 19 * fixed.One
	blastDamage  = 80
	blastPush    = 24 * fixed.One
	shieldTime   = 2500 * time.Millisecond
	healAfter    = 3 * time.Second
	healEvery    = 400 * time.Millisecond
	healAmount   = 10
)

type tick = sametick.Tick[Input]

func step(s *State, t *tick) {
	for _, p := range t.Joined() {
		name := cmp.Or(t.Identity(p).Name, "Pilot "+strconv.Itoa(int(p)))
		s.Pilots.Spawn(p, Pilot{Name: name})
		s.respawn(t, s.Ships.Spawn(p, Ship{}))
	}
	for p := range t.Left() {
		ship, _ := s.Ships.OwnedBy(p)
		pilot, _ := s.Pilots.OwnedBy(p)
		s.Ships.Remove(ship)
		s.Pilots.Remove(pilot)
	}
	for p, say := range s.Chat.All() {
		if text := strings.TrimSpace(say.Text); text != "" && t.Decides(sametick.Entity{}) {
			s.Lines.Emit(sametick.Entity{}, Line{From: p, Text: text})
		}
	}
	s.suffer(t)
	for id, ship := range s.Ships.Simulated() {
		s.tend(t, id, ship)
		if ship.Health > 0 {
			s.fly(t, id, ship)
		}
	}
	for id, rocket := range s.Rockets.Simulated() {
		s.cruise(t, id, rocket)
	}
	if t.Decides(sametick.Entity{}) {
		s.look(t)
	}
}

// tend runs a ship's timers.
func (s *State) tend(t *tick, id sametick.Entity, ship *Ship) {
	ship.GunReload -= min(ship.GunReload, 1)
	ship.RocketReload -= min(ship.RocketReload, 1)
	if ship.Timer -= min(ship.Timer, 1); ship.Timer > 0 {
		return
	}
	switch ship.Shielded = false; {
	case ship.Health == 0:
		s.respawn(t, id)
	case ship.Health < FullHealth:
		ship.Health, ship.Timer = min(ship.Health+healAmount, FullHealth), uint16(t.Ticks(healEvery))
	}
}

func (s *State) respawn(t *tick, id sametick.Entity) {
	ship, random := s.Ships.Get(id), t.Rand(id.Key())
	*ship = Ship{Health: FullHealth, Shielded: true, Timer: uint16(t.Ticks(shieldTime))}
	for !s.clear(ship.Pos) {
		ship.Pos = fixed.Vec2{X: random.Between(0, Width), Y: random.Between(0, Height)}
	}
	s.Ships.Teleport(id)
}

func (s *State) fly(t *tick, id sametick.Entity, ship *Ship) {
	owner := s.Ships.Owner(id)
	in := t.Input(owner)
	ship.Aim = in.Aim
	if (in.Fire || in.Hold) && ship.GunReload == 0 {
		ship.GunReload = uint16(t.Ticks(GunReload))
		dir := fixed.Dir(in.Aim)
		target, length := s.firstShip(owner, ship.Pos, dir, s.reach(ship.Pos, dir))
		s.Shots.Emit(id, Shot{Aim: in.Aim, Length: length})
		if target != (sametick.Entity{}) {
			s.Hits.Emit(id, Hit{Target: target})
			s.measureAim(t, owner, ship.Pos, dir, target)
			s.introduce(t, id, target)
			s.Blows.Post(id, target, blow{By: owner, Damage: gunDamage})
			s.suffer(t)
		}
	}
	if in.Rocket && ship.RocketReload == 0 {
		ship.RocketReload = uint16(t.Ticks(RocketReload))
		s.Rockets.SpawnPredicted(owner, 0, Rocket{Pos: ship.Pos, Heading: in.Aim})
	}
	wanted := in.Move.Limit(fixed.One).Scale(topSpeed)
	ship.Vel = ship.Vel.Add(wanted.Sub(ship.Vel).Limit(acceleration.Mul(t.Seconds())))
	s.slide(ship, ship.Vel.Scale(t.Seconds()))
}

// firstShip finds the ship that a ray meets within length, among the ships as
// the shooter saw them, and how far the ray gets.
func (s *State) firstShip(shooter sametick.Player, from, dir fixed.Vec2, length fixed.Num) (sametick.Entity, fixed.Num) {
	var target sametick.Entity
	own, _ := s.Ships.OwnedBy(shooter)
	for id, ship := range s.Ships.SeenBy(shooter).All() {
		if distance, ok := strikes(from, dir, ship.Pos); ok && distance < length && id != own && ship.Health > 0 {
			target, length = id, distance
		}
	}
	return target, length
}

func (s *State) cruise(t *tick, id sametick.Entity, rocket *Rocket) {
	owner, dir, stride := s.Rockets.Owner(id), fixed.Dir(rocket.Heading), rocketSpeed.Mul(t.Seconds())
	_, length := s.firstShip(owner, rocket.Pos, dir, min(s.reach(rocket.Pos, dir), stride))
	if rocket.Pos = rocket.Pos.Add(dir.Scale(length)); length == stride {
		return
	}
	// Stepping back keeps the blast on its own side of a wall.
	centre := rocket.Pos.Sub(dir.Scale(fixed.One / 16))
	var caught sametick.Entity
	for target, seen := range s.Ships.SeenBy(owner).All() {
		away, ship := seen.Pos.Sub(centre), s.Ships.Get(target)
		if s.Harmless || ship == nil || seen.Health == 0 || away.Len() >= BlastRadius || s.reach(centre, away.Unit()) < away.Len() {
			continue
		}
		rocket.watchers.add(seatOf(s.Ships.Owner(target)))
		if s.Ships.Owner(target) != owner {
			caught = target
		}
		force := fixed.One - away.Len().Div(BlastRadius)
		s.Blows.Post(id, target, blow{By: owner, Damage: uint8((blastDamage * force).Round()), Push: away.Unit().Scale(blastPush.Mul(force))})
	}
	if caught != (sametick.Entity{}) {
		s.Splashes.EmitTo(id, Hit{Target: caught}, owner)
	}
	s.suffer(t)
	s.Blasts.Emit(id, Blast{At: rocket.Pos})
	s.Rockets.Remove(id)
}

// suffer takes the blows to the ships that are simulated here, and the deaths
// if this is the host. Under owners, others' arrive a moment after they were dealt.
func (s *State) suffer(t *tick) {
	for id, b := range s.Blows.Take() {
		ship := s.Ships.Get(id)
		if ship == nil {
			continue
		}
		if ship.Vel = ship.Vel.Add(b.Push); s.Ships.Owner(id) != b.By { // one's own rocket only pushes
			s.hurt(t, id, ship, b)
		}
	}
	for _, kill := range s.Deaths.Take() {
		s.score(kill)
	}
}

// hurt is left to the ship's decider: a predicted hit shows as an event, and a
// predicted death would be too much to take back.
func (s *State) hurt(t *tick, id sametick.Entity, ship *Ship, b blow) {
	if !t.Decides(id) || s.Harmless || ship.Health == 0 || ship.Shielded {
		return
	}
	if ship.Health -= min(ship.Health, b.Damage); ship.Health > 0 {
		ship.Timer = uint16(t.Ticks(healAfter))
		return
	}
	ship.Vel, ship.Timer = fixed.Vec2{}, uint16(t.Ticks(RespawnTime))
	s.Deaths.Post(id, sametick.Entity{}, Kill{Killer: b.By, Victim: s.Ships.Owner(id)})
}

func (s *State) score(kill Kill) {
	kill.Wins = false // that is for the host to say
	if _, victim := s.Pilots.OwnedBy(kill.Victim); victim != nil {
		victim.Deaths++
	}
	if _, killer := s.Pilots.OwnedBy(kill.Killer); killer != nil {
		if killer.Kills++; killer.Kills == KillsToWin {
			killer.Wins++
			kill.Wins = true
			for _, pilot := range s.Pilots.All() {
				pilot.Kills, pilot.Deaths = 0, 0
			}
		}
	}
	s.Kills.Emit(sametick.Entity{}, kill)
}
