package duel

import "github.com/sametick/sametick/fixed"

const cm = fixed.One / 100

// Attack is the frame data of one move.
type Attack struct {
	// It can hit only during its Active frames, which follow those of its Startup.
	Startup, Active, Recovery uint8
	Damage                    uint8
	// HitStun and BlockStun are how long the opponent then cannot act.
	HitStun, BlockStun uint8
	// Reach is how far ahead of the fighter's middle it hits, and Height how far above their feet.
	Reach, Height fixed.Num
	// Push is the speed at which it sends the opponent back.
	Push fixed.Num
}

// attacks has a light and a heavy one for each stance. A standing jab passes over
// a crouch. An attack from a crouch must be blocked crouching, and one from the air standing.
var attacks = [...][2]Attack{
	Standing: {
		{Startup: 4, Active: 3, Recovery: 8, Damage: 6, HitStun: 16, BlockStun: 9, Reach: 85 * cm, Height: 145 * cm, Push: 7 * cm},
		{Startup: 11, Active: 4, Recovery: 20, Damage: 15, HitStun: 25, BlockStun: 15, Reach: 120 * cm, Height: 115 * cm, Push: 13 * cm},
	},
	Crouching: {
		{Startup: 5, Active: 3, Recovery: 10, Damage: 5, HitStun: 15, BlockStun: 9, Reach: 85 * cm, Height: 55 * cm, Push: 7 * cm},
		{Startup: 12, Active: 4, Recovery: 25, Damage: 13, HitStun: 28, BlockStun: 14, Reach: 130 * cm, Height: 15 * cm, Push: 11 * cm},
	},
	Airborne: {
		{Startup: 4, Active: 8, Recovery: 8, Damage: 7, HitStun: 16, BlockStun: 10, Reach: 75 * cm, Height: 70 * cm, Push: 6 * cm},
		{Startup: 8, Active: 6, Recovery: 14, Damage: 14, HitStun: 22, BlockStun: 14, Reach: 95 * cm, Height: 25 * cm, Push: 10 * cm},
	},
}

const (
	// limbRadius is half the thickness of an arm or a leg that attacks.
	limbRadius = 12 * cm
	// The frames for which a hit freezes both fighters.
	lightFreeze, heavyFreeze = 4, 8
	// chipShare divides the damage of a heavy attack that is blocked.
	chipShare = 6
)

// Attack returns the move that f is in the middle of, or nil.
func (f *Fighter) Attack() *Attack {
	if f.Action != Light && f.Action != Heavy {
		return nil
	}
	return &attacks[f.Stance][f.Action-Light]
}

// blow is an attack that has met its target.
type blow struct {
	*Attack
	Hit
	// way is the direction in which it pushes.
	way fixed.Num
}

// trade finds both fighters' blows before it lands either, so that neither corner has the edge.
func (s *State) trade(t *tick, left, right contender) {
	first, second := s.swing(left, right), s.swing(right, left)
	s.land(t, first, left, right)
	s.land(t, second, right, left)
}

// swing tests an attack against the target's body where the attacker saw it.
func (s *State) swing(attacker, target contender) blow {
	a := attacker.Attack()
	if a == nil || attacker.Spent || attacker.Frame < a.Startup || attacker.Frame >= a.Startup+a.Active {
		return blow{}
	}
	seen, ok := s.Fighters.SeenBy(attacker.player).Get(target.id)
	way := fixed.Num(attacker.Facing)
	ahead, height := (seen.Pos.X-attacker.Pos.X)*way, attacker.Pos.Y+a.Height
	if !ok || ahead < -halfWidth || ahead > a.Reach+halfWidth || height+limbRadius < seen.Pos.Y || height-limbRadius > seen.Pos.Y+seen.height() {
		return blow{}
	}
	at := fixed.Vec2{X: attacker.Pos.X + way*min(a.Reach, ahead), Y: height}
	return blow{a, Hit{At: at, Heavy: attacker.Action == Heavy, Blocked: target.blocks(attacker.Stance)}, way}
}

// blocks reports whether f stops an attack that comes from a stance.
func (f *Fighter) blocks(from Stance) bool {
	if !f.Guard || f.Stance == Airborne || f.Action != Free && f.Action != Blocking {
		return false
	}
	return from == Standing || (from == Crouching) == (f.Stance == Crouching)
}

func (s *State) land(t *tick, b blow, attacker, target contender) {
	if b.Attack == nil {
		return
	}
	s.Hits.Emit(attacker.id, b.Hit)
	freeze := uint8(lightFreeze)
	if b.Heavy {
		freeze = heavyFreeze
	}
	attacker.Spent, attacker.Freeze = true, max(attacker.Freeze, freeze)
	if target.Pos.X*b.way >= edge && attacker.Stance != Airborne { // the wall pushes back
		attacker.Vel.X = -b.way * b.Push
	}
	if t.Decides(target.id) {
		target.Freeze = max(target.Freeze, freeze)
		target.suffer(b)
	}
}

func (f *Fighter) suffer(b blow) {
	f.Vel.X, f.Frame = b.way*b.Push, 0
	if b.Blocked {
		f.Action, f.Stun = Blocking, b.BlockStun
		if b.Heavy { // chip damage wins no round
			f.Health -= min(b.Damage/chipShare, max(f.Health, 1)-1)
		}
		return
	}
	f.Action, f.Stun, f.Queued = Reeling, b.HitStun, Free
	f.Combo++
	if f.Health -= min(f.Health, b.Damage); f.Health == 0 {
		f.Action, f.Stance = Down, Airborne
	}
	if f.Stance == Airborne {
		f.Vel = fixed.Vec2{X: b.way * walkSpeed, Y: jumpSpeed / 2}
	}
}
