package duel

import "github.com/sametick/sametick/fixed"

const (
	// edge is how far from mid-stage a fighter's middle can get.
	edge = 440 * cm
	// halfWidth is half the width of a body.
	halfWidth = 32 * cm

	standingHeight, crouchingHeight, airborneHeight = 180 * cm, 120 * cm, 140 * cm
	// clearance is how far above the other a fighter must be to pass over.
	clearance = 110 * cm

	// Speeds are for a frame.
	walkSpeed, backSpeed = 5 * cm, 4 * cm
	jumpSpeed            = 17 * cm
	gravity              = 9 * cm / 10
	friction             = cm

	// inputBuffer is how many frames early a button may be pressed.
	inputBuffer = 6
)

func (f *Fighter) height() fixed.Num {
	return [...]fixed.Num{Standing: standingHeight, Crouching: crouchingHeight, Airborne: airborneHeight}[f.Stance]
}

// act runs one frame of a fighter, apart from the opponent.
func (f *Fighter) act(in Input) {
	switch {
	case in.Heavy:
		f.Queued, f.Patience = Heavy, inputBuffer
	case in.Light:
		f.Queued, f.Patience = Light, inputBuffer
	}
	f.Guard = in.X == -f.Facing
	if f.Freeze > 0 {
		f.Freeze--
		return
	}
	f.carryOn()
	if f.Stance != Airborne {
		f.Vel.X -= f.Vel.X.Clamp(-friction, friction)
		f.steer(in)
	}
	if f.Action == Free && f.Queued != Free {
		f.Action, f.Frame, f.Spent, f.Queued = f.Queued, 0, false, Free
		if f.Stance != Airborne {
			f.Vel.X = 0
		}
	}
	if f.Patience -= min(f.Patience, 1); f.Patience == 0 {
		f.Queued = Free
	}
	f.move()
}

// carryOn advances an attack or a stun, and frees the fighter at its end.
func (f *Fighter) carryOn() {
	if a := f.Attack(); a != nil {
		if f.Frame++; f.Frame == a.Startup+a.Active+a.Recovery {
			f.Action, f.Frame = Free, 0
		}
	} else if f.Action == Reeling || f.Action == Blocking {
		if f.Stun -= min(f.Stun, 1); f.Stun == 0 {
			f.Action, f.Combo = Free, 0
		}
	}
}

// steer follows the stick on the ground. One who is blocking may only change between high and low.
func (f *Fighter) steer(in Input) {
	if f.Action != Free && f.Action != Blocking {
		return
	}
	if f.Stance = Standing; in.Y < 0 {
		f.Stance = Crouching
	}
	switch {
	case f.Action == Blocking:
	case in.Y < 0:
		f.Vel.X = 0
	case in.Y > 0:
		f.Stance, f.Vel = Airborne, fixed.Vec2{X: fixed.Num(in.X) * walkSpeed, Y: jumpSpeed}
	case f.Guard:
		f.Vel.X = fixed.Num(in.X) * backSpeed
	default:
		f.Vel.X = fixed.Num(in.X) * walkSpeed
	}
}

func (f *Fighter) move() {
	f.Pos = f.Pos.Add(f.Vel)
	f.Pos.X = f.Pos.X.Clamp(-edge, edge)
	if f.Stance != Airborne {
		return
	}
	if f.Vel.Y -= gravity; f.Pos.Y <= 0 {
		if f.Attack() != nil { // landing cuts an attack short
			f.Action, f.Frame = Free, 0
		}
		f.Pos.Y, f.Vel.Y, f.Stance = 0, 0, Standing
	}
}

// jostle keeps two bodies apart, and turns them to face each other.
func jostle(a, b *Fighter) {
	// Of two in the same place, as against a wall, the one who faces right counts as on the left.
	if a.Pos.X > b.Pos.X || a.Pos.X == b.Pos.X && a.Facing < b.Facing {
		a, b = b, a
	}
	if b.Pos.X-a.Pos.X < 2*halfWidth && (a.Pos.Y-b.Pos.Y).Abs() < clearance {
		middle := ((a.Pos.X + b.Pos.X) / 2).Clamp(halfWidth-edge, edge-halfWidth)
		a.Pos.X, b.Pos.X = middle-halfWidth, middle+halfWidth
	}
	a.turn(1)
	b.turn(-1)
}

func (f *Fighter) turn(facing int8) {
	if f.Action == Free && f.Stance != Airborne {
		f.Facing = facing
	}
}
