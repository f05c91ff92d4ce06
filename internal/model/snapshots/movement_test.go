package snapshots

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

type runner struct {
	Pos [2]float64 `net:"precision=0.01,position"`
}

type field struct {
	Runners sametick.Table[runner]
	Stones  sametick.Table[runner]
}

// topSpeed is the OwnerSpeed of a stadium. A Step on the host goes at half of it.
const topSpeed = 12

// stadium is a match whose owners move their own rows.
type stadium struct {
	*rig
	field *field
	// onClient moves a row in a client's Step, in place of the host's rule.
	onClient func(r *runner, in pad, tick uint64)
	wall     float64 // that AllowMove keeps rows short of, if it is not zero
}

func newStadium(t testing.TB, seed uint64, rows int, configure ...func(*session.HostConfig)) *stadium {
	m := &stadium{}
	g := &sametick.Game[field, pad]{Name: "stadium", Step: func(s *field, t *sametick.Tick[pad]) {
		for _, p := range t.Joined() {
			for range rows {
				s.Runners.Spawn(p, runner{})
			}
		}
		for id, r := range s.Runners.Simulated() {
			if in := t.Input(s.Runners.Owner(id)); m.onClient != nil && !t.Decides(id) {
				m.onClient(r, in, t.Number())
			} else {
				r.Pos[0] += float64(in.Move) * 0.1
			}
		}
	}}
	g.Setup = func(s *field, _ *sametick.Setup) error {
		s.Runners.Replicate(sametick.Replication{OwnerSpeed: fixed.Int(topSpeed)})
		return nil
	}
	g.AllowMove = func(_ *field, _ sametick.Entity, _, to fixed.Vec3) bool { return m.wall == 0 || to.X.Float() < m.wall }
	m.rig, m.field = newRigOf(t, g, seed, configure...)
	return m
}

func (m *stadium) onHost(s *seat) *[2]float64 {
	_, r := m.field.Runners.OwnedBy(s.me())
	return &r.Pos
}

func shownTo(s *seat) [2]float64 {
	_, r := viewOf[field](s).Runners.OwnedBy(s.me())
	return r.Pos
}

// wantRest lets go of the input, and wants host and client to agree from soon after on.
func (m *stadium) wantRest(s *seat, what string) {
	m.t.Helper()
	s.input.Move = 0
	m.run(2 * time.Second)
	corrections, at := s.Stats().Corrections, *m.onHost(s)
	m.run(2 * time.Second)
	if more := s.Stats().Corrections - corrections; s.err != nil || more > 0 || *m.onHost(s) != at || shownTo(s) != at {
		m.t.Errorf("%s: the host went from %v to %v, and the client is at %v after %d more corrections (%v)", what, at, *m.onHost(s), shownTo(s), more, s.err)
	}
}

func swerve(r *runner, in pad, _ uint64) {
	r.Pos[0], r.Pos[1] = r.Pos[0]+float64(in.Move)*0.15, r.Pos[1]+float64(in.Move)*0.12
}

func TestAnOwnerWithinTheSpeedIsNeverCorrected(t *testing.T) {
	links := []string{"lan", "delay=60ms,jitter=25ms,loss=20%,burst=4,reorder=5%,dup=5%", "bungie"}
	for seed := range seeds(12) {
		m := newStadium(t, seed, 1, withTimeDelay(time.Duration(seed%2)*time.Second))
		m.onClient = swerve
		s := m.join(links[(seed+1)%3])
		m.join("delay=250ms")
		s.frame = state.TickLength([]int{60, 24, 144, 10}[seed%4])
		for i := range 20 {
			s.input.Move = [...]int8{1, 1, -1, 1, 0}[i%5]
			m.run(500 * time.Millisecond)
		}
		if m.wantRest(s, "swerving"); s.Stats().Corrections != 0 || m.onHost(s)[1] < 20 {
			t.Errorf("seed %d: %d corrections on the way to %v", seed, s.Stats().Corrections, *m.onHost(s))
		}
	}
}

func TestAnOwnerWhoMovesThroughAnOutageIsBroughtToAgree(t *testing.T) {
	for _, outage := range []time.Duration{300 * time.Millisecond, 900 * time.Millisecond, 2 * time.Second, 5 * time.Second} {
		m := newStadium(t, 1, 1)
		m.onClient = swerve
		s := m.join("delay=40ms")
		s.input.Move = 1
		m.run(time.Second)
		s.link.Set(m.now, m.spec("loss=100%"))
		m.run(outage)
		s.link.Set(m.now, m.spec("delay=40ms"))
		m.run(2 * time.Second)
		if m.wantRest(s, outage.String()); outage < time.Second && s.Stats().Corrections > 0 || s.Stats().Corrections > 2 {
			t.Errorf("an outage of %v took %d corrections", outage, s.Stats().Corrections)
		}
	}
}

