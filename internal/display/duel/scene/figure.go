package scene

import (
	"image/color"
	"math"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/display/draw"
)

// The joints of a pose. The lead hand and foot are the ones that attack.
const (
	head = iota
	shoulder
	hip
	leadHand
	rearHand
	leadFoot
	rearFoot
	joints
)

// pose has each joint in metres, ahead of the fighter's middle and above their feet.
type pose [joints]draw.Point

func newPose(xy ...float64) (p pose) {
	for i := range p {
		p[i] = draw.Point{X: xy[2*i], Y: xy[2*i+1]}
	}
	return p
}

var (
	stances = [...]pose{
		duel.Standing:  newPose(0.07, 1.64, 0.03, 1.38, -0.03, 0.86, 0.4, 1.36, 0.24, 1.24, 0.25, 0.07, -0.3, 0.07),
		duel.Crouching: newPose(0.16, 1.05, 0.08, 0.82, -0.12, 0.38, 0.44, 0.82, 0.3, 0.7, 0.3, 0.07, -0.28, 0.07),
		duel.Airborne:  newPose(0.12, 1.27, 0.05, 1.03, -0.06, 0.56, 0.4, 1.05, 0.22, 0.88, 0.16, 0.14, -0.22, 0.07),
	}
	lying = newPose(-0.85, 0.16, -0.58, 0.14, -0.08, 0.13, -0.15, 0.07, -1.05, 0.07, 0.62, 0.07, 0.74, 0.07)
)

// figure is how the fighter in one corner looks.
type figure struct {
	pose pose
	// health trails the fighter's, to show what a combo took.
	health float64
}

// follow eases towards the fighter's pose, quickly enough to show a jab's first active frame.
func (g *figure) follow(f *duel.Fighter, now, elapsed time.Duration) {
	want, share := poseOf(f, now), 1-math.Exp(-elapsed.Seconds()/0.018)
	for i := range g.pose {
		g.pose[i] = g.pose[i].Mix(want[i], share)
	}
	if f.Combo == 0 || f.Health == 0 {
		g.health -= 50 * elapsed.Seconds()
	}
	g.health = max(g.health, float64(f.Health))
}

func poseOf(f *duel.Fighter, now time.Duration) pose {
	p := stances[f.Stance]
	switch attack := f.Attack(); {
	case f.Action == duel.Down:
		// Against a wall it slides forward, to keep its head in the picture.
		behind := draw.Width/2/metre + f.Pos.X.Float()*float64(f.Facing)
		for i := range p {
			p[i] = lying[i].Plus(max(1.2-behind, 0), 0)
		}
	case attack != nil:
		p.strike(f, attack)
	case f.Action == duel.Reeling:
		p.lean(-0.3)
		p[leadHand], p[rearHand] = p[hip].Plus(0.3, 0.2), p[hip].Plus(-0.45, 0.1)
	case f.Action == duel.Blocking, f.Guard && f.Stance != duel.Airborne:
		p.lean(-0.08)
		p[leadHand], p[rearHand] = p[head].Plus(0.27, 0.02), p[head].Plus(0.22, -0.12)
	default:
		for _, joint := range [...]int{head, shoulder, hip, leadHand, rearHand} {
			p[joint].Y += 0.015 * math.Sin(now.Seconds()*7)
		}
	}
	if f.Action == duel.Free && f.Stance == duel.Standing && f.Vel.X != 0 {
		sin, cos := math.Sincos(f.Pos.X.Float() * float64(f.Facing) * 6)
		p[leadFoot] = p[leadFoot].Plus(0.2*sin-0.08, 0.12*max(cos, 0))
		p[rearFoot] = p[rearFoot].Plus(0.08-0.2*sin, 0.12*max(-cos, 0))
	}
	return p
}

func (p *pose) lean(by float64) {
	p[head].X += by
	p[shoulder].X += 0.65 * by
}