func TestMovesThatAreNotAllowedAreCorrected(t *testing.T) {
	for name, c := range map[string]struct {
		step, wall, furthest float64
	}{
		"a speed hack": {step: 0.6, furthest: 3.3 * topSpeed},
		"a teleport":   {step: 1000},
		"NaN":          {step: math.NaN()},
		"infinity":     {step: math.Inf(1)},
		"a wall":       {step: 0.1, wall: 5, furthest: 5},
	} {
		for _, link := range []string{"lan", "delay=80ms,jitter=10ms,loss=10%"} {
			m := newStadium(t, 1, 1)
			m.wall, m.onClient = c.wall, func(r *runner, in pad, _ uint64) {
				if in.Move != 0 {
					r.Pos[0] += c.step
				}
			}
			s, last := m.join(link), 0.0
			m.onTick = func() {
				x := m.onHost(s)[0]
				if allowed := x >= last && x <= c.furthest; !allowed {
					t.Fatalf("%s over %s: the host went from %v to %v", name, link, last, x)
				}
				last = x
			}
			s.input.Move = 1
			m.run(3 * time.Second)
			if m.wantRest(s, name+" over "+link); s.Stats().Corrections == 0 {
				t.Errorf("%s over %s was never corrected", name, link)
			}
		}
	}
}

func TestAHostsMoveReachesTheOwnerOnce(t *testing.T) {
	for _, how := range []string{"a Teleport between ticks", "a move between ticks", "a move in AfterTick"} {
		for seed := range seeds(3) {
			var pending func()
			m := newStadium(t, seed, 1, withHooks(sametick.Hooks[field]{AfterTick: func(*field, uint64) {
				if pending != nil {
					pending()
					pending = nil
				}
			}}))
			m.onClient = swerve
			s := m.join("delay=70ms,jitter=10ms,loss=20%")
			s.input.Move = 1
			m.run(time.Second)
			id, r := m.field.Runners.OwnedBy(s.me())
			switch how {
			case "a move in AfterTick":
				pending = func() { m.onHost(s)[0] = 500 }
			case "a Teleport between ticks":
				m.field.Runners.Teleport(id)
				fallthrough
			default:
				r.Pos[0] = 500
			}
			m.run(2 * time.Second)
			if m.wantRest(s, how); m.onHost(s)[0] < 510 || s.Stats().Corrections > 2 {
				t.Errorf("%s, seed %d: the row is at %v after %d corrections", how, seed, *m.onHost(s), s.Stats().Corrections)
			}
		}
	}
}

func TestATeleportInStepOverrulesTheOwner(t *testing.T) {
	g := walkAnd(func(s *board, t *tick) {
		if id, m := s.Movers.OwnedBy(1); t.Number() == 200 && t.Decides(id) {
			m.X = fixed.Int(500)
			s.Movers.Teleport(id)
		}
	})
	g.Setup = replicating(sametick.Replication{OwnerSpeed: fixed.Int(7)}, sametick.Replication{})
	r := newRig(t, g, 1)
	s := r.join("delay=70ms,loss=10%")
	s.input.Move = 1
	r.run(3 * time.Second)
	s.input.Move = 0
	if r.run(time.Second); r.truth(s).X < fixed.Int(505) || s.sees(s).X != r.truth(s).X || s.Stats().Corrections != 1 {
		t.Errorf("the host has %v and the client %v, after %d corrections", r.truth(s).X, s.sees(s).X, s.Stats().Corrections)
	}
}

func TestTheHostMovesTheRowsOfAClientThatDoesNotPredict(t *testing.T) {
	m := newStadium(t, 1, 1)
	s := m.join("delay=40ms,loss=5%")
	for i, off := range []sametick.Techniques{sametick.Predict, 0, sametick.Predict} {
		s.SetOff(off)
		s.input.Move = 1
		m.run(2 * time.Second)
		if m.wantRest(s, off.String()); math.Abs(m.onHost(s)[0]-float64(12*(i+1))) > 1 {
			t.Errorf("after walk %d the row is at %v", i+1, *m.onHost(s))
		}
	}
}

func TestTheHostMovesTheRowsThatAClientCannotClaim(t *testing.T) {
	m := newStadium(t, 1, maxClaimedRows+2)
	m.onClient = swerve
	s := m.join("delay=40ms,loss=5%")
	s.input.Move = 1
	m.run(2 * time.Second)
	m.wantRest(s, "six rows")
	n := 0
	for id, r := range m.field.Runners.All() {
		if n++; r.Pos[0] < 11 || (r.Pos[1] > 14) != (n <= maxClaimedRows) || *viewOf[field](s).Runners.Get(id) != *r {
			t.Errorf("row %d is at %v, and is shown at %v", n, r.Pos, viewOf[field](s).Runners.Get(id).Pos)
		}
	}
}

func TestARowThatTheHostMovesIntoAWallHoldsUpNoOther(t *testing.T) {
	m := newStadium(t, 1, maxClaimedRows)
	s := m.join("delay=40ms")
	m.wall = 100
	last := m.field.Runners.Spawn(s.me(), runner{Pos: [2]float64{99.95}})
	m.run(time.Second)
	s.input.Move = 1
	m.run(2 * time.Second)
	if m.wantRest(s, "at the wall"); m.onHost(s)[0] < 11 || m.field.Runners.Get(last).Pos[0] != 99.95 {
		t.Errorf("the first row is at %v, and the last at %v", *m.onHost(s), m.field.Runners.Get(last).Pos)
	}
}

// forgeClaim hands the host a claim that a seat's first row is at x after a tick.
func (m *stadium) forgeClaim(s *seat, tick uint64, x float64) {
	g, store := m.host.player(s.Player()), m.host.World().Tables[0]
	var w wire.Writer
	w.Bool(true)
	w.Bits(g.rebukes, rebukeBits)
	w.Uint(1)
	w.Int(0)
	w.Bool(true)
	w.Bool(true)
	store.Meta()[0].ID.Write(&w)
	w.Delta(int64(math.Float64bits(x)))
	w.Delta(0)
	w.Bool(false)
	r := wire.NewReader(w.Bytes())
	g.readClaims(&r, tick)
	must(m.t, r.Err())
}

func TestStandingStillSavesUpNoLeap(t *testing.T) {
	m := newStadium(t, 1, 1)
	s := m.join("lan")
	s.idle = true
	m.run(8 * time.Second)
	now := m.host.World().Tick
	// Each claim is a second's run from the last, and all are for ticks that have passed.
	for i := range uint64(8) {
		m.forgeClaim(s, now-60*(7-i), float64(i+1)*topSpeed*0.99)
	}
	if m.run(100 * time.Millisecond); m.onHost(s)[0] > 2.5*topSpeed {
		t.Errorf("the row leapt to %v at once", *m.onHost(s))
	}
	fair := m.onHost(s)[0] + 0.125
	m.forgeClaim(s, m.host.World().Tick+1, fair)
	m.until("a fair move", time.Second, func() bool { return m.onHost(s)[0] == fair })
}

func FuzzClaims(f *testing.F) {
	m := newStadium(f, 1, 2)
	s := m.join("lan")
	s.input.Move = 1
	m.run(100 * time.Millisecond)
	var w wire.Writer
	s.writeClaims(&w, 2)
	f.Add(w.Bytes(), uint64(1))
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		m := newStadium(t, 1, 2)
		s := m.join("lan")
		stone, random := m.field.Stones.Spawn(s.me(), runner{}), rand.New(rand.NewPCG(seed, 0))
		other := m.field.Runners.Spawn(0, runner{})
		s.idle = true
		for range 120 {
			for range 20 {
				r := wire.NewReader(mangle(random, data))
				m.host.player(s.Player()).readClaims(&r, m.host.World().Tick+uint64(random.IntN(400))-200)
			}
			m.run(m.host.TickLength())
		}
		at := *m.onHost(s)
		near := math.Hypot(at[0], at[1]) <= 4*topSpeed
		if !near || m.hostErr != nil || *m.field.Stones.Get(stone) != (runner{}) || *m.field.Runners.Get(other) != (runner{}) {
			t.Errorf("seed %d: the row is at %v, or another has moved (%v)", seed, at, m.hostErr)
		}
	})
}

// mangle returns a copy of data with a few bits flipped, and perhaps cut short or made longer.
func mangle(random *rand.Rand, data []byte) []byte {
	out := append([]byte(nil), data...)
	for n := random.IntN(4); n > 0 && len(out) > 0; n-- {
		out[random.IntN(len(out))] ^= 1 << random.IntN(8)
	}
	switch random.IntN(8) {
	case 0:
		return out[:random.IntN(len(out)+1)]
	case 1:
		return append(out, noise(random.IntN(200))...)
	}
	return out
}

func TestTheRowOfASilentOwnerGoesBackToStep(t *testing.T) {
	m := newStadium(t, 1, 1)
	s := m.join("delay=20ms")
	s.asleep = true
	m.run(3 * time.Second)
	if g := m.host.player(s.Player()); len(g.movement.claimed) > 0 {
		t.Error("the row still waits for its owner's claims")
	}
	s.asleep, s.input.Move = false, 1
	m.run(2 * time.Second)
	if m.wantRest(s, "after the silence"); m.onHost(s)[0] < 6 {
		t.Errorf("the owner got only to %v", *m.onHost(s))
	}
}