// strike winds up during the start-up, is at full reach while active, and draws back during the recovery.
func (p *pose) strike(f *duel.Fighter, a *duel.Attack) {
	frame, out := float64(f.Frame), 1.0
	if f.Frame < a.Startup {
		out = -0.2 * (frame + 1) / float64(a.Startup)
	} else if f.Frame >= a.Startup+a.Active {
		out = 1 - (frame-float64(a.Startup+a.Active))/float64(a.Recovery)
	}
	target := draw.Point{X: a.Reach.Float() - 0.05, Y: a.Height.Float()}
	if f.Action == duel.Light {
		p.lean(0.22 * out)
		p[hip].X += 0.06 * out
		p[leadHand] = p[leadHand].Mix(target, out)
		return
	}
	if out < 0 { // the knee comes up
		p[leadFoot] = p[leadFoot].Mix(p[hip].Plus(0.2, -0.3), -5*out)
		p.lean(0.5 * out)
		return
	}
	p[hip].X += 0.3 * out
	p[rearFoot].X += 0.3 * out
	p.lean(-0.2 * out)
	p[leadHand], p[rearHand] = p[leadHand].Plus(-0.15*out, 0), p[rearHand].Plus(-0.6*out, -0.1*out)
	p[leadFoot] = p[leadFoot].Mix(target, out)
}

// bend is the elbow or knee of a limb of two bones. The sign of bone picks the side.
func bend(from, to draw.Point, bone float64) draw.Point {
	half := from.Distance(to) / 2
	return from.Mix(to, 0.5).Towards(from.Bearing(to)+math.Pi/2, math.Copysign(math.Sqrt(max(bone*bone-half*half, 0)), bone))
}

func (s *Scene) drawFighter(f *duel.Fighter, owner sametick.Player) {
	p, joint, feet, paint := &s.pen, s.figure(f).pose, draw.At(f.Pos), s.colour(owner)
	place := func(at draw.Point) draw.Point { return onStage(feet.Plus(at.X*float64(f.Facing), at.Y)) }
	limb := func(from, to int, bone, width float64, paint color.NRGBA) {
		a, b, c := place(joint[from]), place(bend(joint[from], joint[to], bone)), place(joint[to])
		p.Line(width+0.14, draw.Mixed(paint, draw.Black, 0.65), a, b, c)
		p.Line(width, paint, a, b, c)
		p.Disc(c, 0.68*width, draw.Mixed(paint, draw.White, 0.55))
	}
	if f.Freeze > 0 && (f.Action == duel.Reeling || f.Action == duel.Down) {
		paint = draw.Mixed(paint, draw.White, 0.7)
	}
	shade, under, spread := draw.Mixed(paint, draw.Black, 0.4), onStage(draw.Point{X: feet.X}), 1.4/(1+feet.Y)
	p.Line(0.5, draw.Faded(draw.Black, 0.55), under.Plus(-spread, 0.05), under.Plus(spread, 0.05))
	p.Glow(place(joint[hip]), 5, draw.Faded(paint, 0.13))

	limb(shoulder, rearHand, -0.3, 0.5, shade)
	limb(hip, rearFoot, 0.44, 0.66, shade)
	limb(hip, leadFoot, 0.44, 0.66, paint)
	p.Line(1.15, paint, place(joint[hip].Mix(joint[shoulder], 0.1)), place(joint[hip].Mix(joint[shoulder], 0.9)))
	face := joint[head]
	p.Disc(place(face), 0.66, paint)
	p.Line(0.2, draw.Black, place(face.Plus(0.03, 0.02)), place(face.Plus(0.13, 0.02)))
	flutter := 0.03 * math.Sin(s.now.Seconds()*9+feet.X)
	p.Line(0.14, draw.White, place(face.Plus(0.12, 0.09)), place(face.Plus(-0.15, 0.06)), place(face.Plus(-0.3, flutter)), place(face.Plus(-0.42, -flutter)))
	limb(shoulder, leadHand, -0.3, 0.5, paint)
	if f.Action == duel.Blocking {
		ahead := math.Pi / 2 * float64(1-f.Facing)
		p.Arc(place(joint[shoulder]), 2.1, ahead-0.8, ahead+0.8, 0.16, draw.Faded(draw.White, 0.7))
	}
	if owner == s.me {
		p.Text(under.Plus(0, 1.1), 0.6, draw.Centre, "YOU", draw.Own)
	}
}
